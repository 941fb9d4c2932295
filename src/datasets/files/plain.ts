import { createHash } from "node:crypto"
import { createReadStream } from "node:fs"
import { resolve } from "node:path"
import type { NamedColumn } from "../../core/column.ts"
import { findColumn, type Row } from "../../core/column.ts"
import { isoTime } from "../../core/time.ts"
import type { OpenContext, Source } from "../port.ts"
import { type Listing, newestChange } from "./listing.ts"

/** Past this, for all files together, a new modification time stands for new contents. */
const MOST_HASHED_BYTES = 256 * 2 ** 20

const COLUMNS: readonly NamedColumn[] = [
  { name: "path", type: "text" },
  { name: "size", type: "number" },
  { name: "modified", type: "time" },
]
const CHECKSUM: NamedColumn = { name: "sha256", type: "text" }

export function isColumnOfFile(name: string): boolean {
  return findColumn([...COLUMNS, CHECKSUM], name) !== undefined
}

function rowsOf({ files }: Listing): Row[] {
  return files.map(({ path, size, modifiedAt }) => [path, String(size), isoTime(modifiedAt)])
}

/** A row for each file. */
export function filesAsRows(listing: Listing): Source {
  return {
    columns: COLUMNS,
    batches: [rowsOf(listing)],
    modifiedAt: newestChange(listing),
    unread: () => ({ count: listing.unread.length, records: listing.unread }),
  }
}

async function checksumOf(path: string, signal: AbortSignal): Promise<string> {
  const hash = createHash("sha256")
  for await (const bytes of createReadStream(path, { signal })) hash.update(bytes)
  return hash.digest("hex")
}

/** The same, with a checksum, so that a file that was only written again has not changed. */
export async function filesWithContents(listing: Listing, { signal, wants }: OpenContext): Promise<Source> {
  const isHashed = listing.files.reduce((total, { size }) => total + size, 0) <= MOST_HASHED_BYTES
  const rows: Row[] = []
  for (const row of rowsOf(listing)) {
    const path = resolve(listing.root, row[0] ?? "")
    rows.push([...row, isHashed && wants(CHECKSUM.name) ? await checksumOf(path, signal) : null])
  }
  const columns = COLUMNS.map((column) => ({
    ...column,
    isIncidental: isHashed && column.name === "modified",
  }))
  return {
    columns: [...columns, CHECKSUM],
    batches: [rows],
    modifiedAt: newestChange(listing),
  }
}
