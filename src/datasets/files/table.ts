import type { Cell, ColumnType } from "../../core/column.ts"
import { counted, shortened } from "../../core/words.ts"
import { type Collector, noteType, ROWS_PER_BREATH, type Slot } from "./collector.ts"
import type { Reading } from "./reading.ts"
import { type Cells, findLayout, HEAD_ROWS, isBlank, isFooter, type Layout } from "./table-layout.ts"

/** A footer is this long at most; more such rows are records after all. */
export const MOST_FOOTER_ROWS = 20

/** A name for each column: its own, `Labels_2` where it repeats one, or `column_3` where it has none. */
export function distinctNames(names: Cells): string[] {
  const taken = new Set<string>()
  return names.map((written, index) => {
    const base = written || `column_${index + 1}`
    let name = base
    for (let copy = 2; taken.has(name.toLowerCase()); copy++) name = `${base}_${copy}`
    taken.add(name.toLowerCase())
    return name
  })
}

/** For each name that is repeated, the positions at which it stands. */
export function repeatsIn(names: Cells): number[][] {
  const positions = new Map<string, number[]>()
  for (const [index, name] of names.entries()) {
    if (name) positions.set(name.toLowerCase(), [...(positions.get(name.toLowerCase()) ?? []), index])
  }
  return [...positions.values()].filter(({ length }) => length > 1)
}

export function leftOut(place: string, footer: Cells): string {
  return `${place} was left out as a footer: "${shortened(footer.filter(Boolean).join(", "), 60)}" (see footer).`
}

/** Sorts the rows below a header into records, footers and what cannot be read. */
export class TableBody {
  private readonly names: readonly string[]
  /** A column without a name gets its slot with its first value. */
  private readonly slots: (Slot | undefined)[]
  private readonly repeats: readonly number[][]
  private readonly width: number
  private footer: { row: Cells; place: number }[] = []
  private followsBlank = false

  constructor(
    private readonly layout: Layout,
    private readonly collector: Collector,
    /** "receipts.csv line" */
    private readonly placeName: string,
    private readonly typeAt: (column: number) => ColumnType = () => "untyped",
  ) {
    this.names = distinctNames(layout.names)
    this.slots = layout.names.map((name, index) => (name ? this.slotAt(index) : undefined))
    this.width = layout.names.findLastIndex(Boolean) + 1
    this.repeats = repeatsIn(layout.names)
    for (const [first = 0] of this.repeats) noteType(this.slots[first], "list")
  }

  add(row: Cells, place: number): void {
    if (isBlank(row)) {
      this.followsBlank = true
      return
    }
    if (this.mayBeFooter(row) && this.footer.length < MOST_FOOTER_ROWS) {
      this.footer.push({ row, place })
      return
    }
    if (this.footer.length > 0) for (const held of this.footer.splice(0)) this.addRecord(held.row, held.place)
    this.followsBlank = false
    this.addRecord(row, place)
  }

  /** Whether this row, if no line end followed it, would be the start of a record and not the whole. */
  isPartial(row: Cells): boolean {
    return !isBlank(row) && this.isShort(row) && !this.mayBeFooter(row)
  }

  skip(place: number, cause: string): void {
    this.collector.skip({ place: `${this.placeName} ${place}`, cause })
  }

  end(): void {
    for (const { row, place } of this.footer) this.collector.warn(leftOut(`${this.placeName} ${place}`, row))
  }

  private mayBeFooter(row: Cells): boolean {
    return isFooter(row, this.layout, this.followsBlank)
  }

  private isShort(row: Cells): boolean {
    return row.length < (this.layout.hasShortRows ? 2 : this.width)
  }

  private slotAt(index: number): Slot {
    const slot = this.collector.slotInAnyCase(this.names[index] ?? "")
    noteType(slot, this.typeAt(index))
    return slot
  }

  private addRecord(row: Cells, place: number): void {
    const { names } = this.layout
    if (this.isShort(row) || (row.length > names.length && !isBlank(row.slice(names.length)))) {
      const isComment = row.length === 1 && row[0]?.startsWith("# ")
      if (!isComment)
        this.skip(place, `it has ${counted(row.length, "field")}, and the header has ${this.width}`)
      return
    }
    // Files that were joined with cat, and pages of a reply, repeat their header.
    if (names.length > 1 && names.every((name, index) => name === (row[index] ?? "").trim())) return
    const cells: Cell[] = []
    for (let index = 0; index < names.length; index++) {
      const cell = row[index]
      if (!cell || !(this.slots[index] || cell.trim())) continue
      const slot = this.slots[index] ?? this.slotAt(index)
      this.slots[index] = slot
      cells[slot.index] = cell
    }
    for (const positions of this.repeats) this.gather(row, positions, cells)
    this.collector.add(cells)
  }

  /** Jira writes a list as one column for each item, all under one name. The first of them stands for all. */
  private gather(row: Cells, positions: readonly number[], cells: Cell[]): void {
    const items = [...new Set(positions.map((index) => row[index]).filter(Boolean))]
    const slot = this.slots[positions[0] ?? 0]
    if (slot) cells[slot.index] = items.length > 1 ? JSON.stringify(items) : (items[0] ?? null)
  }
}

/** Reads a table that is in memory already, where a short row just ends in empty cells. */
export async function readRows(
  rows: readonly Cells[],
  label: string,
  { plan, collector }: Reading,
  typeBelow?: (top: number, column: number) => ColumnType,
): Promise<void> {
  const layout = findLayout(rows.slice(0, HEAD_ROWS), plan, label)
  const body = new TableBody(layout, collector, `${label} row`, typeBelow?.bind(undefined, layout.top))
  for (const [index, row] of rows.entries()) {
    const padding = Array<string>(Math.max(0, layout.names.length - row.length)).fill("")
    if (index >= layout.top) body.add([...row, ...padding], index + 1)
    if (index % ROWS_PER_BREATH === 0) await collector.breathe()
  }
  body.end()
}
