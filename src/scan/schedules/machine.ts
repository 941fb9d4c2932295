import { spawnSync } from "node:child_process"
import { readFileSync } from "node:fs"
import { basename, dirname, join } from "node:path"
import { codeOf, StopgapError } from "../../core/errors.ts"
import { type Disk, statOf } from "../disk.ts"

/** Stands where a file's path would, for the crontab that only the `crontab` command can reach. */
export const USER_CRONTAB = "crontab -l"

function crontabCommand(argument: string, input?: Buffer): Buffer | undefined {
  const { status, stdout, stderr, error } = spawnSync("crontab", [argument], {
    input,
    env: { ...process.env, LC_ALL: "C" },
    timeout: 30_000,
  })
  if (status === 0) return stdout
  if (!input && (codeOf(error) === "ENOENT" || /no crontab|No such file/i.test(String(stderr))))
    return undefined
  const cause = error?.message ?? String(stderr).trim().replace(/\.$/, "")
  throw new StopgapError(`crontab ${argument} failed: ${cause}.`, "Mend that, or name a file with --crontab.")
}

export function readUserCrontab(): Buffer | undefined {
  return crontabCommand("-l")
}

export function installUserCrontab(contents: Buffer): void {
  crontabCommand("-", contents)
}

/** Cronie and systemd-cron read CRON_TZ; Debian's and Apple's cron do not hold the word at all. */
export function cronHonoursZone(): boolean {
  const programs = [
    "/usr/sbin/cron",
    "/usr/sbin/crond",
    "/usr/bin/crond",
    "/usr/lib/systemd/system-generators/systemd-crontab-generator",
  ]
  return programs.some((program) => {
    try {
      return readFileSync(program).includes("CRON_TZ")
    } catch {
      return false
    }
  })
}

function filesIn(disk: Disk, folder: string): string[] {
  return statOf(folder) ? disk.list(folder).filter((file) => dirname(file) === folder) : []
}

/** A timer that is not enabled starts nothing. */
function unitsIn(disk: Disk, folder: string): string[] {
  const isEnabled = (timer: string): boolean =>
    ["timers", "default", "multi-user"].some((target) =>
      statOf(join(folder, `${target}.target.wants`, basename(timer))),
    )
  return filesIn(disk, folder).filter((file) => !file.endsWith(".timer") || isEnabled(file))
}

export function userScheduleFiles(disk: Disk, home: string): string[] {
  return [
    ...unitsIn(disk, join(home, ".config/systemd/user")),
    ...filesIn(disk, join(home, "Library/LaunchAgents")),
  ]
}

/** Units that came with the system's packages are left out. */
export function systemScheduleFiles(disk: Disk, root = "/"): string[] {
  return [
    ...[join(root, "etc/crontab")].filter(statOf),
    ...filesIn(disk, join(root, "etc/cron.d")).filter((file) => /^[\w-]+$/.test(basename(file))),
    ...unitsIn(disk, join(root, "etc/systemd/system")),
    ...["LaunchAgents", "LaunchDaemons"].flatMap((folder) => filesIn(disk, join(root, "Library", folder))),
  ]
}
