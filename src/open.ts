import { findConfig } from "./config/find.ts"
import { loadConfig, planWithoutConfig } from "./config/load.ts"
import type { Plan } from "./core/plan/plan.ts"
import type { Clock } from "./core/time.ts"
import { type Environment, userFolder } from "./host/paths.ts"
import { secretsOf } from "./host/secrets.ts"
import type { Project, Setting } from "./project.ts"
import { openStoreAt, storeAddress } from "./store/address.ts"

export interface OpenOptions {
  readonly config?: string
  readonly store?: string
  readonly cwd?: string
  readonly env?: Environment
  readonly clock?: Clock
}

export function settingOf(plan: Plan, options: OpenOptions): Setting {
  const { cwd = process.cwd(), env = process.env, clock = Date.now } = options
  return {
    plan,
    clock,
    secrets: secretsOf(plan, env),
    address: storeAddress(plan, options.store, cwd, env),
    stateFolder: userFolder("STATE", env),
  }
}

/** Finds and loads the config. With none, the plan is empty and paths resolve from the working directory. */
export async function openSetting(options: OpenOptions): Promise<Setting> {
  const { cwd = process.cwd(), env = process.env } = options
  const file = findConfig(options.config, cwd, env)
  if (!file) return settingOf(planWithoutConfig(cwd), options)
  const { plan, problem } = await loadConfig(file, env)
  return { ...settingOf(plan, options), configProblem: problem }
}

/** The caller closes `project.store`. Machines that share a store all go by its clock. */
export async function connect(setting: Setting): Promise<Project> {
  const store = await openStoreAt(setting.address, setting.plan, setting.secrets)
  return { ...setting, store, clock: store.time?.now ?? setting.clock }
}

export async function openProject(options: OpenOptions): Promise<Project> {
  return connect(await openSetting(options))
}
