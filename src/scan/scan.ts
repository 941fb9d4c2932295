import { basename, dirname, extname, isAbsolute, join } from "node:path"
import type { Instant } from "../core/time.ts"
import { byCodePoint, figure } from "../core/words.ts"
import { Disk, statOf } from "./disk.ts"
import { idleWorkflow, judgeResources } from "./findings.ts"
import { languageOf } from "./languages.ts"
import {
  distinct,
  type FoundJob,
  type Place,
  type Scan,
  type ScanFinding,
  type Scheduled,
  type Unknown,
  type Use,
} from "./model.ts"
import { Names, nameWish, withoutCredentials } from "./naming.ts"
import { isInside, isPattern, isSystemFile } from "./paths.ts"
import { Supplies } from "./producers.ts"
import { resourcesOf } from "./resources.ts"
import { type Sources, schedulesIn } from "./schedules/sources.ts"
import { scheduleProblem } from "./schedules/timing.ts"
import { searcher } from "./search.ts"
import { shellLine } from "./shell/quote.ts"
import { Trail } from "./trail.ts"
import { Tree } from "./tree.ts"

export interface ScanOptions extends Sources {
  readonly now: Instant
  /** Names of files whose every use is wanted, also where they are not data. */
  readonly lookFor?: readonly string[]
  readonly onProgress?: (label: string, share?: number) => void
}

