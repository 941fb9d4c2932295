import { tmpdir } from "node:os"
import { expect, test } from "vitest"
import { contextIn } from "../../../test/support/read-source.ts"
import { collect } from "../sql.ts"

test("a query that fails far into its result fails, and does not just end", async () => {
  const { duckdb, signal } = contextIn(tmpdir())
  const sql = "SELECT if(n = 400000, error('bad row'), n) FROM range(500000) AS numbers (n)"
  await expect(collect((await duckdb()).stream(sql, signal))).rejects.toThrow("bad row")
})

test("values too long for the first memory limit are given more", async () => {
  const { duckdb, signal } = contextIn(tmpdir())
  const sql =
    "SELECT sum(strlen(body)) FROM (SELECT DISTINCT repeat(md5(n::VARCHAR), 100000) AS body FROM range(200) AS numbers (n))"
  expect(await (await duckdb()).all(sql, signal)).toEqual([["640000000"]])
})
