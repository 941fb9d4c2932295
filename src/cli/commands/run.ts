import type { Command } from "commander"
import { planWithoutConfig } from "../../config/load.ts"
import { explain, StopgapError } from "../../core/errors.ts"
import type { Run } from "../../core/job/run.ts"
import { own } from "../../core/names.ts"
import type { JobPlan } from "../../core/plan/job.ts"
import { detectTrigger, originHere } from "../../host/origin.ts"
import { passThrough } from "../../host/pass-through.ts"
import { dieOf, relaySignals } from "../../host/signals.ts"
import { settledJob } from "../../ledger/settle.ts"
import { connect, type OpenOptions, openSetting, settingOf } from "../../open.ts"
import { deliverInBackground } from "../../outbox/background.ts"
import type { Project, Setting } from "../../project.ts"
import { exitCodeFor, STORE_UNAVAILABLE } from "../../run/exit-code.ts"
import { StateUnavailable } from "../../run/recorder.ts"
import type { RunRequest, RunResult } from "../../run/request.ts"
import { runJob } from "../../run/run-job.ts"
import { shellStep } from "../../run/shell-step.ts"
import { unreachableStore } from "../../store/unreachable.ts"
import { afterRun } from "../../watch/after-run.ts"
import { openOptions, repeatedArgument, withExamples, withProjectOptions } from "../command.ts"
import { type JobFlags, jobFromFlags, presentName } from "../job-from-flags.ts"
import { warn } from "../render/terminal.ts"

interface Options extends JobFlags {
  readonly force?: boolean
  readonly ping?: string
  readonly json?: boolean
}

/** A broken config does not stop a job whose command is known. */
async function settingRegardless(options: OpenOptions, hasCommand: boolean): Promise<Setting> {
  const setting = await openSetting(options).catch((error): Setting => {
    if (!hasCommand) throw error
    warn(`${explain(error)}\nRunning without the config.`)
    return settingOf(planWithoutConfig(process.cwd()), options)
  })
  if (setting.configProblem) warn(`${setting.configProblem}\nUsing the last good config.`)
  return setting
}

/** Where a run's record goes: to the store, or to a server's ping URL. */
interface Destination {
  readonly project: Project
  run(job: JobPlan, request: RunRequest): Promise<RunResult>
}

async function destinationOf(setting: Setting, ping: string | undefined): Promise<Destination> {
  if (ping !== undefined) {
    const { runReported, withoutStore } = await import("../../run/reported.ts")
    const project = await withoutStore(setting)
    return { project, run: (job, request) => runReported(project, job, request, ping) }
  }
  const project = await connect(setting).catch((error) => ({ ...setting, store: unreachableStore(error) }))
  return {
    project,
    async run(job, request) {
      const result = await runJob(project, job, request)
      await afterRun(project, result, () => deliverInBackground(project, request.signal))
      return result
    },
  }
}

/** A job that fails has said why itself. Stopgap speaks only of what the job cannot know, and of skips only to a person. */
function isWorthSaying({ outcome, trigger }: Run, { ending }: RunResult): boolean {
  if (outcome === "failed") return ending?.kind !== "exited" && ending?.kind !== "signalled"
  return outcome === "skipped" ? trigger === "hand" : outcome !== "ok"
}

async function tellOutcome(run: Run, result: RunResult, { json }: Options): Promise<void> {
  if (json) {
    const { runView } = await import("../../watch/views.ts")
    await passThrough(2, Buffer.from(`${JSON.stringify(runView(run))}\n`))
  } else if (isWorthSaying(run, result)) {
    const hint = run.outcome === "blocked" ? ` See: stopgap cursor ${run.job}` : ""
    warn(`${run.job} ${run.outcome === "failed" ? "" : `is ${run.outcome}: `}${run.reason}.${hint}`)
  }
}

async function wrap(
  { project, run }: Destination,
  given: string,
  argv: readonly string[],
  options: Options,
): Promise<Run | undefined> {
  const name = presentName(project.plan, given)
  if (argv.length === 0 && !own(project.plan.jobs, name)) await settledJob(project, name)
  const { job, remember } = await jobFromFlags(project, name, options)
  const relay = relaySignals()
  const result = await run(job, {
    origin: originHere(detectTrigger()),
    steps: argv.length > 0 ? { work: shellStep(argv, process.cwd(), "work") } : undefined,
    force: options.force,
    remember,
    relay,
    signal: relay.interrupted,
    warn,
  })
  if (result.run) await tellOutcome(result.run, result, options)
  return result.run
}

/** Without `--`, a flag of the command's such as --force would be taken for ours, and the command would run without it. */
function checkWhole(name: string, argv: readonly string[]): void {
  if (argv.every((word, index) => word === process.argv.at(index - argv.length))) return
  throw new StopgapError(
    "It is unclear which flags are the command's.",
    `Put ours first, and -- before the command: stopgap run ${name} -- ${argv[0]} …`,
  )
}

async function run(command: Command, name: string, argv: readonly string[], options: Options): Promise<void> {
  checkWhole(name, argv)
  const destination = await destinationOf(
    await settingRegardless(openOptions(command), argv.length > 0),
    options.ping,
  )
  try {
    const ended = await wrap(destination, name, argv, options).finally(() =>
      destination.project.store.close(),
    )
    if (ended?.outcome === "failed" && ended.signal) dieOf(ended.signal)
    process.exitCode = ended ? exitCodeFor(ended) : 0
  } catch (error) {
    if (!(error instanceof StateUnavailable)) throw error
    warn(explain(error))
    process.exitCode = STORE_UNAVAILABLE
  }
}

export default function define(command: Command): void {
  withExamples(
    withProjectOptions(command),
    "stopgap run import-runbooks",
    "stopgap run backup --expected '0 3 * * *' -- ./backup.sh",
    "stopgap run import --count 'rows=loaded (\\d+)' -- python3 import.py",
  )
    .description("run a job, and prove that it did the work")
    .usage("[options] <job> [-- command...]")
    .argument("<job>", "a job of the config, or any name when a command follows")
    .argument("[command...]", "run this in place of the job's own")
    .option("--force", "work even if the period is done, or only a sync is left")
    .option(
      "--expected <schedule>",
      "when something else starts it: cron, 'every 5m' or OnCalendar",
      repeatedArgument,
    )
    .option("--grace <duration>", "how late a start may be")
    .option("--timezone <zone>", "the zone of --expected")
    .option("--timeout <duration>", "end it, and all that it started, after this long")
    .option("--retries <count>", "try this many more times after a failure")
    .option(
      "--count <name[=regex]>",
      "a count that must come; the regex finds it in the output",
      repeatedArgument,
    )
    .option("--log <path>", "also read what it appends to this file or glob")
    .option("--fail-if <regex>", "output that makes the run unproven")
    .option("--skip-if <regex>", "output that makes the run a skip")
    .option("--ping <url>", "keep no store here, and report to this URL from `stopgap url`")
    .option("--json", "print the run's record on stderr; stdout stays the job's")
    .action((name: string, argv: string[], options: Options) => run(command, name, argv, options))
}
