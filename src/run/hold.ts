import { join } from "node:path"
import { shortHash } from "../core/hash.ts"
import type { JobPlan } from "../core/plan/job.ts"
import { type HostLock, type LockAttempt, tryLock } from "../host/lock.ts"
import { hostName } from "../host/machine.ts"
import { pause } from "../host/pause.ts"
import { inScratchFolder } from "../host/scratch.ts"
import type { Setting } from "../project.ts"

/** Contenders that met step back for up to this long, more each time, until one is alone. */
const LONGEST_STEP_BACK_MS = 200
/** Only a contender that was frozen in mid-attempt lasts this many. */
const MOST_CONTENDED_ATTEMPTS = 50

function attempt({ stateFolder, address, clock }: Setting, job: JobPlan): LockAttempt | undefined {
  // A home folder may be shared between hosts, and a file system may fold letter case.
  const name = join(
    "jobs",
    `${job.name.slice(0, 40)}-${shortHash(`${hostName()} ${address.written} ${job.name}`)}`,
  )
  try {
    return inScratchFolder(stateFolder, name, (folder) => tryLock(folder, clock()))
  } catch {
    return undefined // With nowhere to write, the store's lock has to do alone.
  }
}

/** The lock that still holds when the store is out of reach. `heldSince` means that another run has it. */
export async function lockOnHost(
  setting: Setting,
  job: JobPlan,
): Promise<{ lock?: HostLock; heldSince?: number }> {
  for (let attempts = 1; attempts <= MOST_CONTENDED_ATTEMPTS; attempts++) {
    const result = attempt(setting, job) ?? { lock: undefined }
    if ("lock" in result || result.heldSince !== undefined) return result
    await pause(Math.random() * Math.min(2 ** attempts, LONGEST_STEP_BACK_MS))
  }
  return { heldSince: setting.clock() }
}
