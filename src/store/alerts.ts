import type { Tally } from "../core/alerts/digest.ts"
import type { Dossier, Incident } from "../core/alerts/incident.ts"
import type { Pace } from "../core/alerts/notices.ts"
import type { Outcome } from "../core/job/run.ts"
import type { Instant } from "../core/time.ts"
import { documents } from "./documents.ts"
import { history } from "./history.ts"
import type { Sql, Transaction } from "./port.ts"
import { whereIn } from "./statements.ts"

/** Both by subject key. */
export const dossiers = documents<Dossier>("dossier")
export const pastIncidents = history<Incident>("incident")
/** By channel. */
export const paces = documents<Pace>("notice-pace")
/** How many incidents are open in each thread that has several. */
export const threads = documents<number>("notice-thread")
/** One document, which says how far the digests have come. */
export const digests = documents<{ readonly upTo: Instant }>("digest")

/** One lock covers all dossiers, paces and threads, because a notice may speak of any number of subjects. */
export function lockAlerts(tx: Transaction): Promise<void> {
  return tx.lock("alerts", ["all"])
}

/** How many runs of each job have had each outcome. */
export async function tallyRuns(
  sql: Sql,
  jobs: readonly string[],
  since: Instant,
): Promise<Map<string, Tally>> {
  const rows = await whereIn<{ job: string; outcome: Outcome; runs: number }>(
    sql,
    (list) => `SELECT job, outcome, CAST(count(*) AS INTEGER) AS runs FROM runs
      WHERE place >= ? AND job IN ${list} GROUP BY job, outcome ORDER BY runs DESC, outcome`,
    jobs,
    [since],
  )
  const tallies = new Map<string, Tally>()
  for (const { job, outcome, runs } of rows) tallies.set(job, { ...tallies.get(job), [outcome]: runs })
  return tallies
}
