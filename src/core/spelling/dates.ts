import type { Zone } from "../calendar.ts"
import { StopgapError } from "../errors.ts"
import type { Instant } from "../time.ts"
import { shortened } from "../words.ts"
import { type DateFormat, parseDateFormat, type Unit } from "./date-format.ts"
import { EMBEDDED_SPELLINGS, ORDERED_SPELLINGS, type Order, PLAIN_SPELLINGS } from "./date-patterns.ts"
import { type Moment, Timeline } from "./moment.ts"

export type { Moment }

export interface DateOptions {
  /** Its name, for messages. */
  readonly column: string
  /** The zone of times that name none. */
  readonly zone: Zone
  readonly now: Instant
  /** The `date_format` option. */
  readonly format?: string
  /** The `epoch_unit` option. */
  readonly epochUnit?: "s" | "ms" | "us" | "ns"
}

export interface DateRange {
  readonly oldest?: Instant
  readonly newest?: Instant
  readonly usable: number
  readonly unusable: number
  /** The first text that is not a date. */
  readonly example?: string
  /** What the texts left open, such as "epoch milliseconds" or "times in Europe/Berlin". */
  readonly assumed: string[]
}

const ORDERS = Object.keys(ORDERED_SPELLINGS) as Order[]
const LONGEST_DATE = 100
/** How far into a line of a log its date is looked for. */
const LINE_HEAD = 300
const COUNT = /^\d+(\.\d+)?$/
/** 1982 to 2064. */
const SPREADSHEET_DAY = /^[345]\d{4}(\.\d+)?$/
/** By their number of digits, epoch times from 1973 to 2286 cannot be taken for one another. */
const EPOCH_UNITS: Readonly<Record<number, Unit>> = {
  9: "seconds",
  10: "seconds",
  12: "milliseconds",
  13: "milliseconds",
  16: "microseconds",
  19: "nanoseconds",
}

class Span {
  rows = 0
  oldest = Number.POSITIVE_INFINITY
  newest = Number.NEGATIVE_INFINITY

  add({ at }: Moment, rows: number): void {
    this.rows += rows
    this.oldest = Math.min(this.oldest, at)
    this.newest = Math.max(this.newest, at)
  }
}

/** One way to read a column's 03/08/26s, with the first of them that speaks against it. */
class Candidate extends Span {
  objection?: string

  constructor(readonly order: Order) {
    super()
  }
}

function tidy(text: string): string {
  return text.length > LONGEST_DATE ? "" : text.trim().replace(/\s+/g, " ")
}

/** Reads one column's dates, in one pass and flat memory. Whether 03/08 is in March is decided by the whole column. */
export class DateSurvey {
  private readonly format: DateFormat
  private readonly spellings: readonly RegExp[]
  private readonly timeline: Timeline
  private readonly plain = new Span()
  private readonly candidates: readonly Candidate[]
  private readonly assumed = new Set<string>()
  private rows = 0
  private example?: string
  /** The first text that two orders read differently. */
  private twoFaced?: string

  constructor(private readonly options: DateOptions) {
    this.format = {
      ...parseDateFormat(options.epochUnit ?? "auto"),
      ...parseDateFormat(options.format ?? "auto"),
    }
    const { pattern, order } = this.format
    this.spellings = [...(pattern ? [pattern] : []), ...PLAIN_SPELLINGS]
    this.candidates = (order ? [order] : pattern ? [] : ORDERS).map((each) => new Candidate(each))
    this.timeline = new Timeline(options.zone, options.now)
  }

  /** Returns whether the text can be a date. */
  add(written: string, rows = 1): boolean {
    const text = tidy(written)
    this.rows += rows
    const moment = this.readPlain(text)
    if (moment) this.plain.add(moment, rows)
    const usable = moment ?? this.addOrdered(text, rows)
    if (!usable && written.trim()) this.example ??= shortened(written, LONGEST_DATE)
    if (usable?.hasTime && !usable.hasZone) this.assumed.add(`times in ${this.options.zone}`)
    return usable !== undefined
  }

