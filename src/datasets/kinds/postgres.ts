import type pg from "pg"
import type { ColumnType } from "../../core/column.ts"
import { codeOf, StopgapError } from "../../core/errors.ts"
import type { DatasetPlan } from "../../core/plan/dataset.ts"
import { openPostgres, type Postgres } from "../engines/postgres.ts"
import type { Column, Context, Kind } from "../port.ts"
import { identifier, tableOrQuery } from "../sql.ts"

const UNDEFINED_TABLE = "42P01"

/** By `pg_type.typcategory`. */
const CATEGORIES: Readonly<Record<string, ColumnType>> = { A: "list", B: "boolean" }
const TYPES: readonly (readonly [RegExp, ColumnType])[] = [
  [/^(int[248]|float[48]|numeric|money)$/, "number"],
  [/^(date|timestamp|timestamptz)$/, "time"],
  [/^jsonb?$/, "json"],
  [/^bytea$/, "bytes"],
]

interface Catalog {
  /** By OID. */
  readonly types: ReadonlyMap<number, Pick<Column, "type" | "native">>
  /** The column numbers of each unique index, by its table's OID. */
  readonly uniqueKeys: ReadonlyMap<number, readonly number[][]>
}

/** Read once for all of a server's tables. A parent's index says nothing of the tables that inherit from it. */
export async function readCatalog(engine: Postgres, signal: AbortSignal): Promise<Catalog> {
  const typeRows = await engine.all("SELECT oid, typname, typcategory FROM pg_type", signal)
  const types = typeRows.map(([oid, name, category]) => {
    const native = String(name)
    const type =
      CATEGORIES[String(category)] ?? TYPES.find(([pattern]) => pattern.test(native))?.[1] ?? "text"
    return [Number(oid), { type, native }] as const
  })
  const indexes = await engine.all(
    `SELECT indrelid, indkey FROM pg_index JOIN pg_class ON oid = indrelid
      WHERE indisunique AND indisvalid AND indpred IS NULL AND (relkind = 'p' OR NOT relhassubclass)`,
    signal,
  )
  const uniqueKeys = new Map<number, number[][]>()
  for (const [table, columns] of indexes) {
    const known = uniqueKeys.get(Number(table)) ?? []
    uniqueKeys.set(Number(table), [...known, String(columns).split(" ").map(Number)])
  }
  return { types: new Map(types), uniqueKeys }
}

export function columnsOf(fields: readonly pg.FieldDef[], catalog: Catalog): Column[] {
  return fields.map(({ name, dataTypeID }) => ({
    name,
    sql: `source.${identifier(name)}`,
    ...(catalog.types.get(dataTypeID) ?? { type: "text", native: "text" }),
  }))
}

export function connectionStringOf(plan: DatasetPlan, context: Context): string {
  const url = context.secrets.expand(String(plan.location))
  if (!/^(postgres(ql)?:\/\/|socket:|\/)/.test(url)) {
    throw new StopgapError(
      "The connection string is not a URL.",
      "Write it as postgres://user:password@host/database.",
    )
  }
  return url
}

export default {
  async open(plan, context) {
    const { signal } = context
    const url = connectionStringOf(plan, context)
    const engine = await context.shared(
      `postgres ${url}`,
      async () => openPostgres(url),
      (it) => it.close(),
    )
    const described = async (from: string) => ({ from, fields: await engine.fieldsOf(from, signal) })

    // A table is looked for as it is written, and then as SQL would fold it.
    const written = tableOrQuery(plan, identifier)
    const { from, fields } = await described(written).catch((error) => {
      const canFold = plan.table && codeOf(error.cause) === UNDEFINED_TABLE && /[A-Z]/.test(written)
      if (!canFold) throw error
      return described(written.toLowerCase()).catch(() => Promise.reject(error))
    })
    const catalog = await context.shared(`postgres catalog ${url}`, () => readCatalog(engine, signal))
    const indexes = (plan.table && catalog.uniqueKeys.get(fields[0]?.tableID ?? 0)) || []
    return {
      engine,
      from,
      columns: columnsOf(fields, catalog),
      uniqueKeys: indexes.map((numbers) =>
        numbers.map((number) => fields.find(({ columnID }) => columnID === number)?.name ?? ""),
      ),
    }
  },
} satisfies Kind
