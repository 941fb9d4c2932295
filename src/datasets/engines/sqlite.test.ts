import { setFlagsFromString } from "node:v8"
import { runInNewContext } from "node:vm"
import { expect, test } from "vitest"
import { openSqlite } from "../../host/sqlite.ts"
import { sqliteEngine } from "./sqlite.ts"

test("rows keep coming when garbage is collected between batches", async () => {
  setFlagsFromString("--expose-gc")
  const collectGarbage = runInNewContext("gc")
  const database = openSqlite(":memory:", { busyMs: 0 })
  const sql = "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 10000) SELECT i FROM n"
  let rows = 0
  for await (const batch of sqliteEngine(database, (error) => error).stream(
    sql,
    new AbortController().signal,
  )) {
    rows += batch.length
    collectGarbage()
  }
  database.close()
  expect(rows).toBe(10_000)
})