  range(): DateRange {
    const ordered = this.decide() ?? new Span()
    const usable = this.plain.rows + ordered.rows
    if (usable === 0 && this.example && SPREADSHEET_DAY.test(this.example)) {
      throw new StopgapError(
        `Column "${this.options.column}" holds numbers such as ${this.example}, which may be a spreadsheet's day numbers.`,
        "If they are, set date_format: excel.",
      )
    }
    return {
      oldest: usable ? Math.min(this.plain.oldest, ordered.oldest) : undefined,
      newest: usable ? Math.max(this.plain.newest, ordered.newest) : undefined,
      usable,
      unusable: this.rows - usable,
      example: this.example,
      assumed: [...this.assumed],
    }
  }

  reader(): (text: string) => Moment | undefined {
    const order = this.decide()?.order
    return (written) => {
      const text = tidy(written)
      return this.readPlain(text) ?? (order && this.readOrdered(text, order))
    }
  }

  private readPlain(text: string): Moment | undefined {
    const isCount = COUNT.test(text)
    if (isCount && this.format.unit) return this.timeline.fromCount(text, this.format.unit)
    for (const spelling of this.spellings) {
      const parts = spelling.exec(text)?.groups
      const moment = parts && this.timeline.fromParts(parts)
      if (moment) return moment
    }
    const unit = isCount && !text.startsWith("0") && EPOCH_UNITS[text.replace(/\..*/, "").length]
    if (!unit) return undefined
    this.assumed.add(`epoch ${unit}`)
    return this.timeline.fromCount(text, unit)
  }

  private readOrdered(text: string, order: Order): Moment | undefined {
    const parts = ORDERED_SPELLINGS[order].exec(text)?.groups
    return parts && this.timeline.fromParts(parts)
  }

  private addOrdered(text: string, rows: number): Moment | undefined {
    const readings = this.candidates.map(({ order }) => this.readOrdered(text, order))
    const first = readings.find(Boolean)
    if (!first) return undefined
    this.candidates.forEach((candidate, index) => {
      const moment = readings[index]
      if (moment) candidate.add(moment, rows)
      else candidate.objection ??= text
      if (moment && moment.at !== first.at) this.twoFaced ??= text
    })
    return first
  }

  private decide(): Candidate | undefined {
    const possible = this.candidates.filter(({ objection }) => objection === undefined)
    // Nobody writes 08.03.2026 for the third of August unless another date of the column shows it.
    const isInDoubt = possible.length > 1 && this.twoFaced !== undefined && !/^\D*\d+\./.test(this.twoFaced)
    const isMixed = possible.length === 0 && this.candidates.length > 0
    if (possible.length > 1 && this.twoFaced) this.assumed.add(`${possible[0]?.order} dates`)
    if (!isInDoubt && !isMixed) return possible[0]
    const [dayFirst, monthFirst] = this.candidates
    const trouble = isMixed
      ? `mix orders, as in "${monthFirst?.objection}" and "${dayFirst?.objection}"`
      : `could be ${possible.map(({ order }) => order).join(" or ")}, as in "${this.twoFaced}"`
    const choices = (isMixed ? ORDERS.slice(0, 2) : possible.map(({ order }) => order)).join(" or ")
    throw new StopgapError(
      `The dates in column "${this.options.column}" ${trouble}.`,
      `Set date_format (--date-format) to ${choices}.`,
    )
  }
}

const anyTimeline = new Timeline("UTC", Date.UTC(2001, 0))

/** The first date in a line of a log, as it is written there. */
export function findDate(line: string): string | undefined {
  const head = line.slice(0, LINE_HEAD).replace(/\s+/g, " ")
  let first: RegExpExecArray | undefined
  for (const spelling of EMBEDDED_SPELLINGS) {
    const match = spelling.exec(head)
    if (!match?.groups || (first && first.index <= match.index)) continue
    const { day, month } = match.groups
    const readings = [match.groups, { ...match.groups, day: month, month: day }]
    if (readings.some((parts) => anyTimeline.fromParts(parts))) first = match
    if (first?.index === 0) break
  }
  return first?.[0]
}
