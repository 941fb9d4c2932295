import { readFileSync, statSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import type { Ending } from "../core/ending.ts"
import { codeOf, explain, messageOf } from "../core/errors.ts"
import { readReportLine } from "../core/job/evidence.ts"
import type { Command } from "../core/plan/common.ts"
import { type Fifo, openFifo } from "../host/fifo.ts"
import { removeQuietly } from "../host/files.ts"
import { isStderrStdout, passThrough } from "../host/pass-through.ts"
import { startCommand } from "../host/shell.ts"
import { jobEnvironment } from "./job-environment.ts"
import { takeSpareFifo } from "./spare-fifos.ts"
import type { Step, StepContext } from "./step.ts"

const REPORT = ".report"
const LARGEST_REPORT_BYTES = 16 * 2 ** 20

/** `work` has the wrapper's stdin and stdout. Whatever else is run speaks on stderr, so stdout is the work's alone. */
type Role = "work" | "aside"

interface Outlet {
  readonly source: "stdout" | "stderr"
  readonly fifo: Fifo
  /** The descriptor that it is passed through to. */
  readonly onward?: number
}

/** One pipe for both keeps their order exact, wherever they are going to the same place anyway. */
function openOutlets(folder: string, role: Role, { job, relay }: StepContext): Outlet[] {
  const outlet = (source: Outlet["source"], onward: number): Outlet => {
    if (!relay) takeSpareFifo(folder, source)
    return { source, fifo: openFifo(join(folder, source)), onward: relay && onward }
  }
  if (role === "aside") return [outlet("stderr", 2)]
  const isMerged = !job.wake && (!relay || isStderrStdout())
  return isMerged ? [outlet("stdout", 1)] : [outlet("stdout", 1), outlet("stderr", 2)]
}

function readReport(file: string, report: StepContext["report"]): void {
  try {
    const { size } = statSync(file)
    if (size > LARGEST_REPORT_BYTES) throw new Error("it is over the limit of 16 MiB")
    for (const line of size ? readFileSync(file, "utf8").split("\n") : [])
      if (line.trim()) report(readReportLine(line))
  } catch (error) {
    if (codeOf(error) !== "ENOENT")
      report({ kind: "fault", text: `its report could not be read: ${messageOf(error)}` })
  }
  removeQuietly(file)
}

/** Without a folder of our own there is nothing to capture with, but the job still runs. */
function prepare(role: Role, context: StepContext): { outlets: Outlet[]; reportFile?: string } {
  const { job, lock, runId, report } = context
  try {
    if (!lock) throw new Error("there is no folder to write in")
    // A run that was killed, or a child that it left in the background, leaves its report behind.
    for (const name of lock.found) if (name.endsWith(REPORT)) removeQuietly(join(lock.folder, name))
    const reportFile = join(lock.folder, runId + REPORT)
    writeFileSync(reportFile, "")
    return { reportFile, outlets: openOutlets(lock.folder, role, context) }
  } catch (error) {
    // Work that is judged by what it says cannot be proven unheard.
    const kind = (job.failIf ?? job.skipIf ?? job.wake ?? job.cursor ?? job.oncePer) ? "fault" : "note"
    report({ kind, text: `its output and report could not be captured: ${messageOf(error)}` })
    return { outlets: [] }
  }
}

async function runWrapped(command: Command, cwd: string, role: Role, context: StepContext): Promise<Ending> {
  const { job, lock, relay, signal, listen } = context
  const env = jobEnvironment(context)
  const { outlets, reportFile } = prepare(role, context)
  const uncaptured = relay ? "inherit" : "ignore"
  const stdin = role === "work" ? uncaptured : "ignore"
  const { child, mark, ended } = startCommand(command, {
    cwd,
    env: reportFile ? { ...env, STOPGAP_REPORT: reportFile } : env,
    stdio: [stdin, outlets[0]?.fifo.writeEnd ?? uncaptured, outlets.at(-1)?.fifo.writeEnd ?? uncaptured],
    timeout: job.timeout,
    signal,
  })
  if (child?.pid) lock?.addChild(child.pid)
  if (relay) relay.child = child
  for (const { source, fifo, onward } of outlets) {
    fifo.start((chunk) => {
      listen(source, chunk)
      return onward === undefined ? undefined : passThrough(onward, chunk)
    })
  }

  const ending = await ended
  if (relay) relay.child = undefined
  // A shell that dies of a signal does not pass it on, and would leave the real work running with no lock.
  if (relay?.received && ending.kind === "signalled" && ending.signal === relay.received) {
    const { signalDescendants } = await import("../host/descendants.ts")
    signalDescendants(mark, relay.received)
  }
  await Promise.all(outlets.map(({ fifo, onward }) => fifo.drain(onward)))
  if (reportFile) readReport(reportFile, context.report)
  return ending
}

export function shellStep(command: Command, cwd: string, role: Role): Step {
  return (context) =>
    runWrapped(command, cwd, role, context).catch(
      (error): Ending => ({ kind: "unstartable", code: 126, cause: explain(error) }),
    )
}
