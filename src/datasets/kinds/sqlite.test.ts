import { setFlagsFromString } from "node:v8"
import { runInNewContext } from "node:vm"
import { expect, test } from "vitest"
import { runSqlite } from "../../../test/support/datasets.ts"
import { contextIn } from "../../../test/support/read-source.ts"
import { sandbox } from "../../../test/support/sandbox.ts"
import sqlite from "./sqlite.ts"

// It takes this many rows for V8 to optimise the reader, which then lets go of whatever it no longer names.
const ROWS = 200_000

test("a long read outlasts the collecting of garbage", async () => {
  setFlagsFromString("--expose-gc")
  const collectGarbage = runInNewContext("gc")
  const box = sandbox()
  runSqlite(
    box.path("a.db"),
    `CREATE TABLE t AS WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT ${ROWS}) SELECT i FROM n`,
  )
  const context = contextIn(box.dir)
  const { engine } = await sqlite.open({ location: "a.db", table: "t" }, context)
  let [rows, batches] = [0, 0]
  for await (const batch of engine.stream("SELECT i FROM t", context.signal)) {
    rows += batch.length
    if (++batches % 10 === 0) collectGarbage()
  }
  expect(rows).toBe(ROWS)
})
