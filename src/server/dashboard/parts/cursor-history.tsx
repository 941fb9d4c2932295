import { spellMoment, type Zone } from "../../../core/calendar.ts"
import type { Cursor, CursorDecision, CursorState } from "../../../core/job/cursor.ts"
import type { JobPlan } from "../../../core/plan/job.ts"
import { cursorDecisions } from "../../../ledger/states.ts"
import type { Entry } from "../../../store/history.ts"
import type { Sql } from "../../../store/port.ts"
import { Ago, Facts, Section, Table } from "./basics.tsx"
import type { JSX } from "./frame.ts"

const DECISIONS_SHOWN = 20
const DEEDS = { keep: "kept", reset: "reset", set: "set" }

function Position({ cursor: { value, version } }: { cursor: Cursor }): JSX.Element {
  return (
    <>
      {value === undefined ? "none" : <code>{value}</code>}
      {version !== undefined && (
        <>
          {" "}
          under <code>{version}</code>
        </>
      )}
    </>
  )
}

function Decisions({
  decisions,
  zone,
}: {
  decisions: readonly Entry<CursorDecision>[]
  zone: Zone
}): JSX.Element {
  return (
    <Table look="plain" head={["When", "Decision", "From", "To"]}>
      {decisions.map(({ at, body: { action, by, from, to } }) => (
        <tr>
          <th scope="row">{spellMoment(at, zone)}</th>
          <td class="state">
            {DEEDS[action]} by {by}
          </td>
          <td class="wide" data-label="From">
            <Position cursor={from} />
          </td>
          <td class="wide" data-label="To">
            <Position cursor={to} />
          </td>
        </tr>
      ))}
    </Table>
  )
}

export async function cursorSection(
  store: Sql,
  job: JobPlan,
  cursor: CursorState = {},
): Promise<JSX.Element | undefined> {
  if (!job.cursor) return undefined
  const decisions = await cursorDecisions.recent(store, DECISIONS_SHOWN, job.name)
  const { blocked } = cursor
  return (
    <Section title="Cursor">
      <Facts
        facts={[
          ["Position", <Position cursor={cursor} />],
          [
            "New version",
            blocked && (
              <>
                <code>{blocked.version}</code>, first seen <Ago at={blocked.since} zone={job.timezone} />
              </>
            ),
          ],
          ["Order", job.cursor.order],
          ["On a new version", job.cursor.onMismatch],
        ]}
      />
      {decisions.length > 0 && <Decisions decisions={decisions} zone={job.timezone} />}
    </Section>
  )
}
