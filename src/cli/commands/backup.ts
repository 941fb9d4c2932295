import { statSync } from "node:fs"
import { join, resolve } from "node:path"
import type { Command } from "commander"
import { type Instant, isoTime } from "../../core/time.ts"
import { importSpool } from "../../ledger/spool.ts"
import { backUp } from "../../store/copy.ts"
import { inProject, withExamples, withJson, withProjectOptions } from "../command.ts"
import { contents, unlessOverwriting } from "../render/backup.ts"
import { print, printJson, warn } from "../render/terminal.ts"

function fileAt(place: string, now: Instant): string {
  const isFolder = place.endsWith("/") || statSync(place, { throwIfNoEntry: false })?.isDirectory()
  return resolve(isFolder ? join(place, `stopgap-${isoTime(now).replace(/[-:]|\.\d+/g, "")}.db`) : place)
}

export default function define(command: Command): void {
  withExamples(
    withJson(withProjectOptions(command)),
    "stopgap backup /mnt/backups/",
    "stopgap backup before-the-move.db",
  )
    .description("copy the store to a new file, consistently, while everything runs")
    .argument("[file|folder]", "in a folder, the file is named after the time", ".")
    .action((place: string, { json }: { json?: boolean }) =>
      inProject(command, async (project) => {
        const { store, clock } = project
        await importSpool(project)
        const file = fileAt(place, clock())
        const counts = await backUp(store, file).catch(unlessOverwriting)
        if (!counts) return
        if (json) printJson({ file, store: store.location, ...counts })
        else print(`Saved ${contents(counts)} to ${file}.`)
        if (counts.runs + counts.messages + counts.history === 0)
          warn(`The store ${store.location} has no history. Check that it is the one you meant.`)
      }),
    )
}
