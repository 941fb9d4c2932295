import { basename, dirname, isAbsolute } from "node:path"
import { type Change, habitOf } from "../core/habit.ts"
import { type Instant, MINUTE, SECOND } from "../core/time.ts"
import { captureCommand } from "../host/shell.ts"
import { statOf } from "./disk.ts"
import { languageOf } from "./languages.ts"
import { type Keeper, type Resource, usesOf } from "./model.ts"

const MOST_COMMITS = 500
/** Below this, accounts belong to the system: Linux gives people ids from 1000, and macOS from 501. */
const FIRST_PERSONAL_ID = process.platform === "darwin" ? 501 : 1000
const NOBODY = 65_534

/** A repository's own config can name programs for git to start, so each way of doing that is turned off. */
async function gitLog(folder: string, ...args: readonly string[]): Promise<string> {
  const guarded = "-c core.fsmonitor=false --literal-pathspecs --no-pager log --no-show-signature --no-follow"
  const command = ["git", ...guarded.split(" "), ...args]
  const env = { ...process.env, GIT_ALLOW_PROTOCOL: "none", GIT_NO_LAZY_FETCH: "1" }
  const { stdout, problem } = await captureCommand(command, { cwd: folder, env, timeout: MINUTE })
  return problem ? "" : stdout.trim()
}

export async function lastCommitAt(folder: string): Promise<Instant | undefined> {
  const seconds = await gitLog(folder, "-1", "--format=%ct")
  return seconds ? Number(seconds) * SECOND : undefined
}

/** The commits that changed a file, newest first. After the first, those that also change code are programming, not upkeep. */
export async function changesOf({ path = "" }: Resource): Promise<Change[]> {
  if (!isAbsolute(path) || !statOf(path)?.isFile()) return []
  const options = `-${MOST_COMMITS} --no-renames --full-diff --name-only --format=%x00%at%n%aN`
  const log = await gitLog(dirname(path), ...options.split(" "), "--", basename(path))
  const commits = log.split("\0").slice(1)
  return commits.flatMap((commit, index) => {
    const [seconds, by = "", ...files] = commit.split("\n")
    const isUpkeep = index === commits.length - 1 || !files.some((file) => languageOf(file))
    return isUpkeep ? [{ at: Number(seconds) * SECOND, by }] : []
  })
}

/** The owner of a file says something only if it is a person, and not the one who owns the scripts that read it. */
async function ownerOf(resource: Resource, uid: number): Promise<string | undefined> {
  const isOwnFile = usesOf(resource, "reads").some(
    ({ file }) => (statOf(file)?.uid ?? process.getuid?.()) === uid,
  )
  if (isOwnFile || uid < FIRST_PERSONAL_ID || uid === NOBODY) return undefined
  const { stdout, problem } = await captureCommand(["id", "-un", String(uid)], { cwd: "/", env: process.env })
  return problem ? `user ${uid}` : stdout.trim()
}

/** Who keeps an input up to date: one person, "others" (several people, or a bot), or nobody who can be found. */
export async function keeperOf(
  resource: Resource,
  changes: readonly Change[],
): Promise<Keeper | "others" | undefined> {
  const { path, name } = resource
  const stats = path && isAbsolute(path) ? statOf(path) : undefined
  if (!path || !stats?.isFile()) return undefined
  const habit = habitOf(changes)
  if (habit === "others") return habit
  if (habit) return { resource: name, person: habit.person, lastChangedAt: habit.lastAt, history: habit }
  const person = await ownerOf(resource, stats.uid)
  return person ? { resource: name, person, lastChangedAt: stats.mtimeMs } : undefined
}
