import type { Concern } from "./finding.ts"
import { ago, type Duration, type Instant, MINUTE } from "./time.ts"
import { asSentence, byCodePoint, counted } from "./words.ts"

/** The messages of one channel that are in one state short of delivered. */
export interface Backlog {
  readonly channel: string
  readonly state: "pending" | "rejected"
  readonly count: number
  readonly oldestId: string
  /** When the oldest was queued. */
  readonly since: Instant
  /** Why the oldest was not delivered; absent until it has been tried. */
  readonly problem?: string
}

/** How long a message may wait for its first attempt. */
const PATIENCE: Duration = 10 * MINUTE

function wording({ channel, state, count, oldestId, problem }: Backlog): { what: string; next: string } {
  if (state === "rejected") {
    return {
      what: `Channel ${channel} rejected ${counted(count, "message")}${count > 1 ? ", first" : ","} "${oldestId}"`,
      next: `Run "stopgap outbox --channel ${channel} --retry", or give up with "stopgap outbox --channel ${channel} --drop --state rejected".`,
    }
  }
  return {
    what: `${counted(count, "message is", "messages are")} waiting for channel ${channel}`,
    next: problem
      ? 'Fix the cause and run "stopgap outbox --flush", or give up on a message with "stopgap outbox --drop ID".'
      : 'Run "stopgap outbox --flush".',
  }
}

function concernOf(backlog: Backlog, now: Instant): Concern<"stopgap"> {
  const { channel, state, count, oldestId, since, problem } = backlog
  const { what, next } = wording(backlog)
  const cause = asSentence(problem ?? "nothing has tried to deliver the oldest")
  return {
    code: "undelivered",
    variant: state === "pending" ? channel : `${channel} rejected`,
    sentence: `${what}. ${cause}`,
    withAges: `${what} (queued ${ago(since, now)}). ${cause}`,
    next,
    since,
    facts: { channel, state, count, oldestId, problem: problem ?? null },
  }
}

/** A channel is a concern from its first failed attempt, or once its oldest message has gone untried for too long. */
export function undeliveredConcerns(backlogs: readonly Backlog[], now: Instant): Concern<"stopgap">[] {
  return backlogs
    .filter(({ problem, since }) => problem !== undefined || now - since > PATIENCE)
    .sort((a, b) => byCodePoint(a.channel, b.channel) || byCodePoint(a.state, b.state))
    .map((backlog) => concernOf(backlog, now))
}
