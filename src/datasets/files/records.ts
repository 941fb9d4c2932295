import type { Cell } from "../../core/column.ts"
import { noteType, type Slot } from "./collector.ts"
import { isList, isObject, type Json, type JsonObject, numberIn, stringifyExactly } from "./exact-json.ts"

/** Objects below this depth stay whole, as JSON. */
const MOST_DOTS = 8

/** Puts a record's fields into `cells`, with nested ones under dotted names, such as `user.login`. */
export function flatten(
  record: JsonObject,
  cells: Cell[],
  slotOf: (name: string) => Slot,
  prefix = "",
  depth = 0,
): Cell[] {
  for (const key of Object.keys(record)) {
    const value = record[key] ?? null
    const name = prefix + key
    if (isObject(value) && depth < MOST_DOTS) {
      flatten(value, cells, slotOf, `${name}.`, depth + 1)
      continue
    }
    put(slotOf(name), value, cells)
    if (isList(value) && value.some(isObject)) putFieldsOfItems(value.filter(isObject), name, cells, slotOf)
  }
  return cells
}

function put(slot: Slot, value: Json, cells: Cell[]): void {
  if (value === null) return
  const number = numberIn(value)
  if (typeof value === "object") noteType(slot, isList(value) ? "list" : "json")
  else noteType(slot, number !== undefined ? "number" : typeof value === "boolean" ? "boolean" : "untyped")
  cells[slot.index] = number ?? (typeof value === "object" ? stringifyExactly(value) : String(value))
}

/** `labels.name` lists the names in `labels`, for `where`. It repeats what `labels` holds, and so is not compared. */
function putFieldsOfItems(
  items: readonly JsonObject[],
  list: string,
  cells: Cell[],
  slotOf: (name: string) => Slot,
): void {
  const fields = new Map<string, Json[]>()
  for (const [key, value] of items.flatMap((item) => Object.entries(item))) {
    if (typeof value === "object") continue
    if (!fields.has(key)) fields.set(key, [])
    fields.get(key)?.push(value)
  }
  for (const [key, values] of fields) {
    const slot = slotOf(`${list}.${key}`)
    slot.isIncidental ??= slot.type === undefined
    put(slot, values, cells)
  }
}
