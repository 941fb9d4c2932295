import { statSync } from "node:fs"
import { join } from "node:path"
import { explain } from "../core/errors.ts"
import { ARCHIVES } from "../core/handover/manifest.ts"
import { type OpenOptions, openSetting } from "../open.ts"
import type { Project } from "../project.ts"

function signatureOf(file: string | undefined): string {
  try {
    const { ino, size, mtimeMs, ctimeMs } = statSync(file ?? "")
    return [ino, size, mtimeMs, ctimeMs].join()
  } catch {
    return "missing"
  }
}

/** Follows the config file. The store stays the one that was opened at the start. */
export class ConfigFollower {
  /** Empty at first, so that a change made while the server was starting is not lost. */
  private loaded = ""
  private seen = ""

  constructor(
    public project: Project,
    private readonly options: OpenOptions,
    private readonly say: (message: string) => void,
  ) {}

  /** A file is read once it has stayed the same between two calls, so that an editor's half-saved one never is. */
  async poll(): Promise<void> {
    const { file, dir } = this.project.plan
    // A new archive ends the jobs of the system that it retires.
    const signature = [file, join(dir, ARCHIVES)].map(signatureOf).join()
    const isSettled = signature === this.seen
    this.seen = signature
    if (!isSettled || signature === this.loaded) return
    this.loaded = signature
    await this.reload()
  }

  async reload(): Promise<void> {
    const before = this.project
    if (!before.plan.file) return
    const setting = await openSetting({ ...this.options, config: before.plan.file }).catch((error) => ({
      ...before,
      configProblem: explain(error),
    }))
    const { plan, configProblem } = setting
    if (configProblem === before.configProblem && JSON.stringify(plan) === JSON.stringify(before.plan)) return
    this.project = { ...setting, address: before.address, store: before.store, clock: before.clock }
    this.say(configProblem ? `${configProblem}\nUsing the last good config.` : `Reloaded ${plan.file}.`)
    if (setting.address.written !== before.address.written)
      this.say("The config names another store. Restart the server to use it.")
  }
}
