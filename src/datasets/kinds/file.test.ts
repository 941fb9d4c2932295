import { appendFileSync, utimesSync } from "node:fs"
import { setTimeout as wait } from "node:timers/promises"
import { gzipSync } from "node:zlib"
import { expect, test } from "vitest"
import { contextIn, readFile, readSource } from "../../../test/support/read-source.ts"
import { sandbox } from "../../../test/support/sandbox.ts"
import file from "./file.ts"

const read = (box, location, options = {}) => readSource(box.dir, { kind: "file", location, ...options })

async function writeParquet(path: string, query: string) {
  const context = contextIn("/")
  await (await context.duckdb()).all(`COPY (${query}) TO '${path}' (FORMAT parquet)`, context.signal)
}

test("a glob's files are one table, whatever their formats and the order and case of their columns", async () => {
  const box = sandbox({
    "in (new)/1.csv": "id,item\n1,a\n",
    "in (new)/2.csv.gz": gzipSync("Item;ID;extra\nb;2;x\n"),
    "in (new)/old/3.jsonl": '{"id":3}\n',
    "in (new)/skip/9.csv": "id\n9\n",
  })
  await writeParquet(box.path("in (new)/4.parquet"), "SELECT 4 AS id")
  const { records } = await read(box, "in (new)/**/*", { exclude: ["skip"] })
  expect(records).toEqual([
    { id: "1", item: "a" },
    { id: "2", item: "b", extra: "x" },
    { id: "3" },
    { id: "4" },
  ])
})

test("Parquet keeps its types, and is refused when it is not whole", async () => {
  const box = sandbox({ "page.parquet": "<html>", "cut.parquet": "PAR1...." })
  await writeParquet(box.path("a.parquet"), "SELECT 9007199254740993 AS id, DATE '2026-08-03' AS day")
  const { records, source } = await read(box, "a.parquet")
  expect(records).toEqual([{ id: "9007199254740993", day: "2026-08-03" }])
  expect(source.columns.map(({ type }) => type)).toEqual(["number", "time"])
  await expect(read(box, "page.parquet")).rejects.toThrow("is not a Parquet file")
  await expect(read(box, "cut.parquet")).rejects.toThrow("cut off")
})

test("a log has a row for each line, or for each that its pattern picks", async () => {
  const log =
    "2026-08-03 09:00:00 loaded 124 rows\r\n\r\n  at import.py\n\x1b[32m2026-08-04 09:00:00\x1b[0m loaded 7 rows"
  expect((await readFile("a.log", log, { format: "lines" })).records).toHaveLength(3)
  expect((await readFile("a.log", log, { pattern: "loaded (?<rows>\\d+)" })).records).toMatchObject([
    { time: "2026-08-03 09:00:00", rows: "124" },
    { time: "2026-08-04 09:00:00", rows: "7" },
  ])
})

test("a file of no known extension is looked into when it is asked for a column", async () => {
  expect((await readFile("a.txt", "id\tday\n1\tx\n", { key: ["id"] })).records).toEqual([
    { id: "1", day: "x" },
  ])
  expect((await readFile("a.log.1", "[3 Aug 2026] up\n", { date: "time" })).records[0].time).toBe(
    "3 Aug 2026",
  )
  expect((await readFile("a.txt", "id\n1\n", { date: "modified" })).records[0].path).toBe("a.txt")
})

test("any other file is one row, whose time is no part of its contents", async () => {
  const box = sandbox({ "backup.tar.gz": "abc" })
  utimesSync(box.path("backup.tar.gz"), 1767225600, 1767225600)
  const { records, source } = await read(box, "backup.tar.gz")
  expect(records).toEqual([
    {
      path: "backup.tar.gz",
      size: "3",
      modified: "2026-01-01T00:00:00.000Z",
      sha256: expect.stringMatching(/^ba7816bf/),
    },
  ])
  expect(source.modifiedAt).toBe(Date.UTC(2026, 0))
  expect(source.columns.filter(({ isIncidental }) => isIncidental)).toMatchObject([{ name: "modified" }])
})

test.each([
  ["gone.csv", "Cannot read gone.csv: it does not exist."],
  ["in", "Cannot read in: it is a folder."],
  ["in/*.tsv", "No file matches in/*.tsv."],
])("%s is refused", async (location, message) => {
  await expect(read(sandbox({ "in/a.csv": "" }), location)).rejects.toThrow(message)
})

test("a line that is being written is waited for", async () => {
  const box = sandbox({ "a.jsonl": '{"id":1}\n{"id":' })
  const reading = read(box, "a.jsonl")
  await wait(100)
  appendFileSync(box.path("a.jsonl"), "2}\n")
  expect((await reading).records).toHaveLength(2)
})

test("the fingerprint holds while nothing changes, and sees an edit that keeps size and time", async () => {
  const box = sandbox()
  const fingerprint = () => file.fingerprint({ location: "a.csv" }, contextIn(box.dir))
  const save = async (text) => {
    utimesSync(box.write("a.csv", text), 1, 1)
    await wait(30)
    return fingerprint()
  }
  const first = await save("id\n1\n")
  expect(await fingerprint()).toBe(first)
  expect(await save("id\n2\n")).not.toBe(first)
})
