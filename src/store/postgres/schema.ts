import { StopgapError } from "../../core/errors.ts"
import type { SchemaDialect } from "../migrations.ts"
import type { Sql } from "../port.ts"
import type { Target } from "./url.ts"

const FORMAT_TABLE = "stopgap_format"

/** Undefined when there is no such schema. The catalog answers whatever the user's privileges. */
async function tablesIn(sql: Sql, schema: string): Promise<(string | null)[] | undefined> {
  const rows = await sql.all<{ name: string | null }>(
    `SELECT relname AS name FROM pg_namespace LEFT JOIN pg_class ON relnamespace = pg_namespace.oid AND relkind = 'r'
     WHERE nspname = ?`,
    [schema],
  )
  return rows.length > 0 ? rows.map(({ name }) => name) : undefined
}

async function refuseNarrowEncoding(sql: Sql, { location }: Target): Promise<void> {
  const [row] = await sql.all<{ server_encoding: string }>("SHOW server_encoding")
  if (row && !["UTF8", "SQL_ASCII"].includes(row.server_encoding))
    throw new StopgapError(
      `The database of ${location} is in ${row.server_encoding}, which cannot hold all that a job may print.`,
      "Name a database that was created with ENCODING 'UTF8'.",
    )
}

export function dialectOf(target: Target): SchemaDialect {
  const { schema, location } = target
  const format = `"${schema}".${FORMAT_TABLE}`
  return {
    sequence: "BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY",
    key: 'TEXT COLLATE "C"',
    async version(sql) {
      const tables = await tablesIn(sql, schema)
      if (!tables?.some(Boolean)) return 0
      if (!tables.includes(FORMAT_TABLE))
        throw new StopgapError(
          `The schema "${schema}" of ${location} holds another program's tables.`,
          "Give the store a schema of its own, by ending the URL with ?schema=NAME.",
        )
      const [row] = await sql.all<{ version: number }>(`SELECT version FROM ${format}`)
      return row?.version ?? 0
    },
    async setVersion(sql, version) {
      await refuseNarrowEncoding(sql, target)
      // IF NOT EXISTS would need the right to create schemas even where an administrator has made this one.
      if (!(await tablesIn(sql, schema))) await sql.run(`CREATE SCHEMA "${schema}"`)
      await sql.run(`CREATE TABLE IF NOT EXISTS ${format} (version INTEGER NOT NULL)`)
      await sql.run(`DELETE FROM ${format}`)
      await sql.run(`INSERT INTO ${format} VALUES (?)`, [version])
    },
  }
}
