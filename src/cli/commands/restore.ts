import { resolve } from "node:path"
import type { Command } from "commander"
import { restore } from "../../store/copy.ts"
import { readSqliteStore } from "../../store/sqlite.ts"
import { inProject, withExamples, withJson, withProjectOptions } from "../command.ts"
import { contents, unlessOverwriting } from "../render/backup.ts"
import { print, printJson } from "../render/terminal.ts"

export default function define(command: Command): void {
  withExamples(
    withJson(withProjectOptions(command)),
    "stopgap restore /mnt/backups/stopgap-20260803T030000Z.db",
    "stopgap restore before-the-move.db --store postgres://stopgap@db/shop",
  )
    .description("load a backup into an empty store, SQLite or PostgreSQL")
    .argument("<file>", "a backup, or a SQLite store")
    .action(async (file: string, { json }: { json?: boolean }) => {
      // First, so that a wrong file does not even create the store.
      const backup = await readSqliteStore(resolve(file))
      await inProject(command, async ({ store }) => {
        const counts = await restore(backup, store).catch(unlessOverwriting)
        if (!counts) return
        if (json) printJson({ file: backup.location, store: store.location, ...counts })
        else print(`Restored ${contents(counts)} into ${store.location}.`)
      }).finally(() => backup.close())
    })
}
