import { existsSync, readdirSync, renameSync } from "node:fs"
import { join } from "node:path"
import { shortHash } from "../core/hash.ts"
import { newId } from "../core/ids.ts"
import { own } from "../core/names.ts"
import { readIfPresent, removeQuietly, writeAtomically } from "../host/files.ts"
import { inScratchFolder, scratchFolders } from "../host/scratch.ts"
import type { Project, Setting } from "../project.ts"
import { commitAll, type Submission } from "./commit.ts"

const MOST_IMPORTED_AT_ONCE = 256

function spoolName({ address, plan }: Setting): string {
  return join("spool", shortHash(`${plan.project} ${address.written}`))
}

/** Keeps events on this host's disk until the store is back. */
export function spool(setting: Setting, submissions: readonly Submission[]): void {
  // The commands are not needed to judge the run, and may hold credentials.
  const harmless = submissions.map(({ job, event }) => ({
    job: { ...job, run: undefined, sync: undefined, syncedIf: undefined, pingId: undefined },
    event,
  }))
  inScratchFolder(setting.stateFolder, spoolName(setting), (folder) =>
    writeAtomically(join(folder, `${newId(setting.clock())}.json`), JSON.stringify(harmless), 0o600),
  )
}

function readSpooled(file: string): Submission[] {
  try {
    return JSON.parse(readIfPresent(file) ?? "[]")
  } catch {
    renameSync(file, `${file}.unreadable`) // Set aside, so that it cannot hold up the others for good.
    return []
  }
}

/** A file goes only after its commit, and a second import of one changes nothing. */
export async function importSpool(project: Project): Promise<void> {
  const files = scratchFolders(project.stateFolder, spoolName(project)).flatMap((folder) =>
    existsSync(folder)
      ? readdirSync(folder)
          .filter((name) => name.endsWith(".json"))
          .sort()
          .map((name) => join(folder, name))
      : [],
  )
  while (files.length > 0) {
    const batch = files.splice(0, MOST_IMPORTED_AT_ONCE)
    const submissions = batch
      .flatMap(readSpooled)
      .map(({ job, event }) => ({ job: own(project.plan.jobs, job.name) ?? job, event }))
    await commitAll(project, submissions)
    batch.forEach(removeQuietly)
  }
}
