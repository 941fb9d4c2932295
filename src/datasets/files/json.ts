import { statSync } from "node:fs"
import { messageOf, StopgapError } from "../../core/errors.ts"
import { type Collector, ROWS_PER_BREATH } from "./collector.ts"
import {
  isList,
  isObject,
  type Json,
  numberIn,
  parseExactly,
  splitDocuments,
  stringifyExactly,
} from "./exact-json.ts"
import { CutOff, edgeOf, type Input, linesOf, textOf } from "./input.ts"
import { nextPageOf, rowsOf, signOfMore } from "./json-rows.ts"
import type { Reading } from "./reading.ts"
import { Flattener } from "./records.ts"
import { readRows } from "./table.ts"

const MIB = 2 ** 20
/** A document is held whole, at several times its size. */
const LARGEST_DOCUMENT = 256 * MIB

function adderTo(collector: Collector): (value: Json) => void {
  const flattener = new Flattener((name) => collector.slot(name), "text")
  return (value) => collector.add(flattener.row(isObject(value) ? value : { value }))
}

function tryParsing(text: string): Json | undefined {
  try {
    return parseExactly(text)
  } catch {
    return undefined
  }
}

/** V8's message may quote the text, which may hold secrets, so only the position is taken from it. */
function syntaxError(input: Input, before: string, document: string): StopgapError {
  let position = document.search(/,\s*[\]}]|^\s*\/[/*]|^```|\b(None|True|False)\b/m)
  try {
    JSON.parse(document)
  } catch (error) {
    position = Number(/at position (\d+)/.exec(messageOf(error))?.[1] ?? position)
  }
  const line = (before + document.slice(0, position + 1)).trimEnd().split(/\r\n|\n|\r/).length
  return new StopgapError(
    `${input.label} is not valid JSON${position < 0 ? "" : ` at line ${line}`}.`,
    "JSON has no comments, code fences, trailing commas or single quotes; correct it, or set format (--format).",
  )
}

async function documentsIn(input: Input): Promise<Json[]> {
  if (statSync(input.path).size > LARGEST_DOCUMENT) {
    throw new StopgapError(
      `${input.label} is a JSON document of over ${LARGEST_DOCUMENT / MIB} MiB.`,
      "Write it as JSON Lines, which may be of any size.",
    )
  }
  let text = ""
  for await (const piece of textOf(input)) text += piece
  if (!text.trim())
    throw new StopgapError(`${input.label} has nothing in it, not even [].`, "Check what writes it.")
  const whole = tryParsing(text)
  if (whole !== undefined) return [whole]
  const { documents, isOpen } = splitDocuments(text)
  if (isOpen && /^\s*[[{]/.test(text)) throw new CutOff(input, "before its JSON ends")
  return documents.map((document, index) => {
    const value = tryParsing(document)
    if (value === undefined) throw syntaxError(input, documents.slice(0, index).join(""), document)
    return value
  })
}

function cellText(value: Json): string {
  return (
    numberIn(value) ?? (typeof value === "string" ? value : value === null ? "" : stringifyExactly(value))
  )
}

async function addRows(rows: readonly Json[], input: Input, reading: Reading): Promise<void> {
  // Lists of cells are a table, as Google Sheets gives one.
  if (rows.length > 0 && rows.every(isList)) {
    return readRows(
      rows.map((row) => row.map(cellText)),
      input.label,
      reading,
    )
  }
  const add = adderTo(reading.collector)
  for (const [index, row] of rows.entries()) {
    if (row === null)
      reading.collector.skip({ place: `${input.label} item ${index + 1}`, cause: "it is null" })
    else add(row)
    if (index % ROWS_PER_BREATH === 0) await reading.collector.breathe()
  }
}

async function readDocuments(input: Input, reading: Reading): Promise<void> {
  const documents = await documentsIn(input)
  const { rowsAt } = reading.plan
  const areRecords = (documents.length > 1 || input.format === "jsonl") && rowsAt === undefined
  const rows = documents.flatMap((document) =>
    areRecords && isObject(document) ? [document] : rowsOf(document, rowsAt, input.label),
  )
  const page = areRecords ? null : (documents.at(-1) ?? null)
  reading.pagedRows = (reading.pagedRows ?? 0) + rows.length
  reading.nextPage = nextPageOf(page)
  // A document that is its own one record has no pages, whatever its fields are called.
  reading.signOfMore = rows[0] === page ? undefined : signOfMore(page, reading.pagedRows)
  await addRows(rows, input, reading)
}

async function readLines(input: Input, { plan, collector }: Reading): Promise<void> {
  const add = adderTo(collector)
  let [number, parsed] = [0, 0]
  let lastIsBroken = false
  let firstBroken: number | undefined
  for await (const lines of linesOf(input)) {
    for (const line of lines) {
      number++
      const value = line.trim() ? tryParsing(line) : null
      lastIsBroken = value === undefined
      if (value === undefined) {
        firstBroken ??= number
        collector.skip({ place: `${input.label} line ${number}`, cause: "it is not valid JSON" })
      } else if (value !== null) {
        parsed++
        const rows = plan.rowsAt ? rowsOf(value, plan.rowsAt, `${input.label} line ${number}`) : [value]
        for (const row of rows) add(row)
      }
    }
    await collector.breathe()
  }
  if (firstBroken && !parsed && firstBroken < number) {
    throw new StopgapError(
      `No line of ${input.label} is JSON.`,
      "Check what writes it, or set format (--format).",
    )
  }
  if (lastIsBroken) throw new CutOff(input, `in line ${number}`)
}

/** Reads JSON and JSON Lines alike, since each is often saved under the other's name. */
export async function readJson(input: Input, reading: Reading): Promise<void> {
  reading.isSchemaless = true
  const start = new TextDecoder().decode(edgeOf(input.path, 64 * 1024)).trimStart()
  const [first = "", second] = start.split(/[\r\n]\s*/, 2)
  const isIndented = first.trim() === "{" || (first.startsWith("[") && !/^\[\w+\]/.test(first))
  const isPerLine = input.format === "jsonl" ? !isIndented : Boolean(second) && isObject(tryParsing(first))
  try {
    await (isPerLine ? readLines : readDocuments)(input, reading)
  } catch (error) {
    if (!(error instanceof RangeError)) throw error
    throw new StopgapError(`${input.label} is nested too deeply to read.`, "Check what writes it.")
  }
}
