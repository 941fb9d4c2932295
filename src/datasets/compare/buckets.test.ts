import { tmpdir } from "node:os"
import { expect, test } from "vitest"
import { contextIn } from "../../../test/support/read-source.ts"
import { bucketOf } from "./buckets.ts"

test.each([
  ["numbers", "n"],
  ["codes", "'ORD-' || n"],
  ["a shop and a number", "'north', n"],
])("a run of 10,000 keys that are %s falls in a few buckets, but not in one", async (_, key) => {
  const context = contextIn(tmpdir())
  const duckdb = await context.duckdb()
  const from = `(SELECT ${key} FROM range(50000, 60000) AS numbers (n))`
  const table = { ...(await duckdb.relation(from, context.signal)), name: "orders", tests: [] }
  const bucket = bucketOf(table, table.columns, table.columns)
  const [[buckets]] = await duckdb.all(`SELECT count(DISTINCT ${bucket}) FROM ${from}`, context.signal)
  expect(Number(buckets)).toBeGreaterThan(90)
  expect(Number(buckets)).toBeLessThan(160)
})
