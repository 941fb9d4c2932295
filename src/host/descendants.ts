import { type Duration, SECOND } from "../core/time.ts"
import { pause } from "./pause.ts"
import { type ProcessInfo, processes } from "./processes.ts"

/** How long processes get to tidy up between TERM and KILL. */
const TIME_TO_TIDY: Duration = 3 * SECOND
const POLL: Duration = 25

/**
 * A process group would be simpler, but a child in its own group loses /dev/tty. So descendants are found by
 * parentage, and those whose parent has died by `mark`, a NAME=value that they inherited.
 */
function family(roots: readonly number[], mark: string): ProcessInfo[] {
  const table = processes.all()
  const members = new Set([...roots, ...processes.withVariable(mark)])
  for (const pid of members) for (const other of table) if (other.parent === pid) members.add(other.pid)
  return table.filter(({ pid }) => members.has(pid))
}

function signalAll(members: readonly ProcessInfo[], signal: NodeJS.Signals): void {
  for (const { pid } of members) {
    try {
      process.kill(pid, signal)
    } catch {
      // It has just ended, or it runs as another user.
    }
  }
}

export function signalDescendants(mark: string, signal: NodeJS.Signals): void {
  signalAll(family([], mark), signal)
}

/** TERM, then KILL, to `roots` and all that they started. */
export async function endDescendants(roots: readonly number[], mark: string): Promise<void> {
  let members = family(roots, mark)
  const survivors = (): number[] =>
    members.filter(({ pid, start }) => processes.one(pid)?.start === start).map(({ pid }) => pid)

  signalAll(members, "SIGTERM")
  for (let waited = 0; survivors().length > 0 && waited < TIME_TO_TIDY; waited += POLL) await pause(POLL)
  // A dying process may have started another, so look again after each round.
  for (let rounds = 10; rounds > 0; rounds--) {
    members = family(survivors(), mark)
    if (members.length === 0) return
    signalAll(members, "SIGKILL")
    await pause(POLL)
  }
}
