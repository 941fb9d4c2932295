import { withArchives } from "../config/retirements.ts"
import type { Finding } from "../core/finding.ts"
import { deriveFindings, type World } from "../core/findings.ts"
import type { Instant } from "../core/time.ts"
import { handoverStates } from "../handover/states.ts"
import { settle } from "../ledger/settle.ts"
import { withRememberedJobs } from "../ledger/states.ts"
import { adoptEarlierDatasetNames, datasetStates } from "../measure/states.ts"
import type { Project } from "../project.ts"
import { outboxBacklog } from "../store/backlog.ts"
import { LAST_SWEEP, sweeps } from "../store/sweeps.ts"
import { listNodes, type NodeStatus } from "./nodes.ts"

export interface Survey extends World {
  readonly now: Instant
  readonly nodes: readonly NodeStatus[]
  readonly findings: readonly Finding[]
}

/** How everything stands, from the records alone. It reads no dataset and no history. */
export async function survey(project: Project): Promise<Survey> {
  const { store, configProblem } = project
  const jobs = await settle(project, project.clock())
  await adoptEarlierDatasetNames(project)
  const world: World = {
    plan: withRememberedJobs(withArchives(project.plan), jobs),
    configProblem,
    jobs,
    datasets: await datasetStates.all(store),
    handovers: await handoverStates.all(store),
    backlog: await outboxBacklog(store),
    sweep: await sweeps.get(store, LAST_SWEEP),
  }
  const nodes = await listNodes(project)
  const now = project.clock()
  return { ...world, now, nodes, findings: deriveFindings(world, now) }
}
