import { groupBy } from "../../core/group.ts"
import { counted, figure, listed, shortened } from "../../core/words.ts"
import { distinct, type Place } from "../../scan/model.ts"
import type { JobReport, ScanReport } from "../../scan/report.ts"
import { type Cell, table } from "./table.ts"
import { paint, printable } from "./terminal.ts"

const MOST_LISTED = 20
const MOST_READERS = 3
const WIDEST_COMMAND = 110

const quiet = (text: string): Cell => ({ text, tone: "quiet" })
const placeOf = ({ file, line }: Place): string => `${file}:${line}`

function section(title: string, lines: readonly string[]): string[] {
  return lines.length ? [paint("strong", title), ...lines, ""] : []
}

function capped(rows: readonly (readonly Cell[])[], indent: string): string[] {
  const more = rows.length - MOST_LISTED
  const lines = table(rows.slice(0, MOST_LISTED), { indent, widestCell: 80 })
  return more > 0
    ? [...lines, indent + paint("quiet", `and ${figure(more)} more, which --json lists`)]
    : lines
}

function jobLines(
  job: JobReport,
  readers: ReadonlyMap<string, readonly (Place & { name: string })[]>,
): string[] {
  const evidence = distinct(job.evidence, ({ mode, name }) => mode + name).sort(
    (a, b) => Number(a.mode === "reads") - Number(b.mode === "reads"),
  )
  const rows = evidence.flatMap((use) => {
    const others = new Set(use.mode === "writes" ? readers.get(use.name)?.map(({ name }) => name) : [])
    others.delete(job.name)
    const readBy = others.size ? `read by ${listed([...others], MOST_READERS)}` : ""
    return [[quiet(use.mode), use.name, quiet(placeOf(use)), readBy]]
  })
  return [
    ...table(
      [
        [
          { text: job.name, tone: "strong" },
          [job.schedule, job.timezone].filter(Boolean).join(" "),
          quiet(job.origin),
        ],
      ],
      { indent: "  " },
    ),
    `    ${paint("quiet", shortened(printable(job.command), WIDEST_COMMAND))}`,
    ...capped(rows, "    "),
  ]
}

function findingLines({ findings }: ScanReport): string[] {
  return [...groupBy(findings, ({ code }) => code)].flatMap(([code, group]) =>
    group.flatMap((finding, index) => [
      ...table(
        [
          [
            { text: code, tone: code === "second-reader" ? "warning" : "bad" },
            finding.subject,
            quiet(placeOf(finding)),
          ],
        ],
        { indent: "  ", widestCell: 200 },
      ),
      `    ${printable(finding.sentence)}`,
      ...(finding.next === group[index + 1]?.next ? [] : [`    ${paint("quiet", printable(finding.next))}`]),
    ]),
  )
}

export function renderScan(report: ScanReport): string[] {
  const { jobs, findings, unknown, skipped, files } = report
  const readers = new Map(report.datasets.map(({ name, readers }) => [name, readers]))
  const summary = `${counted(jobs.length, "job")} and ${counted(findings.length, "finding")} in ${counted(files, "file")}.`
  return [
    ...section(
      "Jobs",
      jobs.flatMap((job, index) => [...(index ? [""] : []), ...jobLines(job, readers)]),
    ),
    ...section("Findings", findingLines(report)),
    ...section(
      "Unknown",
      capped(
        unknown.map((note) => [quiet(placeOf(note)), note.sentence]),
        "  ",
      ),
    ),
    ...section(
      "Skipped",
      capped(
        skipped.map(({ file, reason }) => [file, quiet(reason)]),
        "  ",
      ),
    ),
    `${summary} ${jobs.length ? "stopgap init turns this into a config." : "Name a crontab that was missed with --crontab."}`,
  ]
}
