import { digestMessages } from "../core/alerts/digest.ts"
import type { Finding } from "../core/finding.ts"
import type { NewMessage } from "../core/message.ts"
import { parseSchedule } from "../core/schedule/schedule.ts"
import { DEFAULT_GRACE, dueSlot } from "../core/schedule/slots.ts"
import { DAY } from "../core/time.ts"
import { redactFindings } from "../ledger/alerts/notify.ts"
import { jobStates, withRememberedJobs } from "../ledger/states.ts"
import type { Project } from "../project.ts"
import { digests, tallyRuns } from "../store/alerts.ts"
import { queueMessages } from "../store/messages.ts"

const NAME = "digest"

/** Queues the digest if one of its slots has come. After downtime there is one, which covers the whole gap. */
export async function sendDigestIfDue(project: Project, findings: readonly Finding[]): Promise<NewMessage[]> {
  const { store, secrets, clock } = project
  if (!project.plan.digest) return []
  const schedule = parseSchedule(project.plan.digest.schedule, project.plan.timezone)
  const now = clock()
  const stored = await digests.get(store, NAME)
  const upTo = stored?.upTo ?? now - DEFAULT_GRACE
  const due = dueSlot(schedule, upTo, now)
  if (!due) {
    if (!stored) await digests.put(store, [[NAME, { upTo }]])
    return []
  }
  const since = schedule.previous(due.gap?.from ?? due.slot) ?? due.slot - DAY
  const states = await jobStates.all(store)
  const plan = withRememberedJobs(project.plan, states)
  const tallies = await tallyRuns(store, Object.keys(plan.jobs), since)
  const input = {
    slot: due.slot,
    since,
    findings: redactFindings(findings, secrets.redactor()),
    states,
    tallies,
  }
  const messages = digestMessages(plan, input, now)
  // The slot is in the message's id, so nodes that get here together queue one digest between them.
  return store.transaction(async (tx) => {
    await digests.put(tx, [[NAME, { upTo: due.slot }]])
    return (await queueMessages(tx, messages, now)) > 0 ? messages : []
  })
}
