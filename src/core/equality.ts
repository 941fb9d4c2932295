import { type Cell, type ColumnType, isNested } from "./column.ts"
import { unguarded } from "./csv.ts"
import { type Both, mapBoth } from "./pairing.ts"
import type { ComparisonRules } from "./plan/dataset.ts"
import { type Meaning, type MeaningKind, type MeaningOptions, meaningOf } from "./spelling/meaning.ts"
import { byCodePoint } from "./words.ts"

/** One side's column, with enough of its values to tell what they mean. */
export interface Specimen {
  readonly type: ColumnType
  readonly texts: readonly string[]
  readonly options: MeaningOptions
}

/** When a value of the source is the same as one of the copy. */
export interface Equality {
  /** One spelling for all that are exactly the same. */
  readonly canonical: Both<(cell: Cell) => Cell>
  /** Also allows for the declared tolerance and precision. */
  equal(source: Cell, copy: Cell): boolean
}

const AS_WRITTEN: Meaning = { kind: "text", canonical: () => undefined }
const JSON_TOKEN = /"(?:[^"\\]|\\.)*"|-?\d[\d.eE+-]*/g
const ISO_DAY_OR_BLANK = /^(\d{4}-\d\d-\d\d|$)/
const NANOS_IN = { s: 1_000_000_000n, ms: 1_000_000n, us: 1000n }

/** Without spaces, and with keys in order. Numbers are kept as text, which loses no digit. */
function canonicalJson(text: string): string | undefined {
  const tagged = text.replace(JSON_TOKEN, (token) =>
    token.startsWith('"') ? `"s${token.slice(1)}` : `"n${token.replace(/(\.\d*[1-9])0+$|\.0+$/, "$1")}"`,
  )
  const inOrder = (_: string, value: unknown): unknown =>
    value && typeof value === "object" && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => byCodePoint(a, b)))
      : value
  try {
    return JSON.stringify(JSON.parse(tagged, inOrder))
  } catch {
    return undefined
  }
}

/** Text against text is exact, whatever it looks like. Only times are not, because SQLite and JSON have no type for them. */
function meaningsOfTexts(specimens: Both<Specimen>): Both<Meaning> {
  const areIsoTimes = specimens.every(({ texts }) => texts.every((text) => ISO_DAY_OR_BLANK.test(text)))
  return mapBoth(specimens, ({ texts, options }) => (areIsoTimes ? meaningOf(texts, options) : AS_WRITTEN))
}

function meaningsOf(specimens: Both<Specimen>): Both<Meaning> {
  const types = mapBoth(specimens, ({ type }) => type)
  const readAs = (kind?: MeaningKind): Both<Meaning> =>
    mapBoth(specimens, ({ type, texts, options }) =>
      meaningOf(texts, type === "number" ? { ...options, decimal: "." } : options, kind),
    )
  if (types.some(isNested)) return mapBoth(types, () => ({ kind: "text", canonical: canonicalJson }))
  if (types.includes("bytes")) return [AS_WRITTEN, AS_WRITTEN]
  if (types.every((type) => type === "text")) return meaningsOfTexts(specimens)
  if (types.includes("boolean")) return readAs("boolean")
  if (types.includes("time")) return readAs("time")

  const own = readAs()
  const kinds = mapBoth(own, ({ kind }) => kind)
  // Numbers may stand for truth values or times, when the other side shows that they do.
  for (const kind of ["boolean", "time"] as const) if (kinds.includes(kind)) return readAs(kind)
  if (types.includes("number")) return readAs("number")
  return kinds[0] === kinds[1] ? own : [AS_WRITTEN, AS_WRITTEN]
}

function nanosOf(canonical: string): bigint | undefined {
  const [, whole, fraction = ""] = /^(.*T[\d:]+)(?:\.(\d+))?Z$/.exec(canonical) ?? []
  const at = Date.parse(`${whole}Z`)
  return Number.isNaN(at) ? undefined : BigInt(at) * NANOS_IN.ms + BigInt(fraction.padEnd(9, "0"))
}

/** In exact decimals, because in floating point 1.01 - 1 is more than 0.01. */
function isWithin(a: string, b: string, tolerance: number): boolean {
  const numbers = [a, b, tolerance.toFixed(15)].map((text) => /^(-?\d+)(?:\.(\d+))?( .*)?$/.exec(text))
  if (numbers.includes(null) || numbers[0]?.[3] !== numbers[1]?.[3]) return false
  const places = Math.max(...numbers.map((parts) => parts?.[2]?.length ?? 0))
  const [x = 0n, y = 0n, most = 0n] = numbers.map((parts) =>
    BigInt(`${parts?.[1]}${(parts?.[2] ?? "").padEnd(places, "0")}`),
  )
  return x - y <= most && y - x <= most
}

function closeness(kind: MeaningKind, { tolerance, timePrecision }: ComparisonRules) {
  return (a: string, b: string): boolean => {
    if (kind === "number" && tolerance) return isWithin(a, b, tolerance)
    if (kind !== "time" || !timePrecision) return false
    // Less than one unit apart, because one database cuts the digits off and another rounds them.
    const [x, y] = [nanosOf(a), nanosOf(b)]
    return x !== undefined && y !== undefined && (x > y ? x - y : y - x) < NANOS_IN[timePrecision]
  }
}

/** A CSV that holds '=1 is read as =1, in case Stopgap wrote it. If not, the other side rightly has the apostrophe. */
function hasLostGuard({ type }: Specimen, own: string, other: string): boolean {
  return type === "untyped" && own === unguarded(other)
}

/** Throws where the values can be read in two ways. */
export function equalityOf(specimens: Both<Specimen>, rules: ComparisonRules): Equality {
  const meanings = meaningsOf(specimens)
  // A file with no types cannot tell an empty text from no value, and a number is never empty.
  const isEmptyNull = specimens.some(({ type }) => type !== "text" && type !== "bytes")
  const canonical = mapBoth(meanings, (meaning) => (cell: Cell): Cell => {
    if (cell === null || (cell === "" && isEmptyNull)) return null
    return meaning.canonical(cell) ?? cell
  })
  const isClose = closeness(meanings[0].kind, rules)
  return {
    canonical,
    equal(source, copy) {
      const [a, b] = [canonical[0](source), canonical[1](copy)]
      if (a === null || b === null) return a === b
      return a === b || isClose(a, b) || hasLostGuard(specimens[0], a, b) || hasLostGuard(specimens[1], b, a)
    },
  }
}
