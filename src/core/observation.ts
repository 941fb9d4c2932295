import type { AgeFacts } from "./age.ts"
import type { MirrorResult } from "./mirror.ts"
import type { Reference } from "./plan/dataset.ts"
import type { Instant } from "./time.ts"
import { counted, listed } from "./words.ts"

export interface SchemaColumn {
  readonly name: string
  /** As its database or file declares it. Absent where there are no types. */
  readonly type?: string
}

/** What one look at a dataset by itself finds. */
export interface Look {
  readonly rows: number
  /** Absent for a database or a reply with no `date`, whose age is that of its last change. */
  readonly age?: AgeFacts
  /** Changes when the contents do. */
  readonly digest: string
  /** The contents last changed then, or earlier. */
  readonly changedBy?: Instant
  readonly columns: readonly SchemaColumn[]
  /** Its records each have their own fields. */
  readonly isSchemaless?: boolean
  readonly unread?: UnreadRecords
  readonly warnings?: readonly string[]
}

export interface UnreadRecords {
  readonly count: number
  /** The first few, each as "place (cause)". */
  readonly named: readonly string[]
}

export interface BrokenReference extends Reference {
  readonly count: number
  readonly examples: readonly string[]
}

/** Why a dataset could not be read. It holds no secret. */
export interface Problem {
  readonly cause: string
  readonly next?: string
}

/** A look at a dataset and at what it is held against. Parts that could not be found out are absent. */
export interface Observation {
  readonly at: Instant
  readonly look?: Look
  readonly problem?: Problem
  readonly mirror?: MirrorResult
  readonly brokenReferences?: readonly BrokenReference[]
  /** While this stays the same, another look would find the same. */
  readonly fingerprint?: string
}

/** "2 records could not be read: line 4 (…) and line 9 (…)". */
export function spellUnread({ count, named }: UnreadRecords): string {
  const more = count > named.length && named.length ? [counted(count - named.length, "more", "more")] : []
  return `${counted(count, "record")} could not be read${named.length ? `: ${listed([...named, ...more])}` : ""}`
}
