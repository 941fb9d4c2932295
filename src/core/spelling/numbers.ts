export type DecimalMark = "." | ","

export interface WrittenNumber {
  /** The exact value in its shortest plain form: -0.4, 1234.5. */
  readonly value: string
  /** A currency or a percent sign. */
  readonly unit?: string
}

const LONGEST_NUMBER = 400
const LARGEST_EXPONENT = 400
/** How programs write most numbers. It is read in a tenth of the time; the groups leave out zeros at the end. */
const PLAIN = /^(0|-?[1-9]\d*)(?:(\.\d*[1-9])0*|\.0+)?$/
const PHONE_NUMBER = /^\+\d{9,15}$/
const UNIT = String.raw`\p{Sc}|%|USD|EUR|GBP|CHF`

function spelling(point: string, thousands: string): RegExp {
  // Groups of two before the last are India's lakhs and crores.
  const grouped = String.raw`[1-9]\d{0,2}(?<gap>[${thousands} '’])(?:(?:\d{3}\k<gap>)*|(?:\d\d\k<gap>)*)\d{3}`
  const digits = String.raw`(?=[${point}]?\d)(?<whole>${grouped}|0|[1-9]\d*)?(?:[${point}](?<fraction>\d*))?`
  return new RegExp(
    String.raw`^(?<before>[-+(]?(?:(?:${UNIT}) ?[-+(]?)?)${digits}(?:[eE](?<exponent>[-+]?\d{1,3}))?(?<after>[-)]?(?: ?(?:${UNIT})[-)]?)?)$`,
    "u",
  )
}

const SPELLINGS: Readonly<Record<DecimalMark, RegExp>> = { ".": spelling(".", ","), ",": spelling(",", ".") }
/** None, a plus, a minus on either side, or an accountant's brackets. */
const SIGNS: Readonly<Record<string, string>> = { "|": "", "+|": "", "-|": "-", "|-": "-", "(|)": "-" }

function plainDecimal(whole: string, fraction: string, exponent: number): string {
  const point = whole.length + exponent
  const digits = "0".repeat(Math.max(0, -point)) + (whole + fraction).padEnd(point, "0")
  const before = digits.slice(0, Math.max(0, point)).replace(/^0+/, "") || "0"
  const after = digits.slice(Math.max(0, point)).replace(/0+$/, "")
  return after ? `${before}.${after}` : before
}

/** Reads a number exactly, without floating point. A code such as 007 or +491701234567 is not one. */
export function readNumber(written: string, mark: DecimalMark): WrittenNumber | undefined {
  if (written.length > LONGEST_NUMBER) return undefined
  const plain = mark === "." && PLAIN.exec(written)
  if (plain) return { value: `${plain[1]}${plain[2] ?? ""}` }
  const text = written.normalize("NFKC").trim().replace("\u2212", "-")
  const parts = SPELLINGS[mark].exec(text)?.groups
  if (!parts || PHONE_NUMBER.test(text)) return undefined
  const { before = "", whole = "", fraction = "", exponent = "0", after = "" } = parts
  const edges = `${before}|${after}`
  const sign = SIGNS[edges.replace(/[^-+()|]/g, "")]
  if (sign === undefined || Math.abs(Number(exponent)) > LARGEST_EXPONENT) return undefined
  const size = plainDecimal(whole.replace(/\D/g, ""), fraction, Number(exponent))
  return { value: size === "0" ? size : sign + size, unit: edges.replace(/[-+()| ]/g, "") || undefined }
}
