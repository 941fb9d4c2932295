import { type Both, mapBoth, type Pairing } from "../../core/pairing.ts"
import type { Dataset } from "../dataset.ts"
import type { Column } from "../port.ts"
import { BUCKETS, type BucketDigest, KEYLESS_BUCKET, rowsIn } from "./buckets.ts"
import type { LaidColumn, Layout } from "./side.ts"

/** Two tables of one engine are hashed where they are. Any other two meet in DuckDB. */
export function layoutsOf(datasets: Both<Dataset>, { keys, values }: Pairing<Column>): Both<Layout> {
  const [source, copy] = datasets
  const hashesIn = (source.hashesIn === copy.hashesIn && source.hashesIn) || "duckdb"
  const areAtHome = datasets.every((dataset) => dataset.hashesIn === hashesIn)
  const isWholeRow = keys.length === 0
  const isKeptUnique = datasets.some(({ uniqueKeys }, side) =>
    uniqueKeys.some((names) => names.every((name) => keys.some((pair) => pair[side]?.name === name))),
  )
  return mapBoth(datasets, (_, side) => {
    const laid = (pair: Both<Column>): LaidColumn => ({
      name: pair[side].name,
      isHashedAsText: !areAtHome || pair[0].native !== pair[1].native,
    })
    const laidValue = (pair: Both<Column>): LaidColumn => ({
      ...laid(pair),
      isNumber: pair.every(({ type }) => type === "number"),
    })
    return {
      hashesIn,
      isWholeRow,
      keys: (isWholeRow ? values : keys).map(laid),
      values: isWholeRow ? [] : values.map(laidValue),
      findsRepeats: side === 0 && !isWholeRow && !isKeptUnique,
    }
  })
}

export interface Suspects {
  /** Undefined when nearly all differ, and picking them out would cost more than it saves. */
  readonly buckets?: readonly number[]
  /** How many rows of both sides that makes. */
  readonly rows: number
}

/** The buckets whose rows have to be looked at. */
export function suspectsAmong(digests: Both<readonly BucketDigest[]>): Suspects {
  const inCopy = new Map(digests[1].map((digest) => [digest[0], digest]))
  const cleared = new Set<number>()
  for (const [bucket, rows, digest, repeats] of digests[0]) {
    const other = inCopy.get(bucket)
    if (bucket !== KEYLESS_BUCKET && !repeats && other?.[1] === rows && other[2] === digest)
      cleared.add(bucket)
  }
  const all = digests.flat()
  const suspect = all.filter(([bucket]) => !cleared.has(bucket))
  const buckets = [...new Set(suspect.map(([bucket]) => bucket))]
  return buckets.length > BUCKETS * 0.9 ? { rows: rowsIn(all) } : { buckets, rows: rowsIn(suspect) }
}
