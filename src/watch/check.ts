import { sortFindings } from "../core/finding.ts"
import { isRetired } from "../core/handover/retired.ts"
import { own } from "../core/names.ts"
import { neighboursOf } from "../core/plan/dataset.ts"
import type { Project } from "../project.ts"
import { checkNames, findingsAbout } from "./status.ts"
import { survey } from "./survey.ts"
import { type FindingView, findingView } from "./views.ts"

/** A job is judged with what it produces, since a person's step counts as done when that changes. */
async function lookAtDatasets(project: Project, names: readonly string[]): Promise<void> {
  const { jobs, datasets } = project.plan
  const wanted = new Set(names.flatMap((name) => [name, ...(own(jobs, name)?.produces ?? [])]))
  const chosen = Object.keys(datasets).filter(
    (name) => (names.length === 0 || wanted.has(name)) && !isRetired(project.plan, "dataset", name),
  )
  if (chosen.length === 0) return
  const { observeDatasets } = await import("../measure/observe.ts")
  await observeDatasets(project, chosen)
}

async function lookAtHandovers(project: Project, names: readonly string[]): Promise<void> {
  const chosen = Object.keys(project.plan.handovers).filter(
    (name) => names.length === 0 || names.includes(name),
  )
  if (chosen.length === 0) return
  const { observeHandovers } = await import("../handover/look.ts")
  await observeHandovers(project, chosen)
}

/** Looks at the data now, and resolves to what is wrong with the named subjects, or with all. It sends nothing. */
export async function check(
  project: Project,
  names: readonly string[] = [],
): Promise<{ findings: FindingView[] }> {
  await lookAtDatasets(project, names)
  await lookAtHandovers(project, names)
  const { plan, findings } = await survey(project)
  checkNames(plan, names)
  // A dataset that could not be held against its source, or against what it refers to, has not been found good.
  const neighbours = names.flatMap((name) => {
    const dataset = own(plan.datasets, name)
    return dataset ? neighboursOf(plan, dataset) : []
  })
  const unread = findings.filter(({ code, subject }) => code === "unreadable" && neighbours.includes(subject))
  return {
    findings: sortFindings([...new Set([...findingsAbout(findings, names), ...unread])]).map(findingView),
  }
}
