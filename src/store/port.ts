export type Value = string | number | null

/** Statements are written once, in the SQL that SQLite and PostgreSQL share, with `?` for each value. */
export interface Sql {
  all<Row>(statement: string, values?: readonly Value[]): Promise<Row[]>
  /** Resolves to the number of rows changed. */
  run(statement: string, values?: readonly Value[]): Promise<number>
}

export interface Transaction extends Sql {
  /** Keeps other transactions that lock any of these names out until this one ends. The rows need not exist. */
  lock(scope: string, names: readonly string[]): Promise<void>
}

export interface Store extends Sql {
  readonly kind: "sqlite" | "postgres"
  /** A path, or a URL without its password. */
  readonly location: string
  /** On disk when it resolves. Use only `tx` inside, and do no slow work there. */
  transaction<Result>(work: (tx: Transaction) => Promise<Result>): Promise<Result>
  close(): Promise<void>
}
