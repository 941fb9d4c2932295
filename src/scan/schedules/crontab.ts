import { basename } from "node:path"
import { parse } from "unbash"
import { isZone } from "../../core/calendar.ts"
import type { Flaw, Place, Scheduled, Unknown } from "../model.ts"

const SETTING = /^\s*([A-Za-z_]\w*)\s*=\s*(.*?)\s*$/
const FIELD = String.raw`(?:[\d*,/~-]|mon|tue|wed|thu|fri|sat|sun|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)+`
const ENTRY = new RegExp(String.raw`^\s*(@[a-z]+|${FIELD}(?:[ \t]+${FIELD}){4})[ \t]+(?=\S)`, "i")
const USER = /^([a-z_][\w.-]*)[ \t]+(?=\S)/i
const USUAL_USER = /^(root|www-data|nobody|apache|nginx|postgres|ubuntu|pi)$/

/** One line, cut so that `lead + command + input` is the line again. */
export interface CronEntry {
  readonly line: number
  readonly schedule: string
  readonly user?: string
  /** The settings above it. */
  readonly variables: Readonly<Record<string, string>>
  readonly lead: string
  /** Up to the first unescaped %, with its escapes. */
  readonly command: string
  /** From that % on. */
  readonly input: string
}

export interface Crontab {
  readonly entries: readonly CronEntry[]
  /** The lines that are no comment, setting or entry. */
  readonly strays: readonly number[]
}

/** /etc/crontab and the files of cron.d name a user before each command. A copy of one shows it by its users, or is named after one. */
function hasUsers(file: string, lines: readonly string[]): boolean {
  if (/\/cron\.d\/[^/]+$|\/etc\/crontab$/.test(file)) return true
  const users = lines
    .filter((line) => ENTRY.test(line))
    .map((line) => USER.exec(line.replace(ENTRY, ""))?.[1])
  return users.every(Boolean) && users.some((user = "") => USUAL_USER.test(user) || user === basename(file))
}

export function parseCrontab(file: string, text: string): Crontab {
  const lines = text.split("\n")
  const isSystemForm = hasUsers(file, lines)
  const entries: CronEntry[] = []
  const strays: number[] = []
  let variables: Record<string, string> = {}
  for (const [index, line] of lines.entries()) {
    const [, name, value = ""] = SETTING.exec(line) ?? []
    const [times, schedule] = ENTRY.exec(line) ?? []
    if (name) variables = { ...variables, [name]: value.replace(/^(["'])(.*)\1$/, "$2") }
    else if (times && schedule) {
      const [userField = "", user] = (isSystemForm && USER.exec(line.slice(times.length))) || []
      const lead = times + userField
      const command = /^(?:\\.?|[^\\%])*/s.exec(line.slice(lead.length))?.[0] ?? ""
      const input = line.slice(lead.length + command.length)
      entries.push({
        line: index + 1,
        schedule: schedule.replace(/\s+/g, " "),
        user,
        variables,
        lead,
        command,
        input,
      })
    } else if (!/^\s*(#|$)/.test(line)) strays.push(index + 1)
  }
  return { entries, strays }
}

/** A % that sets off input for the command is meant. One inside quotes, a date format, a URL or a path is not. */
function cutCommand({ command, input }: CronEntry, place: Place): Flaw[] {
  const isMidWord = /\s\+\S*$|\/\/\S*$/.test(command) || /[-_/=]$/.test(command)
  if (!input || /\s#/.test(command) || !(isMidWord || parse(command).errors?.length)) return []
  return [
    {
      ...place,
      code: "cut-command",
      sentence: `Cron ends this command at its first %, so the shell gets only what comes before "${input.slice(0, 3)}".`,
      next: "Write each % as \\%.",
    },
  ]
}

function ignoredZone({ variables, schedule }: CronEntry, place: Place): Flaw[] {
  if (!variables.CRON_TZ || schedule === "@reboot") return []
  return [
    {
      ...place,
      code: "zone-ignored",
      sentence: `CRON_TZ=${variables.CRON_TZ} has no effect under the cron of Debian, Ubuntu or macOS: this line runs by the host's clock.`,
      next: "Write the time in the host's zone, or let Stopgap start the job with schedule: and timezone:.",
    },
  ]
}

export interface CronHost {
  /** The home folder of the crontab's owner, if that is known. */
  readonly home?: string
  readonly honoursZone: boolean
}

export function crontabJobs(
  file: string,
  text: string,
  host: CronHost,
): { jobs: Scheduled[]; unknown: Unknown[] } {
  const { entries, strays } = parseCrontab(file, text)
  const jobs = entries.map((entry): Scheduled => {
    const place = { file, line: entry.line }
    const home = entry.variables.HOME ?? (entry.user ? undefined : host.home)
    const zone = entry.variables.CRON_TZ
    const variables = { PATH: "/usr/bin:/bin", ...(home && { HOME: home }), ...entry.variables }
    return {
      ...place,
      scheduler: "cron",
      schedules: [entry.schedule],
      timezone: host.honoursZone && zone && isZone(zone) ? zone : undefined,
      user: entry.user,
      steps: [
        { ...place, command: entry.command.replaceAll("\\%", "%").trimEnd(), cwd: home ?? "", variables },
      ],
      flaws: [...cutCommand(entry, place), ...(host.honoursZone ? [] : ignoredZone(entry, place))],
    }
  })
  return {
    jobs,
    unknown: strays.map((line) => ({
      file,
      line,
      sentence: "This line is neither a setting nor a schedule with a command.",
    })),
  }
}
