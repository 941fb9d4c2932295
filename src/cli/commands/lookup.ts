import { dirname } from "node:path"
import type { Command } from "commander"
import { findConfig } from "../../config/find.ts"
import { planWithoutConfig } from "../../config/load.ts"
import { explain } from "../../core/errors.ts"
import { lookup } from "../../handover/lookup.ts"
import { resolvePath } from "../../host/paths.ts"
import { openSetting, settingOf } from "../../open.ts"
import type { Setting } from "../../project.ts"
import { FINDINGS, openOptions, withExamples, withJson, withProjectOptions } from "../command.ts"
import { renderLookup } from "../render/handover.ts"
import { print, printJson, warn } from "../render/terminal.ts"

interface Options {
  readonly archive?: string
  readonly frozen?: boolean
  readonly json?: boolean
}

/** An archive outlives its config, so a config that no longer loads only costs the live answer. */
async function settingFor(command: Command, archive: string | undefined): Promise<Setting> {
  const options = openOptions(command)
  const bare = (dir: string): Setting => settingOf(planWithoutConfig(dir), {})
  if (archive) return bare(resolvePath(process.cwd(), archive))
  return openSetting(options).catch((error) => {
    warn(`${explain(error)}\nAnswering from the archives alone.`)
    const file = findConfig(options.config, process.cwd(), process.env)
    return bare(file ? dirname(file) : process.cwd())
  })
}

export default function define(command: Command): void {
  withExamples(
    withJson(withProjectOptions(command)),
    "stopgap lookup 1.1",
    "stopgap lookup TRK-42 --archive retired/task-numbers",
  )
    .description("say what became of an id of a retired system")
    .argument("<id>", "an old id, or a new one")
    .option("--archive <folder>", "answer from this folder, with no config")
    .option("--frozen", "do not ask the new system whether it still agrees")
    .action(async (id: string, { archive, frozen, json }: Options) => {
      const found = await lookup(await settingFor(command, archive), id, { frozen })
      if (found.matches.length === 0) process.exitCode = FINDINGS
      if (json) printJson(found)
      else print(renderLookup(found))
    })
}
