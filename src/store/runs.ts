import type { Outcome, Output, Run } from "../core/job/run.ts"
import type { Instant } from "../core/time.ts"
import type { Sql } from "./port.ts"
import { upsertRows, whereIn } from "./statements.ts"

export interface RunRecord {
  readonly run: Run
  readonly output?: Output
}

interface Row {
  readonly body: string
  readonly output?: string | null
}

/** However old they are, a job keeps this many runs, so that a yearly job still has a history. */
const RUNS_ALWAYS_KEPT = 20
const MOST_PRUNED_AT_ONCE = 5000

/** At most one record for each id. */
export async function saveRuns(sql: Sql, records: readonly RunRecord[]): Promise<void> {
  const rows = records.map(({ run, output }) => ({
    id: run.id,
    job: run.job,
    place: run.place,
    outcome: run.outcome,
    body: JSON.stringify(run),
    output: output?.bytes ? JSON.stringify(output) : null,
  }))
  await upsertRows(sql, "runs", ["id"], rows)
}

export async function recordedOutcomes(sql: Sql, ids: readonly string[]): Promise<Map<string, Outcome>> {
  const rows = await whereIn<Pick<Run, "id" | "outcome">>(
    sql,
    (list) => `SELECT id, outcome FROM runs WHERE id IN ${list}`,
    ids,
  )
  return new Map(rows.map(({ id, outcome }) => [id, outcome]))
}

/** Newest first. `before` is the `place` of the last run of the page before. */
export async function recentRuns(
  sql: Sql,
  job: string,
  limit: number,
  before = Number.MAX_SAFE_INTEGER,
): Promise<Run[]> {
  const rows = await sql.all<Row>(
    "SELECT body FROM runs WHERE job = ? AND place < ? ORDER BY place DESC LIMIT ?",
    [job, before, limit],
  )
  return rows.map(({ body }) => ({ ...JSON.parse(body), job }))
}

export async function findRun(sql: Sql, id: string): Promise<RunRecord | undefined> {
  const [row] = await sql.all<Row & { job: string }>("SELECT job, body, output FROM runs WHERE id = ?", [id])
  return (
    row && {
      run: { ...JSON.parse(row.body), job: row.job },
      output: row.output ? JSON.parse(row.output) : undefined,
    }
  )
}

export async function renameRuns(sql: Sql, from: string, to: string): Promise<void> {
  await sql.run("UPDATE runs SET job = ? WHERE job = ?", [to, from])
}

/** Deletes a bounded number, so that the store is never held for long. Resolves to whether more may be left. */
export async function pruneRuns(sql: Sql, job: string, before: Instant): Promise<boolean> {
  const [oldestKept] = await sql.all<Pick<Run, "place">>(
    `SELECT place FROM runs WHERE job = ? ORDER BY place DESC LIMIT 1 OFFSET ${RUNS_ALWAYS_KEPT - 1}`,
    [job],
  )
  if (!oldestKept) return false
  const deleted = await sql.run(
    `DELETE FROM runs WHERE seq IN (
      SELECT seq FROM runs WHERE job = ? AND place < ? AND outcome <> 'running' ORDER BY place LIMIT ${MOST_PRUNED_AT_ONCE})`,
    [job, Math.min(before, oldestKept.place)],
  )
  return deleted === MOST_PRUNED_AT_ONCE
}

export async function deleteRuns(sql: Sql, job: string): Promise<void> {
  await sql.run("DELETE FROM runs WHERE job = ?", [job])
}
