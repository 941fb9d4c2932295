import { readFileSync, statSync } from "node:fs"
import { dirname, join } from "node:path"
import { codeOf, explain, messageOf, StopgapError } from "../core/errors.ts"
import { shortHash } from "../core/hash.ts"
import type { Plan } from "../core/plan/plan.ts"
import { DAY } from "../core/time.ts"
import { writeAtomically } from "../host/files.ts"
import { hostZone } from "../host/machine.ts"
import { type Environment, userFolder } from "../host/paths.ts"
import { BUILD } from "../package.ts"
import { withArchives } from "./retirements.ts"

const LARGEST_CONFIG_BYTES = 16 * 2 ** 20

export interface LoadedConfig {
  readonly plan: Plan
  /** Set when the file is broken and `plan` is the last good one. */
  readonly problem?: string
}

/** The last good config. While the file is unchanged it also spares each run the cost of YAML and the schema. */
interface Remembered {
  readonly madeBy: string
  readonly text: string
  readonly plan: Plan
}

export function planWithoutConfig(dir: string): Plan {
  const nothing = { jobs: {}, datasets: {}, readers: {}, channels: {}, handovers: {}, notify: [] }
  return {
    ...nothing,
    project: "",
    dir,
    timezone: hostZone(),
    retention: 90 * DAY,
    secrets: { names: [], literals: [] },
  }
}

function readConfig(file: string): string {
  try {
    if (statSync(file).size <= LARGEST_CONFIG_BYTES) return readFileSync(file, "utf8")
  } catch (error) {
    const cause = codeOf(error) === "ENOENT" ? "there is no such file" : messageOf(error)
    throw new StopgapError(`Cannot read the config ${file}: ${cause}.`, "Check --config and STOPGAP_CONFIG.")
  }
  throw new StopgapError(`The config ${file} is over the limit of 16 MiB.`, "Split it into several projects.")
}

function recall(path: string): Remembered | undefined {
  try {
    return JSON.parse(readFileSync(path, "utf8"))
  } catch {
    return undefined
  }
}

function remember(path: string, remembered: Remembered): void {
  try {
    writeAtomically(path, JSON.stringify(remembered), 0o600)
  } catch {
    // Without a writable home the config is parsed each time, which is only slower.
  }
}

/** Throws only when the file is broken and there has never been a good one. */
export async function loadConfig(file: string, env: Environment): Promise<LoadedConfig> {
  const origin = { file, dir: dirname(file), hostZone: hostZone() }
  const madeBy = `${BUILD} ${origin.hostZone}`
  const memory = join(userFolder("STATE", env), "configs", `${shortHash(file)}.json`)
  const last = recall(memory)

  const planOf = async (text: string): Promise<Plan> => {
    if (last?.text === text && last.madeBy === madeBy) return withArchives(last.plan)
    const { planFromYaml } = await import("./parse.ts")
    const plan = planFromYaml(text, origin)
    remember(memory, { madeBy, text, plan })
    return withArchives(plan)
  }

  try {
    return { plan: await planOf(readConfig(file)) }
  } catch (error) {
    if (!last) throw error
    return { plan: await planOf(last.text).catch(() => Promise.reject(error)), problem: explain(error) }
  }
}
