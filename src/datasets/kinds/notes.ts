import { closeSync, openSync, readSync } from "node:fs"
import { setImmediate as nextTurn } from "node:timers/promises"
import type { Cell } from "../../core/column.ts"
import { codeOf } from "../../core/errors.ts"
import type { DatasetPlan } from "../../core/plan/dataset.ts"
import { isoTime } from "../../core/time.ts"
import { Collector, ROWS_PER_BREATH, type Slot } from "../files/collector.ts"
import { type Note, parseNote } from "../files/front-matter.ts"
import { causeOf, decoderFor } from "../files/input.ts"
import { fingerprintOf, type ListedFile, listFolder, newestChange } from "../files/listing.ts"
import { Flattener } from "../files/records.ts"
import type { Kind, OpenContext, Source } from "../port.ts"

const MARKDOWN = /\.(md|markdown)$/i
const LARGEST_NOTE = 64 * 2 ** 20

/** One buffer serves every note: with many small files, that and blocking reads are twice as fast as readFile. */
function noteReader(root: string, encoding: string | undefined): (file: ListedFile) => Note {
  const decoder = decoderFor(encoding)
  let buffer = Buffer.allocUnsafe(0)
  const readBytes = ({ path, size }: ListedFile): Buffer => {
    if (buffer.length <= size) buffer = Buffer.allocUnsafe(2 * size + 2 ** 16)
    const descriptor = openSync(`${root}/${path}`, "r")
    try {
      return buffer.subarray(0, readSync(descriptor, buffer, 0, buffer.length, 0))
    } finally {
      closeSync(descriptor)
    }
  }
  // Node decodes windows-1252 as Latin-1 unless it is streaming.
  const decode = (bytes: Buffer): string =>
    encoding ? decoder.decode(bytes, { stream: true }) + decoder.decode() : decoder.decode(bytes)

  return (file) => {
    if (file.size > LARGEST_NOTE) return { problem: "it is over 64 MiB" }
    try {
      return parseNote(decode(readBytes(file)))
    } catch (error) {
      const isMisencoded = codeOf(error) === "ERR_ENCODING_INVALID_ENCODED_DATA"
      return {
        problem: isMisencoded ? `it is not ${encoding ?? "UTF-8"} text (see encoding)` : causeOf(error),
      }
    }
  }
}

/** Properties ignore letter case, as in Obsidian. They may replace `title` and `modified`, but not `path` or `body`. */
function propertySlots(collector: Collector): (name: string) => Slot {
  const slots = new Map<string, Slot>()
  return (name) => {
    const slot = slots.get(name) ?? collector.slotInAnyCase(name.replace(/^(path|body)$/i, "properties.$1"))
    slots.set(name, slot)
    return slot
  }
}

async function open(plan: DatasetPlan, context: OpenContext): Promise<Source> {
  const listing = await listFolder(plan, context, MARKDOWN)
  const collector = new Collector(context)
  for (const name of ["path", "title", "body"]) collector.slotInAnyCase(name).type = "text"
  collector.slotInAnyCase("modified").isIncidental = true
  const [wantsBody, wantsModified] = [context.wants("body"), context.wants("modified")]
  const read = noteReader(listing.root, plan.encoding)
  const flattener = new Flattener(propertySlots(collector), "untyped")

  for (const record of listing.unread) collector.skip(record)
  for (const [index, file] of listing.files.entries()) {
    if (index % ROWS_PER_BREATH === 0) await collector.breathe().then(() => nextTurn())
    const { path } = file
    const note = read(file)
    if ("problem" in note) {
      collector.skip({ place: path, cause: note.problem, key: { path } })
      continue
    }
    if (note.doubt) collector.warn(`In ${path}, ${note.doubt}; it was read as text.`)
    const title = path.slice(path.lastIndexOf("/") + 1, path.lastIndexOf("."))
    const cells: Cell[] = [
      path,
      title,
      wantsBody ? note.body : null,
      wantsModified ? isoTime(file.modifiedAt) : null,
    ]
    collector.add(flattener.row(note.properties, cells))
  }
  collector.slotInAnyCase("title").type = "text"
  return { ...(await collector.finish()), modifiedAt: newestChange(listing), isSchemaless: true }
}

export default {
  open,
  fingerprint: async (plan, context) => fingerprintOf(await listFolder(plan, context, MARKDOWN)),
} satisfies Kind
