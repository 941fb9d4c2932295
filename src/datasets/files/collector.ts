import type { Cell, ColumnType, Row } from "../../core/column.ts"
import { StopgapError } from "../../core/errors.ts"
import { figure } from "../../core/words.ts"
import type { Column, OpenContext, Relation, Source, UnreadRecord } from "../port.ts"

/** A column that is being gathered. Its type is unknown until a value has shown it. */
export interface Slot {
  readonly name: string
  readonly index: number
  /** False when nobody will look at its values. */
  readonly isWanted: boolean
  type?: ColumnType
  isIncidental?: boolean
}

/** Rows in DuckDB, with the slot of each of their columns. */
interface Part {
  readonly relation: Relation
  readonly slots: readonly Slot[]
}

export const ROWS_PER_BREATH = 2048
const MOST_COLUMNS = 5000
const MOST_HELD_BYTES = 48 * 2 ** 20
const BYTES_PER_CELL = 24
const MOST_NAMED = 20

/**
 * Gathers the rows of any number of files under one set of columns, which may grow as they are read.
 * Memory stays flat: rows move on to DuckDB when there are many.
 */
export class Collector {
  private readonly slots: Slot[] = []
  private readonly byName = new Map<string, Slot>()
  private readonly byFoldedName = new Map<string, Slot>()
  private readonly parts: Part[] = []
  private held: Row[] = []
  private heldBytes = 0
  private readonly unread = { count: 0, records: [] as UnreadRecord[] }
  private readonly warnings: string[] = []

  constructor(readonly context: OpenContext) {}

  slot(name: string): Slot {
    const known = this.byName.get(name)
    if (known) return known
    if (this.slots.length === MOST_COLUMNS) {
      throw new StopgapError(
        `There are over ${figure(MOST_COLUMNS)} columns.`,
        "If the rows lie deeper in a JSON document, set rows_at (--rows-at).",
      )
    }
    const slot = { name, index: this.slots.length, isWanted: this.context.wants(name) }
    this.slots.push(slot)
    this.byName.set(name, slot)
    return slot
  }

  /** For names that people type, where `Amount` in one file is `amount` in the next. */
  slotInAnyCase(name: string): Slot {
    const folded = name.toLowerCase()
    const slot = this.byFoldedName.get(folded) ?? this.slot(name)
    this.byFoldedName.set(folded, slot)
    return slot
  }

  /** Its cells are at their slots' indexes; the others may be left out. */
  add(cells: Cell[]): void {
    for (let index = 0; index < cells.length; index++) {
      cells[index] ??= null
      this.heldBytes += BYTES_PER_CELL + (cells[index]?.length ?? 0)
    }
    this.held.push(cells)
  }

  /** Rows that DuckDB reads by itself, with a slot for each of their columns. */
  async addRelation(relation: Relation, slots: readonly Slot[]): Promise<void> {
    await this.spill()
    relation.columns.forEach(({ type }, index) => {
      noteType(slots[index], type)
    })
    this.parts.push({ relation, slots })
  }

  skip(record: UnreadRecord): void {
    this.unread.count++
    if (record.key || this.unread.records.length < MOST_NAMED) this.unread.records.push(record)
  }

  warn(sentence: string): void {
    if (this.warnings.length < MOST_NAMED) this.warnings.push(sentence)
  }

  /** Call this between batches of rows. */
  async breathe(): Promise<void> {
    this.context.signal.throwIfAborted()
    if (this.heldBytes > MOST_HELD_BYTES) await this.spill()
  }

  async finish(): Promise<Source> {
    const provenance = { unread: () => this.unread, warnings: this.warnings }
    const columns = this.slots.map(({ name, type = "untyped", isIncidental }) => ({
      name,
      type,
      isIncidental,
    }))
    const [first] = this.parts
    if (!first) return { ...provenance, columns, batches: [this.held] }
    await this.spill()
    const isAlone = this.parts.length === 1 && first.slots.length === columns.length
    const { from, readers } = isAlone
      ? { from: first.relation.from, readers: first.relation.columns }
      : this.union()
    return {
      ...provenance,
      engine: first.relation.engine,
      from,
      lines: isAlone ? first.relation.lines : undefined,
      columns: readers.map((reader, index) => ({ ...reader, ...columns[index] })),
    }
  }

  private union(): { from: string; readers: Column[] } {
    const selects = this.parts.map(({ relation, slots }) => {
      const own = new Map(relation.columns.map((column, index) => [slots[index], column]))
      const cells = this.slots.map((slot) => {
        const column = own.get(slot)
        return `${column ? relation.engine.dialect.text(column) : "NULL::VARCHAR"} AS u${slot.index}`
      })
      return `SELECT ${cells.join(", ")} FROM ${relation.from}`
    })
    return {
      from: `(${selects.join(" UNION ALL ")})`,
      readers: this.slots.map(({ name, index }) => ({
        name,
        type: "text",
        sql: `u${index}`,
        native: "VARCHAR",
      })),
    }
  }

  private async spill(): Promise<void> {
    if (this.held.length === 0) return
    const { signal, wants } = this.context
    const slots = [...this.slots]
    const columns = slots.map(({ name }) => ({ name, type: "text" as const }))
    const duckdb = await this.context.duckdb()
    this.parts.push({ relation: await duckdb.load({ columns, batches: [this.held] }, signal, wants), slots })
    this.held = []
    this.heldBytes = 0
  }
}

/** A column with one list in it is a list; any other mixture has no type. */
export function noteType(slot: Slot | undefined, type: ColumnType): void {
  if (!slot || slot.type === type || slot.type === "list") return
  slot.type = slot.type === undefined || type === "list" ? type : "untyped"
}
