import { StopgapError } from "../../core/errors.ts"
import { own } from "../../core/names.ts"
import type { DatasetPlan } from "../../core/plan/dataset.ts"
import type { Format, ReadingOptions } from "../../core/plan/reading.ts"
import type { OpenContext, Source } from "../port.ts"
import { Collector } from "./collector.ts"
import { edgeOf, type Input, notText, spool, textOf, unpacked } from "./input.ts"
import { PARQUET_MAGIC, readParquet } from "./parquet.ts"
import type { Reading } from "./reading.ts"

const EXTENSIONS: Readonly<Record<string, Format>> = {
  csv: "csv",
  psv: "csv",
  tsv: "tsv",
  tab: "tsv",
  json: "json",
  geojson: "json",
  jsonl: "jsonl",
  ndjson: "jsonl",
  parquet: "parquet",
  xlsx: "xlsx",
  xlsm: "xlsx",
}
const WEB_PAGE = /^\s*(<!--[\s\S]*?-->\s*)?<(!doctype|\?xml|html|head|body|title|h1|div|center|br|p)\b[^>]*>/i
const JSON_START = /^\s*(\[\s*)?\{\s*"[^"]*"\s*:/
/** UTF-16 can pass for UTF-8 with a NUL beside each letter. */
const WIDE_TEXT = /^(\ufffd{2}|([^\0]\0){2}|(\0[^\0]){2})/
/** How Excel's older format starts, in which it also wraps a workbook that has a password. */
const COMPOUND_FILE = "d0cf11e0"

/** The format that the options state, or that only they could be meant for. */
export function statedFormat({ format, pattern }: ReadingOptions): Format | undefined {
  return format ?? (pattern === undefined ? undefined : "lines")
}

/** Looks past what gzip and logrotate add, as in orders.csv.1.gz. */
export function formatByName(name: string): Format | undefined {
  return own(EXTENSIONS, /\.([a-z]+)(?:[.-]\d+)?$/.exec(name.toLowerCase().replace(/\.gz$/, ""))?.[1] ?? "")
}

function formatByContents(input: Input): Format {
  const start = new TextDecoder().decode(edgeOf(input.path, 1024))
  if (start.startsWith(PARQUET_MAGIC)) return "parquet"
  if (start.startsWith("PK\x03\x04")) return "xlsx"
  return /^\s*[[{]/.test(start) ? "json" : "csv"
}

/** The input as UTF-8, once it is seen to be text, and not a web page in the place of data. */
async function asText(input: Input, { plan, collector }: Reading): Promise<Input> {
  const { encoding } = plan
  const isUtf8 = encoding === undefined || /^utf-?8$/i.test(encoding)
  const path = isUtf8 ? input.path : await spool(textOf(input, encoding), input.label, collector.context)
  const start = new TextDecoder().decode(edgeOf(path, 1024))
  if (WIDE_TEXT.test(start)) throw notText(input, encoding)
  if ((input.format === "csv" || input.format === "tsv") && JSON_START.test(start)) {
    throw new StopgapError(
      `${input.label} is JSON, not CSV.`,
      "Check that it is no error message, or set format (--format).",
    )
  }
  if (input.format !== "lines" && WEB_PAGE.test(start)) {
    throw new StopgapError(
      `${input.label} is an HTML or XML page, not data.`,
      "It is probably an error or a login page; check where it comes from.",
    )
  }
  return { ...input, path }
}

async function readOne(input: Input, reading: Reading): Promise<void> {
  if (edgeOf(input.path, 4).toString("hex") === COMPOUND_FILE) {
    throw new StopgapError(
      `${input.label} is an .xls workbook, or has a password.`,
      "Save it as .xlsx with none, or as CSV.",
    )
  }
  if (input.format === "xlsx") return (await import("./xlsx.ts")).readXlsx(input, reading)
  const text = await asText(input, reading)
  if (input.format === "lines" || input.format === "plain")
    return (await import("./lines.ts")).readLog(text, reading)
  if (input.format?.startsWith("json")) return (await import("./json.ts")).readJson(text, reading)
  return (await import("./csv.ts")).readCsv(text, reading)
}

/**
 * Reads inputs of any formats as one table. `inputs` is handed the reading so far, and is asked for the next input
 * only when the last has been read, so a page can lead to another.
 */
export async function readInputs(
  inputs: (reading: Reading) => Iterable<Input> | AsyncIterable<Input>,
  plan: DatasetPlan,
  context: OpenContext,
  mayHurry = true,
): Promise<Source> {
  const reading: Reading = { plan, collector: new Collector(context), mayHurry }
  const seen: Input[] = []
  for await (const packed of inputs(reading)) {
    const plain = await unpacked(packed, context)
    const input = { ...plain, format: statedFormat(plan) ?? plain.format ?? formatByContents(plain) }
    seen.push(input)
    if (input.format !== "parquet") await readOne(input, reading)
  }
  const parquet = seen.filter(({ format }) => format === "parquet")
  if (parquet.length > 0) await readParquet(parquet, reading)

  return {
    ...(await reading.collector.finish()),
    isSchemaless: reading.isSchemaless,
    decimal: reading.decimal,
    recover: async (error) =>
      mayHurry && /CSV/.test(String(error)) ? readInputs(() => seen, plan, context, false) : undefined,
  }
}
