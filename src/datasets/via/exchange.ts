// What two Stopgaps say to each other: after the far side's greeting, one JSON message a line.
import type { Row } from "../../core/column.ts"
import { StopgapError } from "../../core/errors.ts"
import type { Problem } from "../../core/observation.ts"
import type { DatasetPlan } from "../../core/plan/dataset.ts"
import { shortened } from "../../core/words.ts"
import type { BucketDigest } from "../compare/buckets.ts"
import type { Layout } from "../compare/side.ts"
import type { Dataset } from "../dataset.ts"
import type { PageRequest } from "../page.ts"

/** All that is known of a dataset once it is open. */
export type Description = Pick<
  Dataset,
  "columns" | "uniqueKeys" | "hashesIn" | "modifiedAt" | "changedBy" | "warnings" | "isSchemaless" | "decimal"
>

/** What can be asked about a dataset, with one answer. */
export interface Questions extends Pick<Dataset, "unread" | "count" | "tally" | "shelves"> {
  describe(): Promise<Description>
  digests(layout: Layout): Promise<BucketDigest[]>
}

/** What can be asked for a part at a time. */
export interface Listings {
  rows(request: PageRequest): AsyncIterable<readonly Row[]>
  distinct(column: string): AsyncIterable<readonly Row[]>
  suspects(layout: Layout, buckets: readonly number[] | null): AsyncIterable<readonly Row[]>
}

export interface Part {
  readonly rows: readonly Row[]
  /** Its cells that hold a secret of the far side, and how to show them. A comparison or a copy needs them whole. */
  readonly masks: readonly (readonly [cell: string, shown: string])[]
  readonly isLast: boolean
}

export type Request = { readonly id: number } & (
  | {
      readonly kind: "ask"
      readonly plan: DatasetPlan
      readonly name: keyof Questions
      readonly args: readonly unknown[]
    }
  | {
      readonly kind: "list"
      readonly plan: DatasetPlan
      readonly name: keyof Listings
      readonly args: readonly unknown[]
    }
  /** About the earlier request with this id. */
  | { readonly kind: "more" | "cancel" }
)

export interface Reply {
  readonly id: number
  readonly value?: unknown
  readonly problem?: Problem
}

const LONGEST_LINE = 256 * 2 ** 20
const LONGEST_BANNER = 64 * 2 ** 10
const LONGEST_QUOTE = 200
const GREETING = /^stopgap far-side (\S+)\s*$/

/** It starts a line of its own, whatever a login script has printed. Every version must spell it so. */
export function greeting(version: string): string {
  return `\nstopgap far-side ${version}\n`
}

export function lineOf(message: Request | Reply): string {
  return `${JSON.stringify(message)}\n`
}

/** Splits at line feeds alone, which JSON never holds. A last line without one was cut off, and is dropped. */
export async function* linesIn(
  chunks: AsyncIterable<string>,
  longest: number = LONGEST_LINE,
): AsyncGenerator<string> {
  let begun = ""
  for await (const chunk of chunks) {
    const pieces = chunk.split("\n")
    for (const [index, piece] of pieces.entries()) {
      begun += piece
      if (begun.length > longest) throw new StopgapError("It sent a line that is over the limit of 256 MiB.")
      if (index === pieces.length - 1) break
      yield begun
      begun = ""
    }
  }
}

/** Reads past a login banner. `version` is absent if no greeting came, and `banner` then ends in what did. */
export async function hearGreeting(
  lines: AsyncIterator<string>,
): Promise<{ version?: string; banner: string }> {
  let banner = ""
  for (let line = await lines.next(); !line.done; line = await lines.next()) {
    const [, version] = GREETING.exec(line.value) ?? []
    if (version) return { version, banner }
    banner += `${line.value}\n`
    if (banner.length > LONGEST_BANNER) {
      throw new StopgapError(
        "It printed over 64 KiB, and no greeting from Stopgap.",
        "Check its login scripts.",
      )
    }
  }
  return { banner }
}

function messageIn<Message extends Request | Reply>(
  line: string,
  isOne: (message: Message) => boolean,
): Message {
  try {
    const message: Message = JSON.parse(line)
    if (Number.isInteger(message.id) && isOne(message)) return message
  } catch {
    // It is no message, as is said below.
  }
  throw new StopgapError(
    `Other output got into the exchange: "${shortened(line.trim(), LONGEST_QUOTE)}".`,
    "Check that nothing which its login starts goes on printing, and that no terminal is asked for (ssh -T).",
  )
}

export function replyIn(line: string): Reply {
  return messageIn<Reply>(line, (reply) => "value" in reply || typeof reply.problem?.cause === "string")
}

export function requestIn(line: string): Request {
  return messageIn<Request>(line, ({ kind }) => ["ask", "list", "more", "cancel"].includes(kind))
}
