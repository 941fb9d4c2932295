import type { Cell as Value } from "../../core/column.ts"
import { spellCounts, totalOf, weightOf } from "../../core/comparison.ts"
import { counted, listed, shortened } from "../../core/words.ts"
import type { DiffReport, Sample } from "../../measure/diff.ts"
import { type Cell, table } from "./table.ts"
import { paint, printable, type Tone } from "./terminal.ts"

const WIDEST_VALUE = 40
const WIDEST_KEY = 100
/** How much of what two long values share is shown before they part. */
const LEAD_IN = 12
const TONES: Readonly<Record<Sample["kind"], Tone>> = {
  missing: "bad",
  extra: "warning",
  changed: "warning",
  duplicated: "bad",
  keyless: "bad",
}
const PRECISIONS = { s: "second", ms: "millisecond", us: "microsecond" }

/** Long values are shown from where they part. Quotes show what would be invisible. */
function valueCell(value: Value, other: Value): Cell {
  if (value === null) return { text: "null", tone: "quiet" }
  let shared = 0
  while (shared < value.length && value[shared] === other?.[shared]) shared++
  const shown = shared > WIDEST_VALUE - LEAD_IN ? `…${value.slice(shared - LEAD_IN)}` : value
  return shortened(/^(null|)$|^\s|\s$/.test(shown) ? `"${shown}"` : shown, WIDEST_VALUE)
}

function rowsOf({ kind, key, inA, inB, changes }: Sample): Cell[][] {
  const lead: Cell[] = [{ text: kind, tone: TONES[kind] }, key]
  if (changes.length) {
    return changes.map(({ column, a, b }, index) => [
      ...(index ? ["", ""] : lead),
      column,
      valueCell(a, b),
      valueCell(b, a),
    ])
  }
  const rows = (count: number): Cell => (count ? counted(count, "row") : { text: "none", tone: "quiet" })
  return [[...lead, "", rows(inA), rows(inB)]]
}

function method({ compare, key, columns, tolerance, timePrecision }: DiffReport): string {
  if (compare === "count") return "Compared their counts only."
  const what = key.length
    ? `${columns.length ? listed(columns, 8) : "keys only"}, by ${listed(key)}`
    : `whole rows of ${listed(columns, 8)}, because no --key was given`
  const numbers = tolerance ? `; numbers to within ${tolerance}` : ""
  const times = timePrecision ? `; times to the ${PRECISIONS[timePrecision]}` : ""
  return `Compared ${what}${numbers}${times}.`
}

export function diffLines(report: DiffReport): string[] {
  const { a, b, samples, key } = report
  const sides = `${a.name} (${counted(a.rows, "row")}) and ${b.name} (${counted(b.rows, "row")})`
  const isSame = totalOf(report) === 0
  const verdict = isSame ? `${sides} are the same.` : `${sides} differ: ${spellCounts(report)}.`
  const shown = samples.filter(({ keyParts }) => keyParts.length)
  const weights = samples.map(({ kind, inA, inB }) =>
    weightOf({ kind, inSource: inA, inCopy: inB }, key.length > 0),
  )
  const hidden = weights.reduce((rest, weight) => rest - weight, totalOf(report))
  const head = [
    "",
    key.join(", ") || "row",
    shown.some(({ changes }) => changes.length) ? "column" : "",
    a.name,
    b.name,
  ]
  const notes = [
    ...(hidden > 0
      ? [`${counted(hidden, "more is", "more are")} not shown. Raise --limit, or write all with --out FILE.`]
      : []),
    method(report),
    ...[a, b].flatMap(({ name, unshared }) =>
      unshared.length ? [`Only ${name} has ${listed(unshared, 8)}.`] : [],
    ),
  ]
  return [
    ...(shown.length ? [...table(shown.flatMap(rowsOf), { head, widestCell: WIDEST_KEY }), ""] : []),
    paint(isSame ? "good" : "strong", printable(verdict)),
    ...notes.map((note) => paint("quiet", printable(note))),
    ...report.warnings.map((warning) => paint("warning", printable(warning))),
  ]
}