/** Too wide, or the system's own, to be searched for readers. */
const SHARED_FOLDER = /^\/([^/]*|(etc|run|var\/(log|spool|cache))\/.*|var\/[^/]*)$/
const WEB_ROOTS = ["/var/www", "/srv/www", "/srv/http"]
const ABSOLUTE_PATH = /(?<![^\s'"=<>])\/[^\s'";&|)]+/g
const FILES_PER_UPDATE = 500

/** Whether the schedules are this machine's, and not those of one that the folder is deployed to. */
function runsHere(
  { root, crontabs = [], discover }: Sources,
  jobs: readonly Scheduled[],
  files: readonly string[],
): boolean {
  if (!root) return true
  const paths = jobs
    .filter(({ scheduler }) => scheduler !== "github" && scheduler !== "run-parts")
    .flatMap(({ steps }) =>
      steps.flatMap(({ cwd, command }) => `${cwd} ${shellLine(command)}`.match(ABSOLUTE_PATH) ?? []),
    )
  const scripts = paths.filter((path) => languageOf(path) && !isSystemFile(path))
  if (paths.some((path) => isInside(root, path)) || scripts.some(statOf)) return true
  // A crontab that is handed over by itself is this machine's, unless its scripts turn up in the folder.
  const isHandedOver = discover === "nowhere" || crontabs.some((file) => !isInside(root, file))
  const names = new Set(scripts.map((path) => basename(path)))
  return isHandedOver && !files.some((file) => names.has(basename(file)))
}

function follow(scheduled: readonly Scheduled[], tree: Tree, disk: Disk): { job: FoundJob; trail: Trail }[] {
  const followed = scheduled.map((job) => {
    const trail = new Trail(tree, disk)
    for (const step of job.steps) trail.follow(step, job.scheduler !== "github")
    if (trail.isCutShort) trail.wonder(job, "This job's scripts are too tangled to follow to the end.")
    return { job, trail }
  })
  const names = new Names(followed.flatMap(({ trail }) => trail.wrappedAs ?? []))
  return followed.map(({ job, trail }) => {
    trail.settleUnfound()
    const name = trail.wrappedAs ?? names.take(nameWish(job, trail.work))
    const command = withoutCredentials(job.steps.map(({ command }) => shellLine(command).trim()).join("\n"))
    return {
      trail,
      job: {
        ...job,
        name,
        command,
        stopgap: trail.wrappedAs ? "wraps-it" : trail.startsStopgap ? "is-it" : undefined,
        unfound: trail.unfound,
        scripts: [...trail.scripts],
      },
    }
  })
}

/** With no folder given, readers are looked for around the jobs' scripts and outputs, and among its web pages. */
function foldersAround(trails: readonly Trail[], others: readonly string[]): string[] {
  const paths = trails.flatMap(({ scripts, accesses }) => [
    ...scripts,
    ...accesses.flatMap(({ mode, path }) => (mode === "writes" && path) || []),
  ])
  const project = (folder: string): string =>
    [folder, dirname(folder)].find((candidate) => statOf(join(candidate, ".git"))) ?? folder
  const near = paths
    .filter((path) => isAbsolute(path) && !isSystemFile(path))
    .map((path) => project(dirname(path)))
  const folders = [...new Set([...near.filter((folder) => !SHARED_FOLDER.test(folder)), ...others])].filter(
    statOf,
  )
  return folders.filter((folder) => !folders.some((other) => other !== folder && isInside(other, folder)))
}

function unreadableSchedules({ schedules, file, line }: FoundJob): Unknown[] {
  const problem = scheduleProblem(schedules)
  return problem ? [{ file, line, sentence: `When this runs is not known: ${problem}.` }] : []
}

/** A script that several jobs run has its flaws once, and is missing once. */
function faultOf({ code, file, line, sentence }: ScanFinding): string {
  return [file, code === "missing-command" || line, sentence].join("\0")
}

function inOrder<Item extends Place & { readonly sentence: string }>(items: readonly Item[]): Item[] {
  const once = distinct(items, (item) =>
    [item.file, item.line, item.sentence, "subject" in item && item.subject].join("\0"),
  )
  return once.sort((a, b) => byCodePoint(a.file, b.file) || a.line - b.line)
}

/** Finds scheduled jobs, what they write and read, and who else depends on that. It executes nothing that it finds. */
export async function scan(options: ScanOptions): Promise<Scan> {
  const { root, now, lookFor = [], onProgress } = options
  const disk = new Disk()
  const list = (folder: string): string[] =>
    disk.list(folder, (count) => onProgress?.(`Listing files: ${figure(count)}`))
  const listed = root ? list(root) : []
  const schedules = await schedulesIn(options, listed, disk)
  const tree = new Tree(root, listed, runsHere(options, schedules.jobs, listed))
  const followed = follow(schedules.jobs, tree, disk)
  const jobs = followed.map(({ job }) => job)
  const uses = followed.flatMap(({ job, trail }) =>
    trail.accesses.map((access): Use => ({ ...access, by: { kind: "job", name: job.name } })),
  )

  const trails = followed.map(({ trail }) => trail)
  const { discover = root ? "tree" : "user" } = options
  const around = discover === "tree" ? [] : foldersAround(trails, discover === "machine" ? WEB_ROOTS : [])
  const isOutside = (path: string): boolean => !root || !isInside(root, path)
  const files = listed.concat(around.filter(isOutside).flatMap(list).filter(isOutside))
  const outputs = uses.flatMap(({ mode, path = "", table }) =>
    mode === "writes" && !table && !isPattern(path) ? [basename(path)] : [],
  )
  const usesIn = searcher({
    tree,
    disk,
    wanted: new Set([...outputs.filter((name) => extname(name)), ...lookFor]),
  })
  const known = new Set(
    jobs.flatMap(({ file, steps, scripts }) => [file, ...steps.map(({ file }) => file), ...scripts]),
  )
  for (const [index, file] of files.entries()) {
    if (index % FILES_PER_UPDATE === 0)
      onProgress?.(`Looking for readers in ${figure(files.length)} files`, index / files.length)
    if (!known.has(file)) for (const use of usesIn(file)) uses.push(use)
  }

  const resources = resourcesOf(tree, uses)
  const judged = await judgeResources(root, resources, new Supplies(resources, uses, jobs, files, disk))
  const jobFindings: ScanFinding[] = []
  for (const { job, trail } of followed) {
    const flaws = [...job.flaws, ...trail.flaws, ...(await idleWorkflow(job, now))]
    for (const flaw of flaws) jobFindings.push({ subjectKind: "job", subject: job.name, ...flaw })
  }
  const unknown = [
    ...schedules.unknown,
    ...jobs.flatMap(unreadableSchedules),
    ...trails.flatMap(({ unknown }) => unknown),
    ...judged.unknown,
  ]
  return {
    root,
    jobs,
    resources,
    keepers: judged.keepers,
    findings: inOrder([...distinct(jobFindings, faultOf), ...judged.findings]),
    unknown: inOrder(unknown),
    skipped: disk.skipped.sort((a, b) => byCodePoint(a.file, b.file)),
    fileCount: files.length,
  }
}
