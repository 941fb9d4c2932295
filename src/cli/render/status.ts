import { spellDay, type Zone } from "../../core/calendar.ts"
import { ago, type Instant } from "../../core/time.ts"
import { counted, figure, listed } from "../../core/words.ts"
import type { DatasetStatus, JobStatus, Status } from "../../watch/status.ts"
import { findingBlocks } from "./findings.ts"
import { countsText, labelled, momentText, outcomeCell } from "./runs.ts"
import { type Cell, table } from "./table.ts"
import { paint } from "./terminal.ts"

const INDENT = "  "
const RETIRED: Cell = { text: "retired", tone: "quiet" }

export function section(title: string, lines: readonly string[]): string[] {
  return lines.length > 0 ? ["", paint("strong", title), ...lines] : []
}

function standingCell({ activity, lastOutcome, retired }: JobStatus): Cell {
  if (retired) return RETIRED
  if (activity.kind === "running") return outcomeCell("running")
  if (activity.kind === "not-started") return { text: "missed", tone: "bad" }
  return lastOutcome ? outcomeCell(lastOutcome) : { text: "–", tone: "quiet" }
}

function whenCell(time: string | null, now: Instant, otherwise = "never"): Cell {
  return time ? ago(Date.parse(time), now) : { text: otherwise, tone: "quiet" }
}

function jobTable(jobs: readonly JobStatus[], now: Instant): string[] {
  const rows = jobs.map((job): Cell[] => {
    const doing = job.activity.kind === "active" ? countsText(job.lastCounts) : job.activity.sentence
    const period = job.period && `${job.period.id} ${job.period.state}`
    const times = [
      whenCell(job.lastStartedAt, now),
      whenCell(job.lastAnsweredAt, now),
      whenCell(job.lastOkAt, now),
      whenCell(job.nextDueAt, now, "–"),
    ]
    return [job.name, standingCell(job), ...times, [period, doing].filter(Boolean).join(" · ")]
  })
  return rows.length > 0
    ? table(rows, { indent: INDENT, head: ["", "", "Started", "Answered", "Ok", "Due", ""] })
    : []
}

export function jobDetails(job: JobStatus, zone: Zone, now: Instant): string[] {
  const cursor =
    job.cursor &&
    `${job.cursor.value ?? "none yet"}${job.cursor.version ? `, under version ${job.cursor.version}` : ""}`
  const pairs = [
    ["Standing", standingCell(job)],
    ["Now", job.activity.sentence],
    ["Schedule", job.schedule.length > 0 ? `${job.schedule.join("; ")} (${zone})` : "none"],
    ["Last started", momentText(job.lastStartedAt, zone, now)],
    ["Last answered", momentText(job.lastAnsweredAt, zone, now)],
    ["Last ok", momentText(job.lastOkAt, zone, now)],
    ["Counts", countsText(job.lastCounts)],
    ["Period", job.period && `${job.period.id} is ${job.period.state}`],
    ["Cursor", cursor],
    ["Due", job.nextDueAt && momentText(job.nextDueAt, zone, now)],
    ["Next", job.nextRun],
  ] as const
  return section(job.name, labelled(pairs, INDENT))
}

export function findingsSection({ findings }: Status): string[] {
  if (findings.length === 0) return [paint("good", "No findings.")]
  return [paint("strong", counted(findings.length, "finding")), ...findingBlocks(findings, INDENT)]
}

function rowsCell({ rows, mirror, observedAt }: DatasetStatus): Cell {
  if (rows === null)
    return observedAt ? { text: "unreadable", tone: "bad" } : { text: "–", tone: "quiet", right: true }
  if (!mirror || mirror.state === "same") return { text: figure(rows), right: true }
  return {
    text: `${figure(rows)} of ${figure(mirror.sourceRows)}`,
    tone: mirror.state === "behind" ? "warning" : "bad",
    right: true,
  }
}

function datasetTable(datasets: readonly DatasetStatus[], now: Instant): string[] {
  const rows = datasets.map((dataset): Cell[] => {
    const { name, observedAt, age, mirror } = dataset
    if (dataset.retired) return [name, "", RETIRED]
    const remarks = observedAt
      ? [age?.sentence, mirror?.state === "behind" && mirror.sentence]
      : ["`stopgap check` looks at it."]
    return [name, rowsCell(dataset), whenCell(observedAt, now), remarks.filter(Boolean).join(" ")]
  })
  return rows.length > 0
    ? table(rows, { indent: INDENT, head: ["", { text: "Rows", right: true }, "Looked at", ""] })
    : []
}

export function datasetDetails(dataset: DatasetStatus, zone: Zone, now: Instant): string[] {
  const { age } = dataset
  const pairs = [
    ["Rows", dataset.rows === null ? "unknown" : figure(dataset.rows)],
    ["Age", age?.sentence],
    ["Range", age?.oldest && age.newest && `${spellDay(age.oldest)} to ${spellDay(age.newest)}`],
    ["Mirror", dataset.mirror?.sentence],
    ["Produced by", listed(dataset.producers)],
    ["Read by", listed(dataset.readers)],
    ["Looked at", momentText(dataset.observedAt, zone, now)],
  ] as const
  return section(dataset.name, labelled(pairs, INDENT))
}

export function handoversSection({ handovers }: Status): string[] {
  const rows = handovers.map(({ name, sentence }) => [name, sentence])
  return section("Handovers", table(rows, { indent: INDENT }))
}

function nodeTable(nodes: Status["nodes"], now: Instant): string[] {
  const tones = { up: "good", silent: "bad", stopped: "quiet" } as const
  const rows = nodes.map(({ name, state, lastSeenAt }): Cell[] => [
    name,
    { text: state, tone: tones[state] },
    `last seen ${ago(Date.parse(lastSeenAt), now)}`,
  ])
  return table(rows, { indent: INDENT })
}

export function overview(status: Status): string[] {
  if (status.jobs.length + status.datasets.length + status.findings.length === 0) {
    return [
      "Nothing is watched yet. Wrap a job:",
      "",
      `${INDENT}stopgap run backup --expected '0 3 * * *' -- ./backup.sh`,
    ]
  }
  const now = Date.parse(status.at)
  return [
    ...findingsSection(status),
    ...section("Jobs", jobTable(status.jobs, now)),
    ...section("Datasets", datasetTable(status.datasets, now)),
    ...handoversSection(status),
    ...section("Nodes", nodeTable(status.nodes, now)),
  ]
}
