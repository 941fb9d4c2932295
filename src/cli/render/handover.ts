import { relative } from "node:path"
import { spellDay } from "../../core/calendar.ts"
import { spellAnswered } from "../../core/handover/answer.ts"
import { listed } from "../../core/words.ts"
import type { Lookup } from "../../handover/lookup.ts"
import type { RetireReport } from "../../handover/retire.ts"
import { findingView } from "../../watch/views.ts"
import { findingBlocks } from "./findings.ts"
import { paint, printable } from "./terminal.ts"

export function renderLookup({ id, matches, nearest }: Lookup): string[] {
  if (matches.length === 0) {
    const hint = nearest.length ? ` The nearest ${nearest.length > 1 ? "are" : "is"} ${listed(nearest)}.` : ""
    return [printable(`No handover knows the id "${id}".${hint}`)]
  }
  const isOfSeveral = new Set(matches.map(({ handover }) => handover)).size > 1
  return matches.flatMap(({ sentence, handover, title, notes }) => [
    printable(sentence) + (isOfSeveral ? paint("quiet", printable(`  (${handover})`)) : ""),
    ...(title ? [paint("quiet", `  ${printable(title)}`)] : []),
    ...notes.map((note) => paint("warning", `  ${printable(note)}`)),
  ])
}

/** YAML to paste under the handover. */
function draftOf({ name, undescribed, doubtful }: RetireReport): string[] {
  const key = (path: string): string =>
    /^[a-z_][\w-]*[./][\w./-]+$/i.test(path) ? path : JSON.stringify(path)
  const entry = (path: string): string => `${printable(key(path))}: { was: "", now: "" }`
  return [
    `Say what each old file was and what replaced it, under handovers.${name} in the config:`,
    "",
    "    files:",
    ...undescribed.map((path) => `      ${entry(path)}`),
    ...doubtful.map((path) => `      # ${entry(path)} # if it is part of the old system`),
  ]
}

export function renderRetirement(report: RetireReport): string[] {
  const { name, outcome, ids, closed, retiredOn, jobs, findings, undescribed, doubtful } = report
  const folder = `${relative(process.cwd(), report.folder)}/`
  const answered = spellAnswered(ids, closed)
  if (outcome === "already-retired")
    return [`${name} was retired on ${spellDay(retiredOn ?? "")}. Its archive is ${folder}`]
  if (outcome === "ready") return [`${paint("good", `${name} is ready to be retired.`)} ${answered}`]
  if (outcome === "refused") {
    return [
      paint("bad", `${name} cannot be retired yet.`),
      ...(findings.length ? ["", ...findingBlocks(findings.map(findingView))] : []),
      ...(undescribed.length + doubtful.length ? ["", ...draftOf(report)] : []),
    ]
  }
  return [
    `${paint("good", `Retired ${name}.`)} ${answered}`,
    ...(jobs.length
      ? [`${listed(jobs)} ${jobs.length > 1 ? "are" : "is"} no longer started or expected.`]
      : []),
    `The old files are untouched. Keep ${folder} with the config: stopgap lookup answers from it.`,
  ]
}
