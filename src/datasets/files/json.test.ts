import fc from "fast-check"
import { expect, test } from "vitest"
import { readFile } from "../../../test/support/read-source.ts"
import { parseExactly, stringifyExactly } from "./exact-json.ts"

const ROWS = [{ id: 1 }, { id: 2 }]
const LINES = '{"id":1}\n{"id":2}\n'

test.each([
  ["a.json", JSON.stringify(ROWS)],
  ["A.JSON", `\ufeff${JSON.stringify(ROWS, null, 2).replaceAll("\n", "\r\n")}`],
  ["a.json", JSON.stringify({ total: 2, tags: ["x"], errors: [], result: { tasks: ROWS } })],
  ["a.json", JSON.stringify({ items: ROWS, users: [{ name: "a" }] })],
  ["a.json", JSON.stringify({ values: [["id"], [1], [2]] })],
  ["a.json", JSON.stringify({ links: ROWS })],
  ["a.json", JSON.stringify({ meta: { count: 2, fields: [{}] }, page: { count: 2, rows: ROWS } })],
  ["a.json", '[{"id":1}][{"id":2}]'],
  ["a.json", '{\n "id": 1\n}\n{\n "id": 2\n}\n'],
  ["a.json", LINES],
  ["a.jsonl", LINES],
  ["a.jsonl", `\n${LINES.replace("\n", "\r\r  \r").trim()}`],
  ["a.jsonl", JSON.stringify(ROWS, null, 1)],
])("%s holding %j has two rows", async (name, contents) => {
  expect(await readFile(name, contents)).toMatchObject({ records: [{ id: "1" }, { id: "2" }], unread: [] })
})

test("numbers keep the digits that they were written with", async () => {
  const { records } = await readFile(
    "a.json",
    '[{"a":1.10,"b":9007199254740993,"c":"007","d":[1.0,1e400],"e":-0}]',
  )
  expect(records).toEqual([{ a: "1.10", b: "9007199254740993", c: "007", d: "[1.0,1e400]", e: "-0" }])
})

test("Python's NaN and Infinity are read", async () => {
  const { records } = await readFile("a.jsonl", '{"a": NaN, "b": [-Infinity], "c": "NaN"}\n')
  expect(records).toEqual([{ a: "NaN", b: '["-Infinity"]', c: "NaN" }])
})

test("any number survives parsing, and no string is taken for one", () => {
  const number = fc.stringMatching(/^-?(0|[1-9]\d{0,24})(\.0{0,8}\d{1,20})?([eE][-+]?\d{1,3})?$/)
  fc.assert(
    fc.property(number, (written) => {
      const text = `[${written},${JSON.stringify(`\\":${written}`)}]`
      expect(stringifyExactly(parseExactly(text))).toBe(text)
    }),
    { numRuns: 2000 },
  )
})

test("nested fields are dotted columns, whichever record first has them", async () => {
  const issues = [
    { number: 1, closed_by: null, labels: [] },
    { number: 2, closed_by: { login: "ada" }, labels: [{ name: "bug", id: 7 }], draft: false },
  ]
  const { records, source } = await readFile("a.json", JSON.stringify(issues))
  expect(records[1]).toEqual({
    number: "2",
    "closed_by.login": "ada",
    labels: '[{"id":7,"name":"bug"}]',
    "labels.name": '["bug"]',
    "labels.id": "[7]",
    draft: "false",
  })
  const types = Object.fromEntries(source.columns.map(({ name, type }) => [name, type]))
  expect(types).toMatchObject({ number: "number", labels: "list", draft: "boolean" })
})

test("rows_at chooses between lists", async () => {
  const both = JSON.stringify({ open: ROWS, old: { closed: [] } })
  await expect(readFile("a.json", both)).rejects.toThrow("several lists: open and old.closed")
  expect((await readFile("a.json", both, { rowsAt: "old.closed" })).records).toEqual([])
  await expect(readFile("a.json", both, { rowsAt: "opn" })).rejects.toMatchObject({
    next: 'Did you mean "open"?',
  })
})

test.each([
  ["[]", []],
  ['{"data":[],"warnings":[{"text":"slow"}]}', []],
  ['{"at":"2026-08-03","counts":{"posts":0}}', [{ at: "2026-08-03", "counts.posts": "0" }]],
  [
    '{"a":{"n":1},"b":{"n":2}}',
    [
      { key: "a", n: "1" },
      { key: "b", n: "2" },
    ],
  ],
  ['["x"]', [{ value: "x" }]],
])("%s has the rows %j", async (contents, records) => {
  expect((await readFile("a.json", contents)).records).toEqual(records)
})

test.each([
  ["a.json", "", "has nothing in it"],
  ["a.json", "null", "holds only null"],
  ["a.json", '[{"id":1},{"id":"2', "cut off"],
  ["a.json", '[\n{"id":1},\n]', "not valid JSON at line 2"],
  ["a.json", "// today\n[]", "not valid JSON at line 1"],
  ["a.json", "<html><body>Sign in</body></html>", "HTML"],
  ["a.json", '{"error":"rate limited"}', 'is an error message, not data: "rate limited"'],
  ["a.json", '{"status":"error","message":"slow down"}', "is an error message"],
  ["a.json", '{"type":"about:blank","status":404,"detail":"gone","instance":"/a"}', "is an error message"],
  ["a.json", '{"error":{"code":429},"request_id":"r1"}', "is an error message"],
  ["a.json", '{"data":[],"errors":[{"message":"no"}]}', "is an error message"],
  ["a.json", '{"data":null,"errors":[{"message":"no"}]}', "is an error message"],
  ["a.json", `[{"a":${"[".repeat(100_000)}${"]".repeat(100_000)}}]`, "nested too deeply"],
  ["a.jsonl", `${LINES}{"id":`, "cut off in line 3"],
  ["a.jsonl", "Bad Gateway\n", "No line of a.jsonl is JSON"],
])("what is not data is refused (%#)", async (name, contents, cause) => {
  await expect(readFile(name, contents)).rejects.toThrow(cause)
})

test("a broken line is counted and named, and the others are read", async () => {
  expect(await readFile("a.jsonl", `{"id":0}\n{"id\n${LINES}`)).toMatchObject({
    records: { length: 3 },
    unread: ["a.jsonl line 2: it is not valid JSON"],
  })
})

test("a field that first appears after many rows is a column like the others", async () => {
  const wide = `${JSON.stringify({ text: "x".repeat(2 ** 20) })}\n`.repeat(50)
  const { records, source } = await readFile("a.jsonl", `${wide}{"late":1.10}\n`)
  expect(source.from).toContain("UNION ALL")
  expect([records.length, records.at(-1)]).toEqual([51, { late: "1.10" }])
})
