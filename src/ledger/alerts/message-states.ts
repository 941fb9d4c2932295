import { groupBy } from "../../core/group.ts"
import type { MessageState } from "../../core/message.ts"
import { own } from "../../core/names.ts"
import type { Plan } from "../../core/plan/plan.ts"
import { messageStates } from "../../store/messages.ts"
import type { Sql } from "../../store/port.ts"

/** A channel's name, then its earlier ones: its messages move only at the next delivery after a rename. */
export function namesOfChannel(plan: Plan, channel: string): string[] {
  return [channel, ...(own(plan.channels, channel)?.was ?? [])]
}

/** The state of each notice, by its id. No two channels share a notice's id. */
export async function noticeStates(
  sql: Sql,
  plan: Plan,
  notices: readonly { readonly channel: string; readonly id: string }[],
): Promise<Map<string, MessageState>> {
  const states = new Map<string, MessageState>()
  for (const [channel, sent] of groupBy(notices, (notice) => notice.channel)) {
    const ids = [...new Set(sent.map(({ id }) => id))]
    for (const name of namesOfChannel(plan, channel)) {
      for (const [id, state] of await messageStates(sql, name, ids)) states.set(id, state)
    }
  }
  return states
}
