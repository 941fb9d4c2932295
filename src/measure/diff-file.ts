import { closeSync, openSync, rmSync, writeFileSync } from "node:fs"
import { extname } from "node:path"
import { csvLine } from "../core/csv.ts"
import { codeOf, messageOf, StopgapError } from "../core/errors.ts"
import { publish, stagingPath } from "../host/files.ts"
import type { Sample } from "./diff.ts"

interface Spelling {
  readonly head: string
  entry(sample: Sample, isFirst: boolean): string
  readonly tail: string
}

const JSON_LINES: Spelling = { head: "", entry: (sample) => `${JSON.stringify(sample)}\n`, tail: "" }

const SPELLINGS: Readonly<Record<string, Spelling>> = {
  ".csv": {
    head: csvLine(["kind", "key", "rows_in_a", "rows_in_b", "column", "a", "b"]),
    entry: ({ kind, key, inA, inB, changes }) =>
      (changes.length ? changes : [{ column: null, a: null, b: null }])
        .map(({ column, a, b }) => csvLine([kind, key, String(inA), String(inB), column, a, b]))
        .join(""),
    tail: "",
  },
  ".json": {
    head: "[",
    entry: (sample, isFirst) => `${isFirst ? "" : ","}\n${JSON.stringify(sample)}`,
    tail: "\n]\n",
  },
  ".jsonl": JSON_LINES,
  ".ndjson": JSON_LINES,
}

function create(staged: string, path: string): number {
  try {
    return openSync(staged, "w")
  } catch (error) {
    const cause = codeOf(error) === "ENOENT" ? "its folder does not exist" : messageOf(error)
    throw new StopgapError(`Cannot write ${path}: ${cause}.`, "Choose another path.")
  }
}

/** Lets `work` write differences to `path`, which appears only once they are all there. */
export async function writingDifferences<Result>(
  path: string,
  work: (write: (batch: readonly Sample[]) => void) => Promise<Result>,
): Promise<Result> {
  const spelling = SPELLINGS[extname(path).toLowerCase()]
  if (!spelling)
    throw new StopgapError(`Cannot tell the format of ${path}.`, "End it in .csv, .json or .jsonl.")
  const staged = stagingPath(path)
  const file = create(staged, path)
  let written = 0
  try {
    writeFileSync(file, spelling.head)
    const result = await work((batch) =>
      writeFileSync(file, batch.map((sample) => spelling.entry(sample, written++ === 0)).join("")),
    )
    writeFileSync(file, spelling.tail)
    publish(staged, path)
    return result
  } finally {
    closeSync(file)
    rmSync(staged, { force: true })
  }
}
