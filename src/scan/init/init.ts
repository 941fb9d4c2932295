import { writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { loadConfig } from "../../config/load.ts"
import { planFromYaml } from "../../config/parse.ts"
import { messageOf, StopgapError } from "../../core/errors.ts"
import { makeFolder } from "../../host/files.ts"
import type { Setting } from "../../project.ts"
import { statOf } from "../disk.ts"
import type { Scan } from "../model.ts"
import { type Draft, draftConfig } from "./config.ts"
import { type CrontabChange, wrappings } from "./crontabs.ts"

export interface Initialised {
  readonly config: string
  /** Absent when the config was there already. */
  readonly draft?: Draft
  readonly changes: readonly CrontabChange[]
}

export function configIn(folder: string): string {
  const other = join(folder, "stopgap.yml")
  const usual = join(folder, "stopgap.yaml")
  return statOf(other) && !statOf(usual) ? other : usual
}

function create(config: string, text: string): void {
  try {
    makeFolder(dirname(config))
    writeFileSync(config, text, { flag: "wx", flush: true })
  } catch (error) {
    throw new StopgapError(
      `Cannot write ${config}: ${messageOf(error)}.`,
      "Choose another place with --config.",
    )
  }
}

/**
 * Writes the config unless there is one, and works out the wrapped crontabs. It changes none of them.
 * `setting` has no config, and the folder of the one to be.
 */
export async function initialise(scan: Scan, config: string, setting: Setting): Promise<Initialised> {
  if (statOf(config)) {
    const { plan, problem } = await loadConfig(config, process.env)
    if (problem) throw new StopgapError(problem)
    return { config, changes: wrappings(scan, config, (name) => Object.hasOwn(plan.jobs, name)) }
  }
  const changes = wrappings(scan, config, () => true)
  const { plan } = setting
  const draft = await draftConfig(scan, config, setting)
  planFromYaml(draft.text, { file: config, dir: plan.dir, hostZone: plan.timezone })
  create(config, draft.text)
  return { config, draft, changes }
}
