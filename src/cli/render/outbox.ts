import type { Concern } from "../../core/finding.ts"
import type { MessageState } from "../../core/message.ts"
import { ago, type Instant } from "../../core/time.ts"
import { shortened } from "../../core/words.ts"
import type { MessageView } from "../../outbox/manage.ts"
import { type Cell, table } from "./table.ts"
import { paint, printable, type Tone } from "./terminal.ts"

const TONES: Readonly<Record<MessageState, Tone>> = {
  pending: "warning",
  delivered: "good",
  rejected: "bad",
  dropped: "quiet",
}
const PREVIEW_WIDTH = 50

export function messageLines(messages: readonly MessageView[], now: Instant, limit?: number): string[] {
  if (messages.length === 0) return ["No messages."]
  const rows = messages.map(({ channel, id, state, attempts, createdAt, preview }): Cell[] => [
    channel,
    id,
    { text: state, tone: TONES[state] },
    { text: String(attempts), right: true },
    ago(Date.parse(createdAt), now),
    { text: shortened(preview?.trim() ?? "", PREVIEW_WIDTH), tone: "quiet" },
  ])
  const head = ["Channel", "Id", "State", { text: "Tries", right: true }, "Queued", "Body"]
  const more = messages.length === limit ? [paint("quiet", `The newest ${limit}; --limit shows more.`)] : []
  return [...table(rows, { head }), ...more]
}

export function backlogLines(concerns: readonly Concern[]): string[] {
  return concerns.flatMap(({ sentence, withAges, next }) => [
    "",
    printable(withAges ?? sentence),
    paint("quiet", printable(next)),
  ])
}
