import type pg from "pg"
import { messageOf, StopgapError } from "../../core/errors.ts"
import type { DatasetPlan } from "../../core/plan/dataset.ts"
import { connect, postgresOver } from "../engines/postgres.ts"
import { columnsOf, connectionStringOf, readCatalog } from "../kinds/postgres.ts"
import type { Engine } from "../port.ts"
import { identifier, literal, tableOrQuery } from "../sql.ts"
import type { Database, ForeignKey, StagedColumn } from "./database.ts"
import type { OpenTarget } from "./port.ts"
import { TableTarget } from "./table.ts"

const LONGEST_WAIT_FOR_LOCK = "30s"

const TYPES: Database["types"] = {
  text: "text",
  integer: "bigint",
  whole: "numeric",
  decimal: "numeric",
  long: "numeric",
  float: "double precision",
  boolean: "boolean",
  date: "date",
  timestamp: "timestamp",
  timestamptz: "timestamptz",
  json: "text",
  bytes: "bytea",
}

/** By `pg_constraint.confdeltype`. */
const FATES: Readonly<Record<string, ForeignKey["fate"]>> = { c: "deleted", n: "changed", d: "changed" }

function valueFor({ type, declared }: StagedColumn, index: number): string {
  const cell = `(cells ->> ${index})`
  if (type === "bytes") return `decode(${cell}, 'hex')`
  if (type !== "list") return `${cell}::${declared}`
  return `(CASE WHEN ${cell} LIKE '[%' THEN ARRAY(SELECT json_array_elements_text(${cell}::json))
    WHEN ${cell} IS NOT NULL THEN ARRAY[${cell}] END)::${declared}`
}

/** A table is looked for as it is written, and then as SQL would fold it. */
async function findTable(
  engine: Engine,
  plan: DatasetPlan,
  signal: AbortSignal,
): Promise<Pick<Database, "table" | "columns">> {
  const written = tableOrQuery(plan, identifier)
  const columns = await engine.all(
    `SELECT attrelid::regclass, attname, format_type(atttypid, atttypmod) FROM pg_attribute
      WHERE attrelid = coalesce(to_regclass(${literal(written)}), to_regclass(${literal(written.toLowerCase())}))
        AND attnum > 0 AND NOT attisdropped AND attgenerated = '' ORDER BY attnum`,
    signal,
  )
  const table = columns[0]?.[0]
  if (!table) return { table: written }
  return { table, columns: columns.map(([, name, type]) => ({ name: String(name), declared: String(type) })) }
}

async function foreignKeysTo(engine: Engine, table: string, signal: AbortSignal): Promise<ForeignKey[]> {
  const nameOf = (relation: string, number: string): string =>
    `(SELECT attname FROM pg_attribute WHERE attrelid = ${relation} AND attnum = ${number})`
  const keys = await engine.all(
    `SELECT conrelid::regclass, conrelid = confrelid, confdeltype,
        (SELECT json_agg(json_build_array(${nameOf("conrelid", "own")}, ${nameOf("confrelid", "referred")}))
          FROM unnest(conkey, confkey) AS pairs (own, referred))
      FROM pg_constraint WHERE contype = 'f' AND conparentid = 0 AND confrelid = ${literal(table)}::regclass ORDER BY conname`,
    signal,
  )
  return keys.map(([child, isToItself, action, columns]) => ({
    table: String(child),
    isToItself: isToItself === "t",
    columns: JSON.parse(String(columns)),
    fate: FATES[String(action)] ?? "forbids",
  }))
}

async function databaseOn(
  client: pg.Client,
  plan: DatasetPlan,
  signal: AbortSignal,
  close: () => void,
): Promise<Database> {
  const run = (sql: string, ...values: string[]): Promise<number> =>
    client.query(sql, values).then(
      ({ rowCount }) => rowCount ?? 0,
      (error) => {
        const detail = error.detail ? ` (${error.detail.replace(/\.$/, "")})` : ""
        throw new StopgapError(`Cannot write ${plan.name}: ${messageOf(error)}${detail}.`, error.hint, {
          cause: error,
        })
      },
    )
  const engine = postgresOver({ take: async () => [client, () => {}], use: (_, work) => work(client), close })
  await run(`SET LOCAL lock_timeout = '${LONGEST_WAIT_FOR_LOCK}'; SET CONSTRAINTS ALL DEFERRED`)
  const { table, columns } = await findTable(engine, plan, signal)
  const catalog = await readCatalog(engine, signal)
  return {
    engine,
    table,
    columns,
    run,
    close,
    types: TYPES,
    overriding: "OVERRIDING SYSTEM VALUE",
    describe: async (from) => columnsOf(await engine.fieldsOf(from, signal), catalog),
    differs: (fresh, held) => `ROW(${fresh})::text <> ROW(${held})::text`,
    foreignKeys: () => foreignKeysTo(engine, table, signal),
    async lock() {
      // Readers go on. Unlike the weaker modes, this also keeps a new row elsewhere from referring to one that is leaving.
      if (columns) await run(`LOCK TABLE ${table} IN EXCLUSIVE MODE`)
    },
    async load(stage, staged, rows) {
      await run(
        `INSERT INTO ${stage} SELECT ${staged.map(valueFor)} FROM jsonb_array_elements($1) AS cells`,
        JSON.stringify(rows),
      )
    },
  }
}

export const openTarget: OpenTarget = async (plan, context) => {
  const { signal } = context
  const client = await connect(connectionStringOf(plan, context), signal, "READ WRITE")
  // Losing the connection ends the transaction, and with it the stage and the locks.
  const close = (): void => {
    signal.removeEventListener("abort", close)
    void client.end()
  }
  signal.addEventListener("abort", close)
  try {
    return new TableTarget(await databaseOn(client, plan, signal, close), plan, context)
  } catch (error) {
    close()
    throw error
  }
}
