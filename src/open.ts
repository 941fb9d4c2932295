import { findConfig } from "./config/find.ts"
import { loadConfig, planWithoutConfig } from "./config/load.ts"
import type { Plan } from "./core/plan/plan.ts"
import type { Clock } from "./core/time.ts"
import type { Environment } from "./host/paths.ts"
import { secretsOf } from "./host/secrets.ts"
import type { Project, Setting } from "./project.ts"
import { openProjectStore, storeAddress } from "./store/address.ts"

export interface OpenOptions {
  readonly config?: string
  readonly store?: string
  readonly cwd?: string
  readonly env?: Environment
  readonly clock?: Clock
}

export function settingOf(plan: Plan, { env = process.env, clock = Date.now }: OpenOptions): Setting {
  return { plan, clock, secrets: secretsOf(plan, env) }
}

/** Finds and loads the config. With none, the plan is empty and paths resolve from the working directory. */
export async function openSetting(options: OpenOptions): Promise<Setting> {
  const { cwd = process.cwd(), env = process.env } = options
  const file = findConfig(options.config, cwd, env)
  if (!file) return settingOf(planWithoutConfig(cwd), options)
  const { plan, problem } = await loadConfig(file, env)
  return { ...settingOf(plan, options), configProblem: problem }
}

/** The caller closes `project.store`. */
export async function openProject(options: OpenOptions, setting?: Setting): Promise<Project> {
  const opened = setting ?? (await openSetting(options))
  return {
    ...opened,
    store: await openProjectStore(storeAddress(opened.plan, opened.secrets, options), opened.plan),
  }
}
