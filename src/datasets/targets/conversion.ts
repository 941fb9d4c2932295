import { wallTime } from "../../core/calendar.ts"
import type { Cell } from "../../core/column.ts"
import type { DatasetPlan } from "../../core/plan/dataset.ts"
import { meaningOf } from "../../core/spelling/meaning.ts"
import { dateOptionsOf } from "../dates.ts"
import type { Column } from "../port.ts"
import type { Snapshot } from "./snapshot.ts"

/** Respells a value for a column of another type. What it cannot read is left for the database, or the audit, to name. */
export type Conversion = (cell: string) => Cell

const MOST_DISTINCT_VALUES = 200_000
const ISO_WITHOUT_ZONE = /^\d{4}-\d\d-\d\d([ T][\d:.]+)?$/
const BITS: Readonly<Record<string, string>> = { true: "1", false: "0" }

/** `utc` is ISO 8601. Only whole seconds move, so the fraction keeps its digits. */
function onTheWall(utc: string, zone: string): string {
  const wall = wallTime(Date.parse(`${utc.slice(0, 19)}Z`), zone)
  return new Date(wall).toISOString().slice(0, 19) + utc.slice(19, -1)
}

/** Reads values as a comparison with that column would: 1.234,50, 03.08.2026 and "yes" mean what they say. */
export async function conversionFor(
  rows: Snapshot,
  from: Column,
  to: Column,
  target: DatasetPlan,
  signal: AbortSignal,
): Promise<Conversion> {
  const { type } = to
  if (from.type === "boolean" && (type === "number" || type === "untyped"))
    return (cell) => BITS[cell] ?? cell
  if (type === "json" || type === "list") return (cell) => cell || null
  if (type !== "number" && type !== "boolean" && type !== "time") return (cell) => cell
  if (from.type === type && type !== "time") return (cell) => cell || null

  const { plan, decimal, engine } = rows
  const distinct = `SELECT DISTINCT ${from.sql} FROM ${rows.from} WHERE ${from.sql} <> '' LIMIT ${MOST_DISTINCT_VALUES}`
  const texts = (await engine.all(distinct, signal)).map(([text]) => String(text))
  const options = { ...dateOptionsOf(plan, from, Date.now()), decimal: plan.decimal ?? decimal }
  const { canonical } = meaningOf(texts, options, type)
  if (type !== "time" || to.native === "timestamptz") return (cell) => canonical(cell) ?? (cell || null)
  return (cell) => {
    const utc = plan.timezone === target.timezone && ISO_WITHOUT_ZONE.test(cell) ? undefined : canonical(cell)
    return utc ? onTheWall(utc, target.timezone) : cell || null
  }
}
