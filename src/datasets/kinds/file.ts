import { existsSync, statSync } from "node:fs"
import { basename, dirname, resolve } from "node:path"
import { StopgapError } from "../../core/errors.ts"
import type { DatasetPlan } from "../../core/plan/dataset.ts"
import type { Format } from "../../core/plan/reading.ts"
import { type Duration, SECOND } from "../../core/time.ts"
import { resolvePath } from "../../host/paths.ts"
import { pause } from "../../host/pause.ts"
import { formatByName, readInputs, statedFormat } from "../files/formats.ts"
import { CutOff, causeOf, edgeOf, type Input } from "../files/input.ts"
import {
  exclusionOf,
  fingerprintOf,
  type ListedFile,
  type Listing,
  listedFile,
  locationOf,
  newestChange,
} from "../files/listing.ts"
import { filesWithContents, isColumnOfFile } from "../files/plain.ts"
import type { Context, Kind, OpenContext, Source } from "../port.ts"

const GLOB = /[*?[{]/
const LOG = /\.log\b/i
/** A file that is cut off, and changed this lately, may be in the middle of a write. */
const WRITING: Duration = SECOND
const RETRIES = 3

function lookAt(root: string, path: string, name: string): ListedFile {
  try {
    const stats = statSync(resolve(root, path))
    if (!stats.isFile()) throw new Error(stats.isDirectory() ? "it is a folder" : "it is not a regular file")
    edgeOf(resolve(root, path), 1)
    return listedFile(path, stats)
  } catch (error) {
    throw new StopgapError(
      `Cannot read ${name}: ${causeOf(error)}.`,
      "Check the path, and what should write it.",
    )
  }
}

/** A glob's files are named from its last folder that is no pattern. */
async function listFiles(plan: DatasetPlan, context: Context): Promise<Listing> {
  const written = locationOf(plan, context)
  const whole = resolvePath(context.dir, written)
  if (!GLOB.test(written) || existsSync(whole)) {
    const root = dirname(whole)
    return { root, files: [lookAt(root, basename(whole), String(plan.location))], unread: [] }
  }
  const split = written.lastIndexOf("/", written.search(GLOB)) + 1
  const root = resolvePath(context.dir, written.slice(0, split))
  const { glob } = await import("tinyglobby")
  const isExcluded = await exclusionOf(plan)
  const matches = await glob(written.slice(split), {
    cwd: root,
    expandDirectories: false,
    signal: context.signal,
  })
  // ~$orders.xlsx is the lock that Excel holds while a workbook is open.
  const paths = matches.filter((path) => !isExcluded(path) && !basename(path).startsWith("~$")).sort()
  if (paths.length === 0) {
    throw new StopgapError(
      `No file matches ${plan.location}.`,
      "Check the pattern, and what should write them.",
    )
  }
  return { root, files: paths.map((path) => lookAt(root, path, path)), unread: [] }
}

/** Undefined for a file such as export.txt that is asked for columns of its own: its contents will tell. */
function formatOf(path: string, plan: DatasetPlan): Format | undefined {
  const known = statedFormat(plan) ?? formatByName(path)
  if (known) return known
  const hasOptions = [plan.header, plan.delimiter, plan.sheet, plan.rowsAt].some(
    (option) => option !== undefined,
  )
  const asksForRecords = hasOptions || [...plan.key, plan.date].some((name) => name && !isColumnOfFile(name))
  return !asksForRecords ? "plain" : !hasOptions && LOG.test(path) ? "lines" : undefined
}

async function readListed(listing: Listing, plan: DatasetPlan, context: OpenContext): Promise<Source> {
  const inputs = listing.files.map(
    ({ path }): Input => ({ path: resolve(listing.root, path), label: path, format: formatOf(path, plan) }),
  )
  // A glob that takes in other files too, as backups/* does, asks about the files and not what is in them.
  if (inputs.some(({ format }) => format === "plain")) return filesWithContents(listing, context)
  const modifiedAt = newestChange(listing)
  const source = await readInputs(() => inputs, plan, context)
  const recover = async (error: unknown): Promise<Source | undefined> => {
    const careful = await source.recover?.(error)
    return careful && { ...careful, modifiedAt }
  }
  return { ...source, modifiedAt, recover }
}

async function open(plan: DatasetPlan, context: OpenContext, retries = RETRIES): Promise<Source> {
  const listing = await listFiles(plan, context)
  try {
    return await readListed(listing, plan, context)
  } catch (error) {
    const isBeingWritten = listing.files.some(({ touchedAt }) => Math.abs(Date.now() - touchedAt) < WRITING)
    if (!(error instanceof CutOff && isBeingWritten && retries > 0)) throw error
    await pause(WRITING / RETRIES, context.signal)
    return open(plan, context, retries - 1)
  }
}

export default {
  open,
  fingerprint: async (plan, context) => fingerprintOf(await listFiles(plan, context)),
} satisfies Kind
