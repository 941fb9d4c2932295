import { type Command, Option } from "commander"
import { messageOf, StopgapError } from "../../core/errors.ts"
import { own } from "../../core/names.ts"
import { writeAtomically } from "../../host/files.ts"
import type { Project } from "../../project.ts"
import { recentRuns } from "../../store/runs.ts"
import { type Status, statusOf } from "../../watch/status.ts"
import { type Survey, survey } from "../../watch/survey.ts"
import { runView } from "../../watch/views.ts"
import { FINDINGS, inProject, withExamples, withJson, withProjectOptions } from "../command.ts"
import { runLines } from "../render/runs.ts"
import {
  datasetDetails,
  findingsSection,
  handoversSection,
  jobDetails,
  overview,
  section,
} from "../render/status.ts"
import { print, printJson } from "../render/terminal.ts"

const RUNS_SHOWN = 5

async function details(
  { store }: Project,
  { plan, now }: Survey,
  status: Status,
  name: string,
): Promise<string[]> {
  const zone = own(plan.jobs, name)?.timezone ?? plan.timezone
  const runs = status.jobs.length > 0 ? (await recentRuns(store, name, RUNS_SHOWN)).map(runView) : []
  return [
    ...findingsSection(status),
    ...status.jobs.flatMap((job) => jobDetails(job, zone, now)),
    ...section("Recent runs", runs.length > 0 ? runLines(runs, zone, "  ") : []),
    ...status.datasets.flatMap((dataset) => datasetDetails(dataset, zone, now)),
    ...handoversSection(status),
  ]
}

async function writePage({ store }: Project, surveyed: Survey, file: string, name?: string): Promise<void> {
  const { snapshotOf } = await import("../../server/dashboard/snapshot.tsx")
  const page = await snapshotOf(store, surveyed, name)
  try {
    writeAtomically(file, page)
  } catch (cause) {
    throw new StopgapError(
      `Cannot write ${file}: ${messageOf(cause)}.`,
      "Give the path of a file that you may write.",
    )
  }
}

export default function define(command: Command): void {
  withExamples(
    withJson(withProjectOptions(command)),
    "stopgap status",
    "stopgap status standup",
    "stopgap status --html /var/www/status.html",
  )
    .description("show how everything stands, from the records; it reads no dataset")
    .argument("[name]", "one job, dataset or handover, in full")
    .addOption(
      new Option("--html <file>", "write it as one page that needs no server, and ages itself").conflicts(
        "json",
      ),
    )
    .action((name: string | undefined, { json, html }: { json?: boolean; html?: string }) =>
      inProject(command, async (project) => {
        const surveyed = await survey(project)
        const status = statusOf(surveyed, name ? [name] : [])
        if (status.findings.length > 0) process.exitCode = FINDINGS
        if (html !== undefined) await writePage(project, surveyed, html, name)
        else if (json) printJson(status)
        else print(name ? await details(project, surveyed, status, name) : overview(status))
      }),
    )
}
