import { spawn } from "node:child_process"
import { isDue } from "../core/delivery.ts"
import { channelCalled } from "../core/plan/channel.ts"
import { SELF } from "../package.ts"
import type { Project } from "../project.ts"
import { waitingChannels } from "../store/backlog.ts"
import { outsideRunEnvironment } from "./environment.ts"

/**
 * Leaves whatever is due to a detached `stopgap deliver`, and never throws: what it misses, the next command finds.
 * Every run passes through here, so with nothing due it costs one query.
 */
export async function deliverInBackground(project: Project): Promise<void> {
  const { plan, store, clock } = project
  // Another process can learn of channels only from a config file.
  if (!plan.file || Object.keys(plan.channels).length === 0) return
  try {
    const waiting = await waitingChannels(store)
    if (!waiting.some((first) => isDue(first, clock()) && channelCalled(plan.channels, first.channel))) return
    const env = outsideRunEnvironment(project)
    spawn(SELF[0], [SELF[1], "deliver"], { cwd: plan.dir, env, detached: true, stdio: "ignore" })
      .on("error", () => {})
      .unref()
  } catch {}
}
