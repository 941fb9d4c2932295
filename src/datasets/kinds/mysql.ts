import mysql, { type FieldPacket } from "mysql2"
import type { ColumnType } from "../../core/column.ts"
import { StopgapError } from "../../core/errors.ts"
import { openMysql } from "../engines/mysql.ts"
import type { Kind } from "../port.ts"
import { tableOrQuery } from "../sql.ts"

const BINARY_CHARSET = 63

const TYPE_NAMES = mysql.Types as unknown as Readonly<Record<number, string>>

function nativeOf({ columnType = -1 }: FieldPacket): string {
  return TYPE_NAMES[columnType]?.toLowerCase() ?? "string"
}

function typeOf(field: FieldPacket): ColumnType {
  const native = nativeOf(field)
  // BOOLEAN is another name for TINYINT(1).
  if (/^(tiny|bit)$/.test(native) && field.columnLength === 1) return "boolean"
  if (/^(tiny|short|long|longlong|int24|bit|year|float|double|(new)?decimal)$/.test(native)) return "number"
  if (/^(date|datetime|timestamp)$/.test(native)) return "time"
  if (native === "json" || field.extendedFormat === "json") return "json"
  return field.characterSet === BINARY_CHARSET && /blob|string|geometry/.test(native) ? "bytes" : "text"
}

export default {
  async open(plan, context) {
    const url = context.secrets.expand(String(plan.location))
    if (!/^(mysql|mariadb):\/\//.test(url)) {
      throw new StopgapError(
        "The connection string is not a URL.",
        "Write it as mysql://user:password@host/database.",
      )
    }
    const engine = await context.shared(
      `mysql ${url}`,
      async () => openMysql(url),
      (it) => it.close(),
    )
    const { identifier } = engine.dialect
    const from = tableOrQuery(plan, identifier)
    const fields = await engine.fieldsOf(from, context.signal)
    const columns = fields.map((field) => ({
      name: field.name,
      type: typeOf(field),
      sql: `source.${identifier(field.name)}`,
      native: nativeOf(field),
    }))
    return { engine, from, columns }
  },
} satisfies Kind
