import { chmodSync, chownSync, statSync } from "node:fs"
import { basename, join } from "node:path"
import { messageOf, StopgapError } from "../../core/errors.ts"
import { groupBy } from "../../core/group.ts"
import { type Instant, isoTime } from "../../core/time.ts"
import { publish, stagingPath, writeAtomically } from "../../host/files.ts"
import { userFolder } from "../../host/paths.ts"
import { SELF } from "../../package.ts"
import { statOf } from "../disk.ts"
import type { FoundJob, Scan } from "../model.ts"
import { installUserCrontab, USER_CRONTAB } from "../schedules/machine.ts"
import { readCrontab } from "../schedules/sources.ts"
import { expectable } from "../schedules/timing.ts"
import { type Rewritten, unwrapCrontab, withSweep, wrapCrontab } from "./wrap.ts"

export interface CrontabChange extends Rewritten {
  readonly file: string
  readonly before: Buffer
}

function changes(
  { jobs }: Scan,
  rewrite: (file: string, contents: Buffer, jobs: readonly FoundJob[]) => Rewritten,
): CrontabChange[] {
  const byFile = groupBy(
    jobs.filter(({ scheduler }) => scheduler === "cron"),
    ({ file }) => file,
  )
  // A pipe has been read, and cannot be written back.
  const lasting = [...byFile].filter(([file]) => file === USER_CRONTAB || statOf(file)?.isFile())
  return lasting.map(([file, jobs]) => {
    const before = readCrontab(file)
    return { file, before, ...rewrite(file, before, jobs) }
  })
}

/** A job that the config does not declare carries its schedule on its line. */
export function wrappings(scan: Scan, config: string, isDeclared: (job: string) => boolean): CrontabChange[] {
  const wrapperOf = ({ name, schedules, timezone }: FoundJob): string[] => {
    const flags = [
      ...expectable(schedules).flatMap((schedule) => ["--expected", schedule]),
      ...(timezone ? ["--timezone", timezone] : []),
    ]
    return [...SELF, "run", name, "--config", config, ...(isDeclared(name) ? [] : flags)]
  }
  const isSwept = scan.jobs.some(
    ({ stopgap, command }) => stopgap === "is-it" && /\b(tick|serve)\b/.test(command),
  )
  return changes(scan, (file, before, jobs) => {
    const wrappers = new Map(jobs.filter(({ stopgap }) => !stopgap).map((job) => [job.line, wrapperOf(job)]))
    const { contents, left } = wrapCrontab(file, before, wrappers)
    // A file may be a copy that no cron reads, and there may be several.
    const needsSweep = file === USER_CRONTAB && !isSwept
    return {
      left,
      contents: needsSweep ? withSweep(contents, [...SELF, "tick", "--config", config]) : contents,
    }
  })
}

export function unwrappings(scan: Scan): CrontabChange[] {
  return changes(scan, unwrapCrontab)
}

/** Cron ignores a file in cron.d that has the wrong owner or mode, so the new one takes the old one's. */
function replaceFile(file: string, contents: Buffer): void {
  const { mode, uid, gid } = statSync(file)
  const staged = stagingPath(file)
  try {
    writeAtomically(staged, contents, 0o600)
    if (process.getuid?.() === 0) chownSync(staged, uid, gid)
    chmodSync(staged, mode)
    publish(staged, file)
  } catch (error) {
    throw new StopgapError(`Cannot write ${file}: ${messageOf(error)}.`, "Run this as its owner.")
  }
}

/** Installs the change after saving the old crontab, and returns where that is. */
export function install({ file, before, contents }: CrontabChange, now: Instant): string {
  if (!readCrontab(file).equals(before))
    throw new StopgapError(`${file} changed just now, so it was left alone.`, "Run this again.")
  const name = file === USER_CRONTAB ? "crontab" : basename(file)
  const stem = join(userFolder("STATE"), "backups", `${name}-${isoTime(now).replace(/\W|\.\d+/g, "")}`)
  let backup = `${stem}.bak`
  for (let copy = 2; statOf(backup); copy++) backup = `${stem}-${copy}.bak`
  writeAtomically(backup, before, 0o600)
  if (file === USER_CRONTAB) installUserCrontab(contents)
  else replaceFile(file, contents)
  return backup
}
