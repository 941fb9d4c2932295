import type { Row } from "../../core/column.ts"
import type { Dependents } from "../../core/copy.ts"
import type { Column, Engine } from "../port.ts"
import type { Storage } from "./storage.ts"

/** What SQLite and PostgreSQL do differently when a table is copied into. One connection stands behind all of it. */
export interface Database {
  readonly engine: Engine
  /** Quoted. */
  readonly table: string
  /** Those that can be written; undefined when there is no such table yet. */
  readonly columns?: readonly Declared[]
  readonly types: Readonly<Record<Storage, string>>
  /** What lets an INSERT give a column the value that the database would otherwise choose. */
  readonly overriding: string
  describe(from: string): Promise<readonly Column[]>
  /** Resolves to the number of rows that it wrote. */
  run(sql: string): Promise<number>
  load(table: string, columns: readonly StagedColumn[], rows: readonly Row[]): Promise<void>
  /** Compares two lists of cells exactly, whatever their collation. */
  differs(fresh: string, held: string): string
  /** Keeps other writers out until COMMIT. */
  lock(): Promise<void>
  foreignKeys(): Promise<ForeignKey[]>
  close(): void
}

export interface Declared {
  readonly name: string
  /** Its type, as CREATE TABLE spells it. */
  readonly declared: string
}

export interface StagedColumn extends Column, Declared {
  /** Of the values that go into it. */
  readonly storage: Storage
}

/** One that refers to the target. */
export interface ForeignKey {
  /** Quoted. */
  readonly table: string
  readonly isToItself: boolean
  readonly columns: readonly (readonly [own: string, referred: string])[]
  readonly fate: Dependents["fate"]
}
