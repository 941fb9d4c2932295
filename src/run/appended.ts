import {
  closeSync,
  createReadStream,
  existsSync,
  fstatSync,
  openSync,
  readSync,
  type Stats,
  statSync,
} from "node:fs"

/** Enough of what stood at the end of a log to notice that it was rewritten rather than added to. */
const FINGERPRINT_BYTES = 512

interface Mark {
  readonly size: number
  readonly modified: number
  readonly fingerprint: Buffer
}

/** By inode, so that a log which is rotated during the run is still known. */
const fileId = ({ dev, ino }: Stats): string => `${dev}:${ino}`

function fingerprintAt(path: string, end: number): Buffer {
  const bytes = Buffer.alloc(Math.min(end, FINGERPRINT_BYTES))
  const descriptor = openSync(path, "r")
  try {
    return bytes.subarray(0, readSync(descriptor, bytes, 0, bytes.length, end - bytes.length))
  } finally {
    closeSync(descriptor)
  }
}

/** Oldest first. Our own stdout and stderr are left out: what goes there has been read once already. */
async function logsAt(pattern: string, passesThrough: boolean): Promise<{ path: string; stats: Stats }[]> {
  const paths = existsSync(pattern)
    ? [pattern]
    : await (await import("tinyglobby")).glob(pattern, { absolute: true, dot: true })
  const ownOutput = passesThrough ? [fileId(fstatSync(1)), fileId(fstatSync(2))] : []
  return paths
    .map((path) => ({ path, stats: statSync(path) }))
    .filter(({ stats }) => stats.isFile() && !ownOutput.includes(fileId(stats)))
    .sort((a, b) => a.stats.mtimeMs - b.stats.mtimeMs)
}

function firstNewByte(path: string, stats: Stats, mark: Mark | undefined): number {
  if (mark && stats.size === mark.size) return stats.mtimeMs === mark.modified ? mark.size : 0
  return mark && fingerprintAt(path, mark.size).equals(mark.fingerprint) ? mark.size : 0
}

/** Notes where the logs end now. The function that it returns yields, file by file, what has been written since. */
export async function markLogs(
  pattern: string,
  passesThrough: boolean,
): Promise<() => AsyncIterable<AsyncIterable<Buffer>>> {
  const marks = new Map<string, Mark>()
  for (const { path, stats } of await logsAt(pattern, passesThrough)) {
    marks.set(fileId(stats), {
      size: stats.size,
      modified: stats.mtimeMs,
      fingerprint: fingerprintAt(path, stats.size),
    })
  }
  return async function* () {
    for (const { path, stats } of await logsAt(pattern, passesThrough)) {
      const start = firstNewByte(path, stats, marks.get(fileId(stats)))
      if (start < stats.size) yield createReadStream(path, { start, end: stats.size - 1 })
    }
  }
}
