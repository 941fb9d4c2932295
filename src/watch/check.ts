import type { Project } from "../project.ts"
import { checkNames, findingsAbout } from "./status.ts"
import { survey } from "./survey.ts"
import { type FindingView, findingView } from "./views.ts"

/** Looks at the data now, and resolves to what is wrong with the named subjects, or with all. It sends nothing. */
export async function check(
  project: Project,
  names: readonly string[] = [],
): Promise<{ findings: FindingView[] }> {
  const { plan, findings } = await survey(project)
  checkNames(plan, names)
  return { findings: findingsAbout(findings, names).map(findingView) }
}
