import { tmpdir } from "node:os"
import { expect, test } from "vitest"
import { contextIn } from "../../../test/support/read-source.ts"
import { sideOf } from "./side.ts"

async function digestsOf(amount: string, isNumber: boolean) {
  const context = contextIn(tmpdir())
  const from = `(SELECT 1 AS id, '${amount}' AS amount)`
  const table = { ...(await (await context.duckdb()).relation(from, context.signal)), name: "t", tests: [] }
  const layout = {
    hashesIn: "duckdb" as const,
    keys: [{ name: "id", isHashedAsText: true }],
    values: [{ name: "amount", isHashedAsText: true, isNumber }],
    isWholeRow: false,
    findsRepeats: false,
  }
  const columnNamed = (name: string) => table.columns[name === "id" ? 0 : 1]
  return String(await (await sideOf(table, columnNamed, layout, context)).digests())
}

test.each([
  ["-0.10", "-0.1", true, true],
  ["100.00", "100", true, true],
  ["100", "1", true, false],
  ["1.5e+20", "1.5e+2", true, false],
  ["v1.10", "v1.1", true, false],
  ["1.10", "1.1", false, false],
])("%s and %s, where being numbers is %s, have one digest: %s", async (a, b, isNumber, areAlike) => {
  expect((await digestsOf(a, isNumber)) === (await digestsOf(b, isNumber))).toBe(areAlike)
})
