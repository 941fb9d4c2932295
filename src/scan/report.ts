import { groupBy } from "../core/group.ts"
import { isoTime, spellDuration } from "../core/time.ts"
import { actorName } from "./findings.ts"
import {
  type Place,
  type Resource,
  type Scan,
  type ScanFinding,
  type Skipped,
  type Unknown,
  usesOf,
} from "./model.ts"
import { shown, shownPlace, UNKNOWN } from "./paths.ts"

interface Evidence extends Place {
  readonly mode: "reads" | "writes"
  readonly name: string
}

export interface JobReport extends Place {
  readonly name: string
  readonly scheduler: string
  readonly schedule: string
  readonly timezone: string | null
  readonly user: string | null
  readonly command: string
  readonly origin: string
  readonly writes: readonly string[]
  readonly reads: readonly string[]
  readonly evidence: readonly Evidence[]
}

interface Party extends Place {
  readonly name: string
  readonly kind: string
}

/** A scan as it is shown and as `--json` prints it, with paths relative to the scanned folder. */
export interface ScanReport {
  readonly root: string | null
  readonly files: number
  readonly jobs: readonly JobReport[]
  readonly datasets: readonly { name: string; writers: readonly Party[]; readers: readonly Party[] }[]
  readonly people: readonly {
    name: string
    keeps: string
    changes: number | null
    every: string | null
    lastChangedAt: string
  }[]
  readonly findings: readonly ScanFinding[]
  readonly unknown: readonly Unknown[]
  readonly skipped: readonly Skipped[]
}

/** What a job touches, or what a finding is about. */
export function notableResources({ resources, findings }: Scan): Resource[] {
  const subjects = new Set(findings.map(({ subject }) => subject))
  return resources.filter(
    ({ name, table, uses }) =>
      subjects.has(name) ||
      (table !== UNKNOWN && uses.some(({ by, mode }) => by.kind === "job" && mode !== "names")),
  )
}

export function reportOf(scan: Scan): ScanReport {
  const { root } = scan
  const placed = <Item extends { readonly file: string }>(item: Item): Item => ({
    ...item,
    file: shown(root, item.file),
  })
  const notable = notableResources(scan)
  const jobUses = groupBy(
    notable.flatMap(({ name, uses }) =>
      uses.flatMap(({ by, mode, file, line }) =>
        by.kind === "job" && mode !== "names" ? [{ job: by.name, mode, name, file, line }] : [],
      ),
    ),
    ({ job }) => job,
  )
  const parties = (resource: Resource, mode: Evidence["mode"]): Party[] =>
    usesOf(resource, mode).map(({ by, file, line }) =>
      placed({ name: actorName(root, by), kind: by.kind, file, line }),
    )
  return {
    root: root ?? null,
    files: scan.fileCount,
    jobs: scan.jobs.map((job) => {
      const evidence = (jobUses.get(job.name) ?? []).map(({ job: _, ...use }) => placed(use))
      const named = (wanted: Evidence["mode"]): string[] => [
        ...new Set(evidence.filter(({ mode }) => mode === wanted).map(({ name }) => name)),
      ]
      const { name, scheduler, command, file, line } = job
      const when = { schedule: job.schedules.join("; "), timezone: job.timezone ?? null }
      return placed({
        name,
        scheduler,
        ...when,
        user: job.user ?? null,
        command,
        origin: shownPlace(root, job),
        file,
        line,
        writes: named("writes"),
        reads: named("reads"),
        evidence,
      })
    }),
    datasets: notable.map((resource) => ({
      name: resource.name,
      writers: parties(resource, "writes"),
      readers: parties(resource, "reads"),
    })),
    people: scan.keepers.map(({ person, resource, history, lastChangedAt }) => ({
      name: person,
      keeps: resource,
      changes: history?.changes ?? null,
      every: history ? spellDuration(history.every) : null,
      lastChangedAt: isoTime(lastChangedAt),
    })),
    findings: scan.findings.map(placed),
    unknown: scan.unknown.map(placed),
    skipped: scan.skipped.map(placed),
  }
}
