import { spellMoment } from "../../../core/calendar.ts"
import type { JobPlan } from "../../../core/plan/job.ts"
import { shortened } from "../../../core/words.ts"
import { pingNotes } from "../../../store/pings.ts"
import type { Sql } from "../../../store/port.ts"
import { type Fact, Facts, Section } from "./basics.tsx"
import type { JSX } from "./frame.ts"

const NOTES_SHOWN = 10
const LONGEST_NOTE = 2000

/** What a job has sent to its /log address, which belongs to no run. */
export async function pingNotesSection(
  store: Sql,
  { name, timezone }: JobPlan,
): Promise<JSX.Element | undefined> {
  const notes = await pingNotes.recent(store, NOTES_SHOWN, name)
  if (notes.length === 0) return undefined
  const facts = notes.map(
    ({ at, body }): Fact => [
      spellMoment(at, timezone),
      <span class="value">{shortened(body, LONGEST_NOTE)}</span>,
    ],
  )
  return (
    <Section title="Logged">
      <Facts facts={facts} />
    </Section>
  )
}
