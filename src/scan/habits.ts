// Two habits that make a job look better than it is: hiding an exit code, and marking work done before it is.
import { basename } from "node:path"
import { shortened } from "../core/words.ts"
import { kindOf, languageRunBy } from "./languages.ts"
import { type Flaw, type Place, placeOf } from "./model.ts"
import { withoutCredentials } from "./naming.ts"
import { isKnownProgram } from "./shell/programs.ts"

/** A command whose failure means that the job failed. */
export interface Work extends Place {
  readonly name: string
  readonly path: string
  /** It takes the result somewhere that lasts. */
  readonly isDurable: boolean
  /** It sends something, as a notice does. It is work only if its reply is used. */
  readonly isPost?: boolean
}

export interface Marker extends Place {
  readonly path: string
  /** The last work before it. */
  readonly follows?: Work
}

const DURABLE = /^(git (push|commit)|rsync|scp|rclone|aws|gsutil|restic|borg)$/
const PUBLISHES = /push|sync|upload|publish|deploy/
const FETCHES = /^(curl|wget|psql|mysql|sqlite3|tar|git pull)$/
/** Often run inside `docker exec` or `ssh`, so it counts wherever it stands. */
const DUMP = /^(pg_dump|pg_dumpall|mysqldump|mariadb-dump|mongodump)$/
const PING = /hc-ping|healthchecks|\/ping\b|cronitor|\/api\/push|ntfy|hooks\.slack|discord|telegram/
const POSTS = /^(-d|--data.*|--json)$/
const HOUSEKEEPING = /^(delete|deletefile|purge|rm|ls\w*|list|info|u?mount|unlock|self-?update|--version)$/
const AFTERTHOUGHT = /notif|alert|clean|prune|ping|mail/i
const MARKER =
  /(^|[-_.])(done|stamp|marker|success|complete|completed|finished|synced|ok|last[-_]?(run|sync|success|ok|backup|import|update|poll|check|fetch|export)\w*)($|[-_.])/i
const NOT_A_MARKER = /start|attempt|begin|lock|pid|running|\.log$/i

/** The user's own script that a command runs, by itself or through an interpreter. */
function scriptIn(program: string, args: readonly string[]): string | undefined {
  if (!languageRunBy(basename(program)))
    return /^\.\.?\//.test(program) || (program.includes("/") && kindOf(program)) ? program : undefined
  return args.some((arg) => /^-[cer]?$/.test(arg)) ? undefined : args.find((arg) => !arg.startsWith("-"))
}

function toolIn(name: string, args: readonly string[]): string {
  if (name === "git") return `git ${args.find((arg) => /^(push|commit|pull)$/.test(arg))}`
  const inner = /^(docker|docker-compose|podman|kubectl|ssh)$/.test(name) ? args.join(" ").split(" ") : []
  return inner.find((word) => DUMP.test(word)) ?? name
}

/** The user's own programs and well-known transfers count. In a scheduled line, so does any program but the plain tools. */
export function workIn(argv: readonly string[], place: Place, isScheduledLine: boolean): Work | undefined {
  const [program = "", ...args] = argv
  const name = basename(program)
  if (languageRunBy(name) === "shell" && args[0] === "-c")
    return workIn(args[1]?.split(" ") ?? [], place, false)
  const script = scriptIn(program, args)
  if (script)
    return { ...place, path: script, name: basename(script), isDurable: PUBLISHES.test(basename(script)) }
  const tool = toolIn(name, args)
  const isStranger = isScheduledLine && !isKnownProgram(name) && !languageRunBy(name)
  const counts = isStranger || [DURABLE, FETCHES, DUMP].some((kind) => kind.test(tool))
  const isPost = name === "curl" && !isScheduledLine && args.some((arg) => POSTS.test(arg))
  if (!counts || args.some((arg) => PING.test(arg) || HOUSEKEEPING.test(arg))) return undefined
  return { ...place, path: tool, name: tool, isDurable: DURABLE.test(tool), isPost }
}

/** A commit fails whenever nothing changed, and a notice is not the job. */
function mayFail({ name }: Work): boolean {
  return name === "git commit" || AFTERTHOUGHT.test(name)
}

function hidden(work: Work, by: string, next: string): Flaw | undefined {
  const sentence = `${by} hides the exit code of ${work.name}.`
  return mayFail(work) ? undefined : { ...placeOf(work), code: "hidden-exit", sentence, next }
}

export function hiddenByPipe(work: Work, last: string): Flaw | undefined {
  const next = "Run it under bash with set -o pipefail, or write to a file first."
  return hidden(work, `The pipe into ${last}`, next)
}

export function hiddenByFallback(work: Work, fallback: string): Flaw | undefined {
  const shown = shortened(withoutCredentials(fallback), 40)
  return work.isPost ? undefined : hidden(work, `"${shown}"`, "Remove it, so that a failure counts as one.")
}

/** A file is a marker by its name, or as a guard: the script looks for it first, and never removes it. */
export function isMarker(path: string, isGuard = false): boolean {
  return (isGuard || MARKER.test(basename(path))) && !NOT_A_MARKER.test(basename(path))
}

/** A marker that follows some work is early only if the step that makes the work last is still to come. */
export function earlyMarker({ path, follows, ...place }: Marker, work: Work): Flaw | undefined {
  if (work.isPost || AFTERTHOUGHT.test(work.name) || (follows && (follows.isDurable || !work.isDurable)))
    return undefined
  return {
    ...place,
    code: "early-marker",
    sentence: `The marker ${basename(path)} is written before ${work.name} on line ${work.line}, so it says done even when that fails.`,
    next: "Write it last, or replace it with once_per: and sync:.",
  }
}
