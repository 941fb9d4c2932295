import { spellMoment } from "../../../core/calendar.ts"
import type { Cursor, CursorState } from "../../../core/job/cursor.ts"
import type { CursorRule, JobPlan } from "../../../core/plan/job.ts"
import { cursorDecisions } from "../../../ledger/states.ts"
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

export function CursorFacts({ rule, cursor = {} }: { rule: CursorRule; cursor?: CursorState }): JSX.Element {
  const { blocked } = cursor
  return (
    <Facts
      facts={[
        ["Position", <Position cursor={cursor} />],
        [
          "New version",
          blocked && (
            <>
              <code>{blocked.version}</code> came <Ago at={blocked.since} />
            </>
          ),
        ],
        ["Order", rule.order],
        ["On mismatch", rule.onMismatch],
      ]}
    />
  )
}

/** Who decided what, each time that the version changed or the cursor was moved by hand. */
export async function cursorHistorySection(
  store: Sql,
  { name, timezone }: JobPlan,
): Promise<JSX.Element | undefined> {
  const decisions = await cursorDecisions.recent(store, DECISIONS_SHOWN, name)
  if (decisions.length === 0) return undefined
  return (
    <Section title="Cursor and version history">
      <Table look="plain" head={["When", "Decision", "From", "To"]}>
        {decisions.map(({ at, body: { action, by, from, to } }) => (
          <tr>
            <th scope="row" class="name">
              {spellMoment(at, timezone)}
            </th>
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
    </Section>
  )
}
