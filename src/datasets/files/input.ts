import { closeSync, createReadStream, fstatSync, openSync, readSync } from "node:fs"
import { open } from "node:fs/promises"
import { codeOf, messageOf, StopgapError } from "../../core/errors.ts"
import type { Format } from "../../core/plan/reading.ts"
import type { Context } from "../port.ts"
import { literal } from "../sql.ts"

/** Bytes on this machine's disk: a user's file, or a scratch copy of a reply or of a command's output. */
export interface Input {
  readonly path: string
  /** What messages call it: "receipts.csv", "the reply of nas:8080". */
  readonly label: string
  /** What its name or media type says that it is. */
  readonly format?: Format
}

/** The input ends in the middle of a record. Its writer may just not have finished. */
export class CutOff extends StopgapError {
  constructor({ label }: Input, where: string) {
    super(
      `${label} is cut off ${where}.`,
      "Check that what writes it ran to its end, and that the disk is not full.",
    )
  }
}

const GIB = 2 ** 30
const LARGEST_COPY = 16 * GIB
const CHUNK = 256 * 1024
const LONGEST_LINE = 64 * 2 ** 20
const LINE_END = /\r\n|\n|\r/

const CAUSES: Readonly<Record<string, string>> = {
  ENOENT: "it does not exist",
  EACCES: "permission is denied",
  ENOTDIR: "it is not a folder",
  ELOOP: "its link leads in a circle",
}

/** Why the system could not open a path, as a clause. */
export function causeOf(error: unknown): string {
  return CAUSES[codeOf(error) ?? ""] ?? messageOf(error)
}

/** Up to `length` bytes from the start of a file, or with a negative length from its end. */
export function edgeOf(path: string, length: number): Buffer {
  const descriptor = openSync(path, "r")
  try {
    const { size } = fstatSync(descriptor)
    const bytes = Buffer.allocUnsafe(Math.min(Math.abs(length), size))
    const start = length < 0 ? size - bytes.length : 0
    return bytes.subarray(0, readSync(descriptor, bytes, 0, bytes.length, start))
  } finally {
    closeSync(descriptor)
  }
}

/** Saves a stream in the session's scratch folder, so that it can be read as any file is. */
export async function spool(
  chunks: AsyncIterable<Uint8Array | string>,
  label: string,
  context: Context,
): Promise<string> {
  const path = context.scratchPath("input")
  const file = await open(path, "w")
  let size = 0
  try {
    for await (const chunk of chunks) {
      context.signal.throwIfAborted()
      size += chunk.length
      if (size > LARGEST_COPY) {
        throw new StopgapError(
          `${label} is over ${LARGEST_COPY / GIB} GiB.`,
          "Save it as a plain file first.",
        )
      }
      await file.writeFile(chunk)
    }
  } finally {
    await file.close()
  }
  return path
}

/** The input itself or, if it is gzip, what is inside. */
export async function unpacked(input: Input, context: Context): Promise<Input> {
  if (edgeOf(input.path, 2).toString("hex") !== "1f8b") return input
  const { createGunzip } = await import("node:zlib")
  const { pipeline } = await import("node:stream")
  const contents = pipeline(createReadStream(input.path), createGunzip({ chunkSize: CHUNK }), () => {})
  try {
    return { ...input, path: await spool(contents, input.label, context) }
  } catch (error) {
    if (codeOf(error) === "Z_BUF_ERROR") throw new CutOff(input, "before the end of its gzip stream")
    if (!codeOf(error)?.startsWith("Z_")) throw error
    throw new StopgapError(`${input.label} is damaged gzip: ${messageOf(error)}.`, "Make it again.")
  }
}

export function decoderFor(encoding = "utf-8"): TextDecoder {
  try {
    return new TextDecoder(encoding, { fatal: true })
  } catch {
    throw new StopgapError(
      `There is no encoding named "${encoding}".`,
      "Use a name such as utf-8, windows-1252, utf-16le or shift_jis.",
    )
  }
}

export function notText({ label }: Input, encoding = "UTF-8"): StopgapError {
  return new StopgapError(
    `${label} is not ${encoding} text.`,
    "Set encoding (--encoding), for example to windows-1252 or utf-16le.",
  )
}

/** The input's text in pieces, without its byte-order mark. */
export async function* textOf(input: Input, encoding?: string): AsyncGenerator<string> {
  const decoder = decoderFor(encoding)
  const decode = (trouble: () => Error, bytes?: Buffer): string => {
    try {
      return decoder.decode(bytes, { stream: bytes !== undefined })
    } catch {
      throw trouble()
    }
  }
  // With thousands of small files, a stream for each would take most of the time.
  const head = edgeOf(input.path, CHUNK)
  const chunks = head.length < CHUNK ? [head] : createReadStream(input.path, { highWaterMark: CHUNK })
  for await (const bytes of chunks) yield decode(() => notText(input, encoding), bytes)
  yield decode(() => new CutOff(input, "inside its last character"))
}

/** The input's lines in batches. The last one is what follows the last line end, and so is usually empty. */
export async function* linesOf(input: Input): AsyncGenerator<string[]> {
  let rest = ""
  let endedInReturn = false
  for await (const text of textOf(input)) {
    const lines = (endedInReturn ? text.replace(/^\n/, "") : text).split(LINE_END)
    endedInReturn = text.endsWith("\r")
    lines[0] = rest + lines[0]
    rest = lines.pop() ?? ""
    if (rest.length > LONGEST_LINE) {
      throw new StopgapError(`${input.label} has a line of over 64 MiB.`, "Check its format.")
    }
    yield lines
  }
  yield [rest]
}

/** As a SQL literal. DuckDB takes every path for a glob. */
export function pathForDuckDb(path: string): string {
  return literal(path.replace(/[*?[]/g, "[$&]"))
}
