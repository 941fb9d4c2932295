import { existsSync } from "node:fs"
import { dirname, join } from "node:path"
import { explain } from "../core/errors.ts"
import { hasSchedule } from "../core/graph.ts"
import type { Command } from "../core/plan/common.ts"
import type { Plan } from "../core/plan/plan.ts"
import { ago } from "../core/time.ts"
import { sweepDeadline } from "../core/watchfulness.ts"
import { counted, listed } from "../core/words.ts"
import { resolvePath } from "../host/paths.ts"
import { secretsOf } from "../host/secrets.ts"
import type { Project, Setting } from "../project.ts"
import { type Survey, survey } from "./survey.ts"

export interface Diagnosis {
  readonly topic: "config" | "store" | "secrets" | "programs" | "channels" | "watching"
  readonly sentence: string
  /** Present when something needs doing. */
  readonly next?: string
}

/** All that Debian's cron, and launchd, put on a job's PATH. */
const CRON_PATH = ["/usr/bin", "/bin"]

function configDiagnosis({ plan, configProblem }: Setting): Diagnosis {
  if (configProblem)
    return {
      topic: "config",
      sentence: configProblem,
      next: "Fix it; until then the last good config is used.",
    }
  if (!plan.file)
    return { topic: "config", sentence: "There is none, so only jobs named on the command line are watched." }
  const contents = (["job", "dataset", "channel"] as const).map((kind) =>
    counted(Object.keys(plan[`${kind}s`]).length, kind),
  )
  return { topic: "config", sentence: `${plan.file} has ${listed(contents)}.` }
}

function secretsDiagnosis({ plan }: Setting): Diagnosis {
  const underCron = secretsOf(plan, { HOME: process.env.HOME, LOGNAME: "cron" }).environment()
  const unseen = plan.secrets.names.filter((name) => !underCron[name])
  if (unseen.length === 0)
    return { topic: "secrets", sentence: "Every variable that the config names is set under cron too." }
  return {
    topic: "secrets",
    sentence: `Cron would not see ${listed(unseen, 8)}.`,
    next: plan.envFile
      ? `Put each in ${plan.envFile}.`
      : "Put each in a file beside the config, and name that in env_file.",
  }
}

/** The program that a command starts, where that is plain without a shell's help. */
function programOf(command: Command | undefined): string | undefined {
  return typeof command === "string"
    ? /^\s*((?:~|\.{0,2})\/[\w./-]+)(?:\s|$)/.exec(command)?.[1]
    : command?.[0]
}

function isFound(plan: Plan, program: string): boolean {
  const places = program.includes("/")
    ? [resolvePath(plan.dir, program)]
    : CRON_PATH.map((folder) => join(folder, program))
  return places.some((path) => existsSync(path))
}

function programsDiagnosis({ plan }: Setting): Diagnosis {
  const named = Object.values(plan.jobs).flatMap((job) =>
    job.host ? [] : [job.run, job.sync, job.syncedIf].flatMap((command) => programOf(command) ?? []),
  )
  const missing = [...new Set(named)].filter((program) => !isFound(plan, program))
  if (missing.length > 0) {
    return {
      topic: "programs",
      sentence: `Cron would not find ${listed(missing, 8)}.`,
      next: "Correct each path, or write it in full.",
    }
  }
  const advice = isFound(plan, "node")
    ? ""
    : ` Node is in ${dirname(process.execPath)}, which is not on cron's PATH, so take cron lines from \`stopgap service\`.`
  return { topic: "programs", sentence: `Each program that a job names by path is there.${advice}` }
}

function channelDiagnoses({ plan, findings }: Survey): Diagnosis[] {
  const undelivered = findings.filter(({ code }) => code === "undelivered")
  if (undelivered.length > 0)
    return undelivered.map(({ sentence, next }) => ({ topic: "channels", sentence, next }))
  const told = [
    ...new Set(
      [plan, ...Object.values(plan.jobs), ...Object.values(plan.datasets)].flatMap(({ notify }) => notify),
    ),
  ]
  if (told.length === 0) {
    return [
      {
        topic: "channels",
        sentence: "Nobody is told of findings.",
        next: "Add a channel to the config, and name it in notify.",
      },
    ]
  }
  return [
    {
      topic: "channels",
      sentence: `Findings go to ${listed(told)}. Prove one with \`stopgap send ${told[0]} --test\`.`,
    },
  ]
}

function watchingDiagnosis({ plan, sweep, now }: Survey): Diagnosis {
  const last = sweep ? `The last sweep was ${ago(sweep.lastAt, now)}.` : "No tick or serve has ever swept."
  if (sweep && now < sweepDeadline(sweep)) return { topic: "watching", sentence: last }
  const isNeeded = Object.values(plan.jobs).some(hasSchedule) || Object.keys(plan.datasets).length > 0
  return isNeeded
    ? {
        topic: "watching",
        sentence: last,
        next: "Run `stopgap serve`, or put `stopgap tick` in cron; `stopgap service` prints the lines.",
      }
    : { topic: "watching", sentence: `${last} Nothing needs one yet.` }
}

async function storeDiagnoses(project: Project): Promise<Diagnosis[]> {
  const { store } = project
  await store.transaction(async () => {})
  const [check] =
    store.kind === "sqlite" ? await store.all<{ quick_check: string }>("PRAGMA quick_check(1)") : []
  if (check && check.quick_check !== "ok") {
    return [
      {
        topic: "store",
        sentence: `${store.location} is damaged: ${check.quick_check}`,
        next: "Restore it from a backup.",
      },
    ]
  }
  const surveyed = await survey(project)
  return [
    { topic: "store", sentence: `${store.location} can be read and written.` },
    ...channelDiagnoses(surveyed),
    watchingDiagnosis(surveyed),
  ]
}

/** Whether Stopgap itself is set up to do its work. It runs no job and sends nothing. */
export async function diagnose(
  setting: Setting,
  connect: (setting: Setting) => Promise<Project>,
): Promise<Diagnosis[]> {
  const ofStore = await connect(setting)
    .then((project) => storeDiagnoses(project).finally(() => project.store.close()))
    .catch((error): Diagnosis[] => [
      {
        topic: "store",
        sentence: explain(error),
        next: "Until then plain jobs run and spool, and nothing is watched.",
      },
    ])
  const redact = setting.secrets.redactor()
  return [configDiagnosis(setting), secretsDiagnosis(setting), programsDiagnosis(setting), ...ofStore].map(
    (each) => ({ ...each, sentence: redact(each.sentence) }),
  )
}
