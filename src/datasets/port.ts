import type { NamedColumn, Row } from "../core/column.ts"
import type { DatasetPlan } from "../core/plan/dataset.ts"
import type { Redact } from "../core/redaction.ts"
import type { Instant } from "../core/time.ts"
import type { Secrets } from "../host/secrets.ts"
import type { DuckDb } from "./engines/duckdb.ts"

/**
 * A kind of dataset: the default export of one file in kinds/, with one line in kinds.ts.
 * It only finds the rows. Filtering, counting, dating and comparing are written once, over what it returns.
 */
export interface Kind {
  /** Throws a `StopgapError` for what is not data. That becomes the dataset's `unreadable`. */
  open(plan: DatasetPlan, context: OpenContext): Promise<Source>
  /**
   * Text that changes whenever the rows may have, found without reading them; undefined when that cannot be told.
   * While it stays the same, the dataset is not opened again.
   */
  fingerprint?(plan: DatasetPlan, context: Context): Promise<string | undefined>
}

export interface Context {
  /** Paths and commands resolve from here. */
  readonly dir: string
  readonly secrets: Secrets
  /** For whatever is kept or served of the data. Give it whole cells, before they are joined or shortened. */
  readonly redact: Redact
  /** Teaches `redact` how to show a cell that holds a secret of another machine. */
  mask(cell: string, shown: string): void
  /** Aborted when the read times out or is called off. */
  readonly signal: AbortSignal
  duckdb(): Promise<DuckDb>
  /** A fresh path in a private folder that is removed when the session ends. */
  scratchPath(name: string): string
  /** Makes a thing, such as a connection, once per session and `key`. */
  shared<Thing>(key: string, make: () => Promise<Thing>, close?: (thing: Thing) => unknown): Promise<Thing>
}

export interface OpenContext extends Context {
  /** False for a column that nobody will look at. A kind still lists it, but may leave its values null. */
  wants(column: string): boolean
}

export type Source = (Relation | HeldRows) & Provenance

/** Rows that an engine can query where they are. */
export interface Relation {
  readonly engine: Engine
  /** What follows FROM, without an alias: a table, a table function or a query in brackets. It may be scanned often. */
  readonly from: string
  readonly columns: readonly Column[]
  /** Sets of columns that the database itself keeps unique. */
  readonly uniqueKeys?: readonly (readonly string[])[]
  readonly lines?: Lines
}

/** The text file that a relation reads in order. Each row takes a line, or more. */
export interface Lines {
  readonly path: string
  /** How many lines stand above the first row. */
  readonly top: number
  /** The relation's `from`, for another file that starts with the same lines. */
  from(path: string): string
}

/**
 * Rows that were read in JavaScript. The wanted columns are loaded into DuckDB, in one pass.
 * Numbers are plain decimals, booleans `true` or `false`, times ISO 8601, and lists and objects JSON.
 */
export interface HeldRows {
  readonly columns: readonly NamedColumn[]
  /** In batches of any size, each row in the order of `columns`. A short row ends in nulls. */
  readonly batches: Iterable<readonly Row[]> | AsyncIterable<readonly Row[]>
}

export interface Provenance {
  /** When its file, or the newest of its files, last changed. */
  readonly modifiedAt?: Instant
  /** For a table in a file that holds others too: the rows last changed then, or earlier. */
  readonly changedBy?: Instant
  /** The decimal mark that its columns show, for one that does not. */
  readonly decimal?: "." | ","
  /** Records that could not be read, and so are not among the rows. Asked only after the rows have been scanned. */
  unread?(): Unread | Promise<Unread>
  /** Sentences about records that were read, but with a doubt. */
  readonly warnings?: readonly string[]
  /** The columns are whatever its records happen to have, as in notes and JSON, so `where` may name one that none has. */
  readonly isSchemaless?: boolean
  /**
   * For a source that was opened in a hurry. When a query over it fails, it may answer with a more careful
   * reading, and the work starts again, once. Undefined when the error is not its own.
   */
  recover?(error: unknown): Promise<Source | undefined>
}

export interface Unread {
  readonly count: number
  /** The first few; or all, where each has a `key`. */
  readonly records: readonly UnreadRecord[]
}

export interface UnreadRecord {
  /** "line 12", or a note's path. */
  readonly place: string
  /** A lower-case clause. */
  readonly cause: string
  /** The columns that are known all the same, such as a note's `path`, so that its copy is not taken for an extra row. */
  readonly key?: Readonly<Record<string, string>>
}

export interface Column extends NamedColumn {
  /** The expression that reads it from its relation: usually its quoted name. */
  readonly sql: string
  /** The engine's own name for the type of `sql`. */
  readonly native: string
}

/** Somewhere to run SQL. */
export interface Engine {
  readonly dialect: Dialect
  all(sql: string, signal: AbortSignal): Promise<Row[]>
  /** In batches, with memory that does not grow with the result. */
  stream(sql: string, signal: AbortSignal): AsyncIterable<readonly Row[]>
}

/** The SQL that engines spell differently. Arguments and results are SQL, unless named otherwise. */
export interface Dialect {
  readonly name: "duckdb" | "sqlite" | "postgres" | "mysql"
  identifier(name: string): string
  literal(value: string): string
  /** The value as text, spelled as `HeldRows` spells it, and compared byte for byte. */
  text(column: Column): string
  /** The result of `text`, in lower case. */
  lower(text: string): string
  withoutLeadingDigits(text: string): string
  /** Whether a `list` column holds this literal. Only for engines that have such columns. */
  holds?(column: Column, literal: string): string
  /** Absent where the engine has no hash function. */
  readonly hashing?: Hashing
}

/** Hashes mean something only within one dialect, between columns of the same native types. */
export interface Hashing {
  /** A whole number, which differs where the values do. It spares the cost of `text` where their types allow. */
  hash(columns: readonly Column[]): string
  /** An aggregate over hashes that does not depend on their order. A sum, because XOR would cancel duplicates. */
  sum(hash: string): string
  /** The first three hex digits of the MD5 of the texts, joined by `|`. Unlike the rest, it is the same in every engine. */
  shelf(texts: readonly string[]): string
}
