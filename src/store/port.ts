import type { Instant } from "../core/time.ts"

export type Value = string | number | null

/**
 * Statements are written once, in the SQL that SQLite and PostgreSQL share, with `?` for each value.
 * Neither can keep NUL in text, so it is stored as U+FFFD.
 */
export interface Sql {
  all<Row>(statement: string, values?: readonly Value[]): Promise<Row[]>
  /** Resolves to the number of rows changed. */
  run(statement: string, values?: readonly Value[]): Promise<number>
}

export interface Transaction extends Sql {
  /**
   * Keeps other transactions that lock any of these names out until this one ends. The rows need not exist.
   * Transactions that lock all their names in one call never deadlock.
   */
  lock(scope: string, names: readonly string[]): Promise<void>
}

/** The time of a store that several machines share. */
export interface SharedTime {
  now(): Instant
  /** When the last outage that this process knows of ended. */
  reachableSince(): Instant
}

export interface Store extends Sql {
  readonly kind: "sqlite" | "postgres"
  /** A path, or a URL without its password. */
  readonly location: string
  readonly time?: SharedTime
  /**
   * On disk when it resolves. Use only `tx` inside, and do no slow work there.
   * After a deadlock or a cut connection, `work` is undone and called again.
   */
  transaction<Result>(work: (tx: Transaction) => Promise<Result>): Promise<Result>
  /** Reads the store as it was at one moment, and holds up no other process. */
  snapshot<Result>(work: (sql: Sql) => Promise<Result>): Promise<Result>
  close(): Promise<void>
}
