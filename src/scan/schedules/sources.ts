import { readFileSync, realpathSync } from "node:fs"
import { codeOf, messageOf, StopgapError } from "../../core/errors.ts"
import { resolvePath } from "../../host/paths.ts"
import { type Disk, statOf, tidied } from "../disk.ts"
import { crontabJobs } from "./crontab.ts"
import { findSchedules, type Schedules } from "./find.ts"
import {
  cronHonoursZone,
  readUserCrontab,
  systemScheduleFiles,
  USER_CRONTAB,
  userScheduleFiles,
} from "./machine.ts"

export interface Sources {
  /** The real path of the folder to scan. With none, the machine is scanned. */
  readonly root?: string
  /** Crontabs to read, whatever their names. */
  readonly crontabs?: readonly string[]
  /** Where else to look for schedules. Default: "tree" with a root, otherwise "user". */
  readonly discover?: "tree" | "user" | "machine" | "nowhere"
}

/** What `[DIR] [--crontab FILE]` ask for. A crontab by itself is read against the working directory. */
export function sourcesOf(
  dir: string | undefined,
  crontabs: readonly string[],
  otherwise: "user" | "machine",
): Sources {
  if (dir === undefined && crontabs.length === 0) return { discover: otherwise }
  const folder = resolvePath(process.cwd(), dir ?? ".")
  if (!statOf(folder)?.isDirectory()) {
    throw new StopgapError(
      `${dir} is not a folder.`,
      statOf(folder) ? "Give a crontab with --crontab." : "Check the path.",
    )
  }
  const real = (path: string): string => (statOf(path)?.isFile() ? realpathSync(path) : path)
  return {
    root: realpathSync(folder),
    crontabs: crontabs.map((file) => real(resolvePath(process.cwd(), file))),
    discover: dir === undefined ? "nowhere" : "tree",
  }
}

export function readCrontab(file: string): Buffer {
  if (file === USER_CRONTAB) return readUserCrontab() ?? Buffer.alloc(0)
  try {
    return readFileSync(file)
  } catch (error) {
    const cause = codeOf(error) === "ENOENT" ? "there is no such file" : messageOf(error)
    throw new StopgapError(`Cannot read the crontab ${file}: ${cause}.`, "Check --crontab.")
  }
}

export async function schedulesIn(
  { root, crontabs = [], discover = root ? "tree" : "user" }: Sources,
  treeFiles: readonly string[],
  disk: Disk,
): Promise<Schedules> {
  const home = resolvePath("/", "~")
  const host = { home: root ? undefined : home, honoursZone: cronHonoursZone() }
  const files = {
    nowhere: () => [],
    tree: () => treeFiles.filter((file) => !crontabs.includes(file)),
    user: () => userScheduleFiles(disk, home),
    machine: () => [...userScheduleFiles(disk, home), ...systemScheduleFiles(disk)],
  }[discover]()
  const all = [
    ...(root ? crontabs : [USER_CRONTAB]).map((file) =>
      crontabJobs(file, tidied(readCrontab(file).toString()), host),
    ),
    await findSchedules(files, disk, host, root),
  ]
  return { jobs: all.flatMap(({ jobs }) => jobs), unknown: all.flatMap(({ unknown }) => unknown) }
}
