import { basename, extname } from "node:path"
import type { Instant } from "../core/time.ts"
import { byCodePoint, figure } from "../core/words.ts"
import { Disk } from "./disk.ts"
import { idleWorkflow, judgeResources } from "./findings.ts"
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
import { isPattern } from "./paths.ts"
import { Supplies } from "./producers.ts"
import { filesAround, runsHere } from "./reach.ts"
import { resourcesOf } from "./resources.ts"
import { type Sources, schedulesIn } from "./schedules/sources.ts"
import { scheduleProblem } from "./schedules/timing.ts"
import { type Search, searcher } from "./search.ts"
import { shellLine } from "./shell/quote.ts"
import { Trail } from "./trail.ts"
import { Tree } from "./tree.ts"

export interface ScanOptions extends Sources {
  readonly now: Instant
  /** Names of files whose every use is wanted, also where they are not data. */
  readonly lookFor?: readonly string[]
  readonly onProgress?: (label: string, share?: number) => void
}

interface Followed {
  readonly job: FoundJob
  readonly trail: Trail
}

const FILES_PER_UPDATE = 500

function follow(scheduled: readonly Scheduled[], tree: Tree, disk: Disk): Followed[] {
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

function unreadableSchedules({ schedules, file, line }: FoundJob): Unknown[] {
  const problem = scheduleProblem(schedules)
  return problem ? [{ file, line, sentence: `When this runs is not known: ${problem}.` }] : []
}

/** A script that several jobs run has its flaws once, and is missing once. A crontab's zone is ignored once. */
function faultOf({ code, file, line, sentence }: ScanFinding): string {
  return [file, code === "missing-command" || code === "zone-ignored" || line, sentence].join("\0")
}

function inOrder<Item extends Place & { readonly sentence: string }>(items: readonly Item[]): Item[] {
  const once = distinct(items, (item) =>
    [item.file, item.line, item.sentence, "subject" in item && item.subject].join("\0"),
  )
  return once.sort((a, b) => byCodePoint(a.file, b.file) || a.line - b.line)
}

function usesBy({ job, trail }: Followed): Use[] {
  return trail.accesses.map((access) => ({ ...access, by: { kind: "job", name: job.name } }))
}

function outputNames(uses: readonly Use[]): string[] {
  return uses
    .filter(({ mode, path = "", table }) => mode === "writes" && !table && !isPattern(path) && extname(path))
    .map(({ path = "" }) => basename(path))
}

/** What the files that no job runs do with data. */
function searchAll(
  files: readonly string[],
  jobs: readonly FoundJob[],
  search: Search,
  { onProgress }: ScanOptions,
): Use[] {
  const known = new Set(
    jobs.flatMap(({ file, steps, scripts }) => [file, ...steps.map(({ file }) => file), ...scripts]),
  )
  const usesIn = searcher(search)
  const label = `Looking for readers in ${figure(files.length)} files`
  return files.flatMap((file, index) => {
    if (index % FILES_PER_UPDATE === 0) onProgress?.(label, index / files.length)
    return known.has(file) ? [] : usesIn(file)
  })
}

async function judgeJobs(followed: readonly Followed[], now: Instant): Promise<ScanFinding[]> {
  const findings: ScanFinding[] = []
  for (const { job, trail } of followed) {
    const flaws = [...job.flaws, ...trail.flaws, ...(await idleWorkflow(job, now))]
    for (const flaw of flaws) findings.push({ subjectKind: "job", subject: job.name, ...flaw })
  }
  return distinct(findings, faultOf)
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
  const trails = followed.map(({ trail }) => trail)
  const jobUses = followed.flatMap(usesBy)

  const files = listed.concat(filesAround(options, trails, list))
  const wanted = new Set([...outputNames(jobUses), ...lookFor])
  const uses = jobUses.concat(searchAll(files, jobs, { tree, disk, wanted }, options))
  const resources = resourcesOf(tree, uses)
  const judged = await judgeResources(root, resources, new Supplies(resources, uses, jobs, files, disk))

  return {
    root,
    jobs,
    resources,
    keepers: judged.keepers,
    findings: inOrder([...(await judgeJobs(followed, now)), ...judged.findings]),
    unknown: inOrder([
      ...schedules.unknown,
      ...jobs.flatMap(unreadableSchedules),
      ...trails.flatMap(({ unknown }) => unknown),
      ...judged.unknown,
    ]),
    skipped: disk.skipped.sort((a, b) => byCodePoint(a.file, b.file)),
    fileCount: files.length,
  }
}
