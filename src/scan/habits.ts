// Two habits that make a job look better than it is: hiding an exit code, and marking work done before it is.
import { basename } from "node:path"
import { shortened } from "../core/words.ts"
import { kindOf, languageRunBy } from "./languages.ts"
import type { Flaw, Place } from "./model.ts"
import { withoutCredentials } from "./naming.ts"
import { isKnownProgram } from "./shell/programs.ts"

/** A command whose failure means that the job failed. */
export interface Work extends Place {
  readonly name: string
  readonly path: string
  /** It takes the result somewhere that lasts. */
  readonly isDurable: boolean
}

export interface Marker extends Place {
  readonly path: string
  /** The last work before it. */
  readonly follows?: Work
}

const DURABLE = /^(git (push|commit)|rsync|scp|rclone|aws|gsutil|restic|borg)$/
const FETCHES = /^(curl|wget|pg_dump|pg_dumpall|mysqldump|mariadb-dump|mongodump|psql|mysql|tar|git pull)$/
const PING = /hc-ping|healthchecks|\/ping\b|cronitor|\/api\/push|ntfy|hooks\.slack|discord|telegram/
const HOUSEKEEPING = /^(delete|deletefile|purge|rm|ls\w*|unlock|self-?update|--version)$/
const AFTERTHOUGHT = /notif|alert|clean|prune|ping|mail/i
const MARKER =
  /(^|[-_.])(done|stamp|marker|success|complete|completed|finished|synced|ok|last[-_]?(run|sync|success|ok|backup|import|update|poll|check|fetch|export)\w*)($|[-_.])/i
const NOT_A_MARKER = /start|attempt|begin|lock|pid|running|\.log$/i

/** The user's own programs and well-known transfers count. In a scheduled line, so does any program but the plain tools. */
export function workIn(argv: readonly string[], place: Place, isScheduledLine: boolean): Work | undefined {
  const [program = "", ...args] = argv
  const name = basename(program)
  if (languageRunBy(name) === "shell" && args[0] === "-c")
    return workIn(args[1]?.split(" ") ?? [], place, false)
  const script =
    languageRunBy(name) && !args.some((arg) => /^-[cer]?$/.test(arg))
      ? args.find((arg) => !arg.startsWith("-"))
      : undefined
  const isOwnProgram = /^\.\.?\//.test(program) || (program.includes("/") && kindOf(program) !== undefined)
  if (script || isOwnProgram)
    return {
      ...place,
      path: script ?? program,
      name: basename(script ?? program),
      isDurable: /push|sync|upload|publish|deploy/.test(basename(script ?? program)),
    }
  const title = name === "git" ? `git ${args.find((arg) => /^(push|commit|pull)$/.test(arg))}` : name
  const isStranger = isScheduledLine && !isKnownProgram(name) && !languageRunBy(name)
  if (
    !(isStranger || DURABLE.test(title) || FETCHES.test(title)) ||
    args.some((arg) => PING.test(arg) || HOUSEKEEPING.test(arg))
  )
    return undefined
  return { ...place, path: title, name: title, isDurable: DURABLE.test(title) }
}

/** A commit fails whenever nothing changed, and a notice is not the job. */
function mayFail({ name }: Work): boolean {
  return name === "git commit" || AFTERTHOUGHT.test(name)
}

export function hiddenByPipe(work: Work, last: string): Flaw | undefined {
  if (mayFail(work) || /^(grep|read)$/.test(last)) return undefined
  return {
    file: work.file,
    line: work.line,
    code: "hidden-exit",
    sentence: `The pipe into ${last} hides the exit code of ${work.name}.`,
    next: "Run it under bash with set -o pipefail, or write to a file first.",
  }
}

export function hiddenByFallback(work: Work, fallback: string): Flaw | undefined {
  if (mayFail(work)) return undefined
  return {
    file: work.file,
    line: work.line,
    code: "hidden-exit",
    sentence: `"${shortened(withoutCredentials(fallback), 40)}" hides the exit code of ${work.name}.`,
    next: "Remove it, so that a failure counts as one.",
  }
}

/** A file is a marker by its name, or as a guard: the script looks for it first, and never removes it. */
export function isMarker(path: string, isGuard = false): boolean {
  return (isGuard || MARKER.test(basename(path))) && !NOT_A_MARKER.test(basename(path))
}

/** A marker that follows some work is early only if the step that makes the work last is still to come. */
export function earlyMarker({ path, follows, ...place }: Marker, work: Work): Flaw | undefined {
  if (AFTERTHOUGHT.test(work.name) || (follows && (follows.isDurable || !work.isDurable))) return undefined
  return {
    ...place,
    code: "early-marker",
    sentence: `The marker ${basename(path)} is written before ${work.name} on line ${work.line}, so it says done even when that fails.`,
    next: "Write it last, or replace it with once_per: and sync:.",
  }
}
