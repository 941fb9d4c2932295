import type { PingReport } from "../core/ping.ts"
import { documents } from "./documents.ts"
import { history } from "./history.ts"
import type { Sql } from "./port.ts"

/** By the secret in the URL. One without a job is the project's key, which a slug follows. */
export const pingSecrets = documents<{ readonly job?: string }>("ping-secret")
/** Finish pings that are acknowledged, and wait for the audit of their job's datasets. The names sort by arrival. */
export const unauditedPings = documents<{ readonly job: string; readonly report: PingReport }>("ping-audit")
/** The bodies of `/log` pings, by job. */
export const pingNotes = history<string>("ping-note")
/** One document: the address at which `serve` last listened. */
export const servedAt = documents<string>("server")
export const LAST_ADDRESS = "address"

export async function countJobs(sql: Sql): Promise<number> {
  const [row] = await sql.all<{ jobs: number }>(
    "SELECT CAST(count(*) AS INTEGER) AS jobs FROM documents WHERE kind = 'job'",
  )
  return row?.jobs ?? 0
}
