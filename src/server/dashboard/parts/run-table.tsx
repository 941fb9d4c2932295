import { spellMoment, type Zone } from "../../../core/calendar.ts"
import type { Run } from "../../../core/job/run.ts"
import { type Duration, MINUTE, SECOND, spellDuration } from "../../../core/time.ts"
import { counted, shortened } from "../../../core/words.ts"
import { runPath } from "../links.ts"
import { Link, Table } from "./basics.tsx"
import type { JSX } from "./frame.ts"
import { OutcomePill } from "./job-table.tsx"
import { countsText } from "./strip.tsx"

export function durationOf({ startedAt, finishedAt }: Run): Duration | undefined {
  return finishedAt === undefined ? undefined : Math.max(0, finishedAt - startedAt)
}

/** "340ms", "4.2s", "1m30s". */
export function spellTook(duration: Duration): string {
  if (duration < SECOND) return spellDuration(duration)
  return duration < MINUTE
    ? `${Math.round(duration / 100) / 10}s`
    : spellDuration(Math.round(duration / SECOND) * SECOND)
}

export function tookText(run: Run): string {
  const duration = durationOf(run)
  return duration === undefined ? "" : spellTook(duration)
}

function remarks(
  { counts, reason, resumed, attempts = 1, period, cursor }: Run,
  earlier: Run | undefined,
): string {
  return [
    countsText(counts),
    reason && shortened(reason, 160),
    resumed && "sync only",
    attempts > 1 && counted(attempts, "attempt"),
    period && `${period.id} ${period.state}`,
    cursor?.value && cursor.value !== earlier?.cursor?.value && `cursor to ${shortened(cursor.value, 60)}`,
  ]
    .filter(Boolean)
    .join(" · ")
}

/** Of the first `most`. The one after them shows whether the last has moved the cursor. */
export function RunTable({
  runs,
  most,
  zone,
}: {
  runs: readonly Run[]
  most: number
  zone: Zone
}): JSX.Element {
  return (
    <Table look="runs" head={["Started", "Outcome", "Evidence", "By", ">Took"]}>
      {runs.slice(0, most).map((run, index) => (
        <tr id={`run-${run.id}`}>
          <th scope="row">
            <Link to={runPath(run.id)} class="name">
              {spellMoment(run.startedAt, zone)}
            </Link>
          </th>
          <td class="state">
            <OutcomePill run={run} />
          </td>
          <td class="wide">
            {remarks(
              run,
              runs.slice(index + 1).find(({ cursor }) => cursor),
            )}
          </td>
          <td class="muted">{run.trigger === "hand" ? (run.user ?? run.trigger) : run.trigger}</td>
          <td class="number muted">{tookText(run)}</td>
        </tr>
      ))}
    </Table>
  )
}
