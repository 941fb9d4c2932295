import { type Command, Option } from "commander"
import { spellMoment } from "../../core/calendar.ts"
import { StopgapError } from "../../core/errors.ts"
import { ago, type Duration, isoTime } from "../../core/time.ts"
import { userName } from "../../host/machine.ts"
import type { Project } from "../../project.ts"
import { listMutes, type MutedSubject, mute, unmute } from "../../watch/mutes.ts"
import { durationArgument, inProject, withExamples, withJson, withProjectOptions } from "../command.ts"
import { table } from "../render/table.ts"
import { print, printJson } from "../render/terminal.ts"

interface Options {
  readonly for?: Duration
  readonly off?: boolean
  readonly json?: boolean
}

export default function muteCommand(command: Command): void {
  withExamples(
    withJson(withProjectOptions(command)),
    "stopgap mute backup --for 2h",
    "stopgap mute backup --off",
  )
    .description("hold back the notices of a job or dataset, or list what is muted")
    .argument("[name]", "a job or dataset")
    .option("--for <duration>", "how long, such as 2h or 3d", durationArgument)
    .addOption(new Option("--off", "end the mute now").conflicts("for"))
    .action((name: string | undefined, options: Options) =>
      inProject(command, async (project) => {
        const said = await change(project, name, options)
        const mutes = await listMutes(project)
        if (options.json) printJson({ mutes: mutes.map(asJson) })
        else print(said ?? listing(project, mutes))
      }),
    )
}

/** Resolves to what was done, or to nothing when only the list is wanted. */
async function change(
  project: Project,
  name: string | undefined,
  options: Options,
): Promise<string | undefined> {
  if (name === undefined) {
    if (options.for === undefined && !options.off) return undefined
    throw new StopgapError("Name the job or dataset.", 'For example: "stopgap mute backup --for 2h".')
  }
  if (options.off)
    return (await unmute(project, name)) ? `${name} is no longer muted.` : `${name} was not muted.`
  if (!options.for) {
    throw new StopgapError(`Say for how long to mute ${name}.`, "Add --for 2h, or --off to end a mute.")
  }
  const { until } = await mute(project, name, options.for, userName())
  return `${name} is muted until ${spellMoment(until, project.plan.timezone)}. Whatever is wrong then will be told.`
}

function listing({ plan, clock }: Project, mutes: readonly MutedSubject[]): string[] {
  if (mutes.length === 0) return ["Nothing is muted."]
  const rows = mutes.map(({ subject, subjectKind, until, by = "" }) => [
    subject,
    subjectKind,
    `${spellMoment(until, plan.timezone)} (${ago(until, clock())})`,
    by,
  ])
  return table(rows, { head: ["NAME", "KIND", "UNTIL", "BY"] })
}

function asJson({ since, until, by, ...subject }: MutedSubject): object {
  return { ...subject, since: isoTime(since), until: isoTime(until), by: by ?? null }
}
