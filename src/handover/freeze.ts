// Writes an archive. It is staged beside its place and then renamed, so it is there whole or not at all.
import { rmSync, writeFileSync } from "node:fs"
import { writeFile } from "node:fs/promises"
import { basename, dirname, join } from "node:path"
import { csvLine } from "../core/csv.ts"
import { messageOf, StopgapError } from "../core/errors.ts"
import type { Answer } from "../core/handover/answer.ts"
import { ARCHIVE_FILES, CHECKSUMS_FILE, type Manifest } from "../core/handover/manifest.ts"
import { readmeOf } from "../core/handover/readme.ts"
import type { DatasetPlan } from "../core/plan/dataset.ts"
import type { Redact } from "../core/redaction.ts"
import type { Dataset } from "../datasets/dataset.ts"
import { withDatasets } from "../datasets/open.ts"
import { flushToDisk, makeFolder, publish, stagingPath } from "../host/files.ts"
import { identityOf } from "../host/identity.ts"
import { type Reading, step } from "../measure/reading.ts"
import { answersOf } from "./answers.ts"
import { checksumLines, namesIn } from "./archive.ts"
import type { Sides } from "./sides.ts"

const ID_TABLE_HEAD = ["old_id", "new_id", "state", "closed_on", "closed_by", "title"]

async function* registryLines(registry: Dataset, redact: Redact): AsyncIterable<string> {
  yield csvLine(registry.columns.map(({ name }) => name))
  for await (const batch of registry.rows())
    yield batch.map((row) => csvLine(row.map((cell) => cell && redact(cell)))).join("")
}

async function writeIdMap(staged: string, answers: AsyncIterable<readonly Answer[]>): Promise<void> {
  const append = (file: string, lines: readonly string[]): void =>
    writeFileSync(join(staged, file), lines.join(""), { flag: "a" })
  append(ARCHIVE_FILES.idTable, [csvLine(ID_TABLE_HEAD)])
  for await (const batch of answers) {
    append(
      ARCHIVE_FILES.idMap,
      batch.map((answer) => `${JSON.stringify(answer)}\n`),
    )
    append(
      ARCHIVE_FILES.idTable,
      batch.map(({ oldId, newId, state, closedOn, closedBy, title }) =>
        csvLine([oldId, newId, state, closedOn, closedBy, title]),
      ),
    )
  }
}

/** Removes what a `retire` that was killed left behind. */
function clearStaged(folder: string): void {
  const lead = `.${basename(folder)}.`
  for (const name of namesIn(dirname(folder))) {
    const pid = name.startsWith(lead) ? Number(/^(\d+)\.tmp$/.exec(name.slice(lead.length))?.[1]) : 0
    if (pid && (pid === process.pid || !identityOf(pid)))
      rmSync(join(dirname(folder), name), { recursive: true, force: true })
  }
}

export async function freeze(
  within: Reading,
  folder: string,
  manifest: Manifest,
  registry: DatasetPlan,
  sides: Sides,
): Promise<void> {
  const staged = stagingPath(folder)
  const { redact } = within
  try {
    clearStaged(folder)
    makeFolder(staged)
    await step(within, undefined, async (context) => {
      await withDatasets([registry], context, ([dataset]) =>
        writeFile(join(staged, ARCHIVE_FILES.registry), registryLines(dataset, redact)),
      )
      await writeIdMap(staged, answersOf(sides, context, redact))
    })
    writeFileSync(join(staged, ARCHIVE_FILES.readme), readmeOf(manifest))
    writeFileSync(join(staged, ARCHIVE_FILES.manifest), `${JSON.stringify(manifest, null, 2)}\n`)
    writeFileSync(
      join(staged, CHECKSUMS_FILE),
      checksumLines(staged)
        .map(([, line]) => `${line}\n`)
        .join(""),
    )
    for (const file of namesIn(staged)) flushToDisk(join(staged, file))
    publish(staged, folder)
    flushToDisk(dirname(dirname(folder)))
  } catch (cause) {
    if (namesIn(staged).length > 0) rmSync(staged, { recursive: true, force: true })
    throw new StopgapError(
      `Cannot write ${folder}: ${messageOf(cause)}`,
      "Nothing was retired. Mend that, and run it again.",
      { cause },
    )
  }
}
