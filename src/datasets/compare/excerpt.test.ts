import { readFileSync } from "node:fs"
import { expect, test } from "vitest"
import { settingWith } from "../../../test/support/datasets.ts"
import { contextIn } from "../../../test/support/read-source.ts"
import { sandbox } from "../../../test/support/sandbox.ts"
import { diffDatasets } from "../../measure/diff.ts"
import { excerptOf } from "./excerpt.ts"

async function excerpt(text: string, positions: number[], total: number) {
  const box = sandbox({ "rows.csv": text })
  const lines = { path: box.path("rows.csv"), top: 1, from: (path: string) => readFileSync(path, "utf8") }
  return excerptOf(lines, positions, total, contextIn(box.dir))
}

test("an excerpt has the top lines and the chosen rows, however long they are", async () => {
  const long = "x".repeat(9 * 2 ** 20)
  expect(await excerpt("id\r\n1\r\n2\r\n3", [0, 2], 3)).toBe("id\r\n1\r\n3")
  expect((await excerpt(`id\n${long}\n${long}y\n3\n`, [1, 2], 3)) === `id\n${long}y\n3\n`).toBe(true)
})

test("there is none where lines are not rows", async () => {
  expect(await excerpt("id\n1\n\n2\n", [1], 2)).toBeUndefined()
  expect(await excerpt("id\r1\r2\r", [1], 2)).toBeUndefined()
})

/** More rows than DuckDB keeps in one group. */
const ROWS = 130_000
const orders = (note: (id: number) => string) =>
  `id,note\n${Array.from({ length: ROWS }, (_, id) => `${id},${note(id)}\n`).join("")}`
const changed = [0, 70_001, ROWS - 1]
const source = orders(() => "as it was")
const copy = orders((id) => (changed.includes(id) ? "changed" : "as it was"))

test.each<[string, (csv: string) => string, object?]>([
  ["nothing odd", (csv) => csv],
  ["Windows line ends, but for the last", (csv) => csv.trimEnd().replaceAll("\n", "\r\n")],
  ["a title", (csv) => `Orders of March\n\n${csv}`],
  ["a blank line", (csv) => csv.replace("\n5000,", "\n\n5000,")],
  ["a value of two lines", (csv) => csv.replace("\n5000,as it was", '\n5000,"as\nit was"')],
  ["a row that is left out", (csv) => csv, { where: { id: { not: "5000" } } }],
])("the changed rows of large files with %s are found", async (_, written, options = {}) => {
  const box = sandbox({ "a.csv": written(source), "b.csv": written(copy) })
  const setting = settingWith(box.dir, {
    a: { file: "a.csv", ...options },
    b: { file: "b.csv", key: "id", ...options },
  })
  const { samples } = await diffDatasets(setting, [setting.plan.datasets.a, setting.plan.datasets.b])
  expect(samples.map(({ kind, key }) => `${kind} ${key}`)).toEqual(changed.map((id) => `changed ${id}`))
})
