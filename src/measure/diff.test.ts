import fc from "fast-check"
import { expect, test } from "vitest"
import { runSqlite, settingWith } from "../../test/support/datasets.ts"
import { sandbox } from "../../test/support/sandbox.ts"
import { diffDatasets } from "./diff.ts"

/** A side is the text of a CSV or JSON file, or a SQLite table as `[columns, values]`. */
function diff(sides, options = {}, box = sandbox()) {
  const [a, b] = sides.map((side, index) => {
    if (typeof side === "string")
      return { file: box.write(`${index}.${side.startsWith("[") ? "json" : "csv"}`, side) }
    const rows = side[1].length ? `INSERT INTO t VALUES ${side[1]}` : ""
    runSqlite(box.path(`${index}.db`), `DROP TABLE IF EXISTS t; CREATE TABLE t (${side[0]}); ${rows}`)
    return { sqlite: `${index}.db`, table: "t" }
  })
  const setting = settingWith(box.dir, { a, b: { ...b, key: "id", ...options } })
  return diffDatasets(setting, [setting.plan.datasets.a, setting.plan.datasets.b])
}

const csv = (value: string) => `id,v\n1,${value}\n`
const typed = (type: string, value: string) => [`id integer, v ${type}`, `(1, ${value})`]

test.each([
  ["text -0.40 and the number -0.4", csv("-0.40"), typed("real", "-0.4")],
  ["a formula and its guard", typed("text", "'=x'"), csv("'=x")],
  ["an apostrophe that both sides have", typed("text", "'''=x'"), csv("'=x")],
  ["a column of numbers in two files", csv("-0.40"), csv("-.4")],
  [
    "a double and its rounding, within a tolerance",
    typed("real", "0.125"),
    csv("0.13"),
    { tolerance: 0.005 },
  ],
  ["numbers exactly a tolerance apart", csv("1.01"), csv("1"), { tolerance: 0.01 }],
  [
    "times at a declared precision",
    csv("2026-01-01T00:00:00.123456Z"),
    csv("2026-01-01 00:00:00.123"),
    { time_precision: "ms" },
  ],
  [
    "a time that was rounded up",
    csv("2026-01-01T00:00:59.9Z"),
    csv("2026-01-01T00:01:00Z"),
    { time_precision: "s" },
  ],
  [
    "one instant in two zones",
    typed("text", "'2026-01-01T09:00:00+09:00'"),
    typed("text", "'2026-01-01 00:00:00Z'"),
  ],
  ["a time and its epoch seconds", csv("2026-01-01T00:00:00Z"), typed("integer", "1767225600")],
  ["TRUE and 1", csv("TRUE"), typed("integer", "1")],
  ["an empty cell and an empty text", csv(""), typed("text", "''")],
  ["lists with other spacing", '[{"id": 1, "v": ["a", 2.0]}]', typed("text", `'[ "a",2 ]'`)],
])("%s are equal", async (_, a, b, options = {}) => {
  expect((await diff([a, b], options)).samples).toEqual([])
})

test.each([
  ["-0.40 and 0.4", csv("-0.40"), typed("real", "0.4")],
  ["decimals that one double would hold", csv("0.10000000000000000001"), csv("0.1")],
  ["the texts 1.10 and 1.1", typed("text", "'1.10'"), typed("text", "'1.1'")],
  ["007 and 7", csv("007"), csv("7")],
  ["a phone number with and without its plus", csv("+491701234567"), csv("491701234567")],
  ["NULL and an empty text", typed("text", "NULL"), typed("text", "''")],
  ["NULL and 0", csv(""), typed("integer", "0")],
  [
    "texts that differ after a NUL",
    typed("text", "'a' || char(0) || 'b'"),
    typed("text", "'a' || char(0) || 'c'"),
  ],
  ["times of another precision", csv("2026-01-01T00:00:00.123456Z"), csv("2026-01-01T00:00:00.123Z")],
  ["numbers beyond the tolerance", csv("1.011"), csv("1"), { tolerance: 0.01 }],
  ["long ids within lists", '[{"id": 1, "v": [9007199254740993]}]', '[{"id": 1, "v": [9007199254740992]}]'],
])("%s differ", async (_, a, b, options = {}) => {
  expect(await diff([a, b], options)).toMatchObject({ changed: 1, missing: 0, extra: 0 })
})

test("equal counts do not hide a missing key behind a repeated one", async () => {
  const { samples } = await diff(["id,v\n1,a\n2,a\n3,a\n", "id,v\n1,a\n2,a\n2,a\n"])
  expect(samples).toMatchObject([
    { kind: "missing", key: "3" },
    { kind: "duplicated", key: "2", inA: 1, inB: 2 },
  ])
})

