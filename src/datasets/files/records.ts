import type { Cell, ColumnType } from "../../core/column.ts"
import { noteType, type Slot } from "./collector.ts"
import { isList, isObject, type Json, type JsonObject, numberIn, stringifyExactly } from "./exact-json.ts"

/** Objects below this depth stay whole, as JSON. */
const MOST_DOTS = 8

/** Turns records into rows, with nested fields under dotted names, such as `user.login`. */
export class Flattener {
  constructor(
    private readonly slotOf: (name: string) => Slot,
    /** What a string is: text in JSON, which has other types, but anything in front matter. */
    private readonly stringType: ColumnType,
  ) {}

  row(record: JsonObject, cells: Cell[] = [], prefix = "", depth = 0): Cell[] {
    for (const key of Object.keys(record)) {
      const value = record[key] ?? null
      const name = prefix + key
      if (isObject(value) && depth < MOST_DOTS) this.row(value, cells, `${name}.`, depth + 1)
      else this.put(this.slotOf(name), value, cells)
      if (isList(value) && value.some(isObject)) this.putFieldsOfItems(value.filter(isObject), name, cells)
    }
    return cells
  }

  private put(slot: Slot, value: Json, cells: Cell[]): void {
    if (value === null) return
    const number = numberIn(value)
    noteType(slot, number === undefined ? this.typeOf(value) : "number")
    if (!slot.isWanted) return
    cells[slot.index] = number ?? (typeof value === "object" ? stringifyExactly(value) : String(value))
  }

  private typeOf(value: Json): ColumnType {
    if (typeof value === "object") return isList(value) ? "list" : "json"
    return typeof value === "boolean" ? "boolean" : this.stringType
  }

  /** `labels.name` lists the names in `labels`, for `where`. It only repeats them, and so is not compared. */
  private putFieldsOfItems(items: readonly JsonObject[], list: string, cells: Cell[]): void {
    const fields = new Map<string, Json[]>()
    for (const [key, value] of items.flatMap((item) => Object.entries(item))) {
      if (typeof value === "object") continue
      if (!fields.has(key)) fields.set(key, [])
      fields.get(key)?.push(value)
    }
    for (const [key, values] of fields) {
      const slot = this.slotOf(`${list}.${key}`)
      slot.isIncidental ??= slot.type === undefined
      this.put(slot, values, cells)
    }
  }
}
