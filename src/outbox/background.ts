import { isDue } from "../core/delivery.ts"
import { channelCalled } from "../core/plan/channel.ts"
import { type Duration, SECOND } from "../core/time.ts"
import type { Project } from "../project.ts"
import { waitingChannels } from "../store/backlog.ts"
import { outsideRunEnvironment } from "./environment.ts"

/** Enough for a channel that is well, so that news is usually out by the time that a command returns. */
const PATIENCE_FOR_NEWS: Duration = 1.5 * SECOND
/** Twice a channel's usual timeout. */
const PATIENCE_AS_MAIN_PROCESS: Duration = 30 * SECOND

/** When the main process of a container or a systemd unit ends, all that it left in the background is killed. */
function isMainProcess(): boolean {
  return process.pid === 1 || process.env.SYSTEMD_EXEC_PID === String(process.pid)
}

/**
 * Leaves whatever is due to a detached `stopgap deliver`, and never throws: what it misses, the next command finds.
 * Every run passes through here, so with nothing due it costs one query.
 */
export async function deliverInBackground(project: Project, signal?: AbortSignal): Promise<void> {
  const { plan, store, clock } = project
  // Another process can learn of channels only from a config file.
  if (!plan.file || Object.keys(plan.channels).length === 0) return
  try {
    const waiting = await waitingChannels(store)
    const due = waiting.filter(
      (first) => isDue(first, clock()) && channelCalled(plan.channels, first.channel),
    )
    if (due.length === 0) return
    const [{ startSelf }, { endsWithin }] = await Promise.all([
      import("../host/self.ts"),
      import("../host/turns.ts"),
    ])
    const env = outsideRunEnvironment(project)
    const { child, ended } = startSelf(["deliver"], { cwd: plan.dir, env, detached: true, stdio: "ignore" })
    child.unref()
    if (isMainProcess()) await endsWithin(ended, PATIENCE_AS_MAIN_PROCESS, signal)
    else if (due.some(({ attempts }) => attempts === 0)) await endsWithin(ended, PATIENCE_FOR_NEWS, signal)
  } catch {}
}