test("keys are exact text, in their natural order", async () => {
  const { samples } = await diff(["id,v\n10,a\n007,a\n1.10,a\n9,a\n", "id,v\n7,a\n1.1,a\n"])
  expect(samples.map(({ key }) => key)).toEqual(["1.10", "007", "9", "10", "1.1", "7"])
})

test("columns are paired by name in any case, renamed either way round, or ignored", async () => {
  const sides = ["No,Title,seen,own\n1,a,1,x\n2,b,1,x\n", "id,name,SEEN\n1,a,2\n2,c,2\n"]
  for (const columns of [
    { id: "no", name: "title" },
    { no: "id", title: "name" },
  ]) {
    expect(await diff(sides, { columns, ignore: "seen" })).toMatchObject({
      a: { unshared: ["own"] },
      samples: [{ key: "2", changes: [{ column: "Title", a: "b", b: "c" }] }],
    })
  }
  expect(await diff(sides, { columns: { id: "no" }, key: "no" })).toMatchObject({ key: ["No"], missing: 0 })
  await expect(diff(sides)).rejects.toThrow('a has no column "id".')
})

test("compare stops at the keys, or at the count", async () => {
  const sides = ["id,v\n1,a\n2,a\n", "id,v\n1,b\n3,a\n4,a\n"]
  expect(await diff(sides, { compare: "keys" })).toMatchObject({ missing: 1, extra: 2, changed: 0 })
  expect(await diff(sides, { compare: "count" })).toMatchObject({ missing: 0, extra: 1 })
})

test("an empty list lacks every row, and no column", async () => {
  expect(await diff([csv("a"), "[]"])).toMatchObject({ missing: 1 })
  expect(await diff(["[]", csv("a")])).toMatchObject({ extra: 1 })
  expect(await diff(["[]", "[]"])).toMatchObject({ samples: [] })
})

test("whether dates are day-first is settled by the whole column, or else asked", async () => {
  const column = (early: string, late: string) =>
    `id,v\n${Array.from({ length: 5000 }, (_, id) => `${id},${id < 4999 ? early : late}\n`).join("")}`
  const iso = column("2026-02-01", "2026-02-13")
  expect(await diff([iso, column("01/02/2026", "13/02/2026")])).toMatchObject({ changed: 0 })
  await expect(diff([iso, column("01/02/2026", "03/02/2026")])).rejects.toMatchObject({
    next: expect.stringContaining("date_format"),
  })
})

test("a ragged line deep in a large file is named, and the rest compared", async () => {
  const lines = Array.from({ length: 60_000 }, (_, id) => `${id},some text\n`)
  const report = await diff([
    `id,v\n${lines.join("")}`,
    `id,v\n${lines.with(40_000, "40000,too,many\n").join("")}`,
  ])
  expect(report).toMatchObject({
    missing: 1,
    b: { rows: 59_999, unread: 1 },
    warnings: [expect.stringContaining("line 40002")],
  })
})

test("a guarded formula at the end of a large file is read as it was", async () => {
  const lines = `id,v\n${Array.from({ length: 60_000 }, (_, id) => `${id},O'Brien\n`).join("")}`
  expect((await diff([`${lines}60000,=1+1\n`, `${lines}60000,'=1+1\n`])).samples).toEqual([])
})

test("the counts agree with a plain comparison of any two tables", async () => {
  const box = sandbox()
  const rows = fc.array(fc.tuple(fc.option(fc.nat(9)), fc.constantFrom("a", "b", null)), { maxLength: 12 })
  const table = (of) => ["id integer, v text", of.map(([id, v]) => `(${id}, ${v && `'${v}'`})`)]
  const agrees = fc.asyncProperty(rows, rows, async (a, b) => {
    const byKey = Array.from({ length: 10 }, (_, key) =>
      [a, b].map((side) => side.filter(([id]) => id === key)),
    )
    const count = (test) => byKey.filter(([inA, inB]) => test(inA, inB)).length
    expect(await diff([table(a), table(b)], {}, box)).toMatchObject({
      missing: count((inA, inB) => inA.length > 0 && inB.length === 0),
      extra: count((inA, inB) => inA.length === 0 && inB.length > 0),
      changed: count((inA, inB) => inA.length === 1 && inB.length === 1 && inA[0][1] !== inB[0][1]),
      duplicated: count((inA, inB) => inA.length > 1 || inB.length > 1),
      keyless: [...a, ...b].filter(([id]) => id === null).length,
    })
  })
  await fc.assert(agrees, { numRuns: 25 })
})
