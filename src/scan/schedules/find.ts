import { basename, dirname } from "node:path"
import { messageOf } from "../../core/errors.ts"
import { own } from "../../core/names.ts"
import { type Disk, tidied } from "../disk.ts"
import { kindOf, languageOf } from "../languages.ts"
import type { Scheduled, Unknown } from "../model.ts"
import { isInside, isTestFile } from "../paths.ts"
import { type CronHost, crontabJobs } from "./crontab.ts"
import { serviceOf, timerJob } from "./systemd.ts"

export interface Schedules {
  readonly jobs: Scheduled[]
  readonly unknown: Unknown[]
}

const CANDIDATE =
  /cron[^/]*$|\/(jobs|schedules?)(\.txt)?$|\/(cron\.\w+|crontabs?|crons?)\/[^/]+$|\.(timer|plist)(\.\w+)?$|\/\.github\/workflows\/[^/]+\.ya?ml$/i
/** run-parts passes over a name with a dot in it. */
const PERIODIC = /\/cron\.(\w+)\/[\w-]+$/
const INTERVALS = { hourly: "1h", daily: "1d", weekly: "7d", monthly: "31d" }
const TEMPLATE_NAME = /\.(j2|jinja2?|tmpl|tpl|template|erb|in|mustache)$/
const TEMPLATE_MARK = /^[^#\n]*(\{\{\s*[a-z_]|\{%\s|<%)/im

/** A crontab has no fixed name, so under an unusual one most of its lines must be cron's. */
function asCrontab(file: string, text: string, host: CronHost): Schedules | undefined {
  if (languageOf(file, text) && !/\.cron|crontab/.test(file)) return undefined
  const found = crontabJobs(file, text, host)
  const fewest = /crontab(\.txt)?$|\.cron$|\/cron\.d\//.test(file) ? 1 : Math.max(1, found.unknown.length)
  return found.jobs.length >= fewest ? found : undefined
}

/** A script in cron.daily or its kin. The hour is the machine's choice. */
function asPeriodic(file: string, interval: string): Scheduled {
  const place = { file, line: 1 }
  const steps = [{ ...place, command: [file], cwd: "/", variables: {} }]
  return { ...place, scheduler: "run-parts", schedules: [`every ${interval}`], steps, flaws: [] }
}

function asTimer(file: string, text: string, files: readonly string[], disk: Disk, home?: string): Schedules {
  const name = serviceOf(file, text)
  const candidates = files.filter((path) => [name, name.replace(/@.*\./, "@.")].includes(basename(path)))
  const service = candidates.find((path) => dirname(path) === dirname(file)) ?? candidates[0]
  const serviceText = service && disk.text(service)
  const ownHome = home && isInside(home, file) ? home : undefined
  return {
    jobs: [timerJob(file, text, { file: service ?? file, text: tidied(serviceText ?? "") }, ownHome)],
    unknown: serviceText
      ? []
      : [{ file, line: 1, sentence: `This timer starts ${name}, which was not found.` }],
  }
}

async function schedulesOf(
  file: string,
  units: readonly string[],
  disk: Disk,
  host: CronHost,
): Promise<Schedules | undefined> {
  const only = (job: Scheduled | undefined): Schedules | undefined => job && { jobs: [job], unknown: [] }
  if (TEMPLATE_NAME.test(file)) return disk.skip(file, "a template")
  const interval = own(INTERVALS, PERIODIC.exec(file)?.[1] ?? "")
  if (interval) return only(asPeriodic(file, interval))
  if (file.endsWith(".plist")) {
    const { launchdJob } = await import("./launchd.ts")
    const bytes = disk.bytes(file)
    return bytes && only(launchdJob(file, bytes))
  }
  const isWorkflow = file.includes("/.github/workflows/")
  if (!isWorkflow && kindOf(file) && !/\.(txt|conf|cfg)$/.test(file)) return undefined
  const text = tidied(disk.text(file) ?? "")
  if (isWorkflow) return only((await import("./workflow.ts")).workflowJob(file, text))
  if (TEMPLATE_MARK.test(text)) return disk.skip(file, "a template")
  return file.endsWith(".timer") ? asTimer(file, text, units, disk, host.home) : asCrontab(file, text, host)
}

/** The jobs that these files schedule. Those among a project's test fixtures schedule nothing. */
export async function findSchedules(
  files: readonly string[],
  disk: Disk,
  host: CronHost,
  root = "",
): Promise<Schedules> {
  const units = files.filter((file) => file.endsWith(".service"))
  const candidates = files.filter(
    (file) => CANDIDATE.test(file.slice(root.length)) && !isTestFile(file.slice(root.length)),
  )
  const found: Schedules[] = []
  // The schedule nearest the top has the first say in where the tree is deployed.
  for (const file of candidates.sort().sort((a, b) => a.split("/").length - b.split("/").length)) {
    const schedules = await schedulesOf(file, units, disk, host).catch((error) =>
      disk.skip(file, `malformed: ${messageOf(error).split("\n")[0]}`),
    )
    if (schedules) found.push(schedules)
  }
  return { jobs: found.flatMap(({ jobs }) => jobs), unknown: found.flatMap(({ unknown }) => unknown) }
}
