import { type Command, Option } from "commander"
import { type DependencyMap, idOf, mapAround, mapOf } from "../../core/map.ts"
import { UnknownName } from "../../core/names.ts"
import { isoTime } from "../../core/time.ts"
import { without } from "../../core/without.ts"
import { type Survey, survey } from "../../watch/survey.ts"
import { inProject, withExamples, withJson, withProjectOptions } from "../command.ts"
import { absenceLines, mapTree, mermaid } from "../render/map.ts"
import { print, printJson } from "../render/terminal.ts"

interface Options {
  readonly without?: string
  readonly mermaid?: boolean
  readonly json?: boolean
}

function narrowed(map: DependencyMap, name: string | undefined): DependencyMap {
  if (name === undefined) return map
  const ids = map.nodes.filter((node) => node.name === name).map(idOf)
  if (ids.length) return mapAround(map, ids)
  throw new UnknownName(
    "person, job, dataset or reader",
    name,
    map.nodes.map((node) => node.name),
  )
}

function showAbsence(world: Survey, name: string, { json }: Options): void {
  const absence = without(world, name, world.now)
  const losses = absence.losses.map(({ at, rule = null, ...loss }) => ({ ...loss, at: isoTime(at), rule }))
  if (json) printJson({ ...absence, losses })
  else print(absenceLines(absence, world.plan.timezone, world.now))
}

function showMap(map: DependencyMap, options: Options): void {
  if (options.json) printJson(map)
  else if (options.mermaid) print(mermaid(map))
  else
    print(
      map.nodes.length
        ? mapTree(map)
        : "There is nothing to draw yet. stopgap init drafts a config from your crontab.",
    )
}

export default function map(command: Command): void {
  withExamples(
    withJson(withProjectOptions(command)),
    "stopgap map",
    "stopgap map --without buyer",
    "stopgap map --mermaid > map.mmd",
  )
    .description("draw people → jobs → datasets → readers, coloured by state")
    .argument("[name]", "draw only what leads to and from this")
    .option("--without <name>", "say what goes stale, and when, if this person or job stops")
    .addOption(new Option("--mermaid", "print a Mermaid flowchart").conflicts(["json", "without"]))
    .action((name: string | undefined, options: Options) =>
      inProject(command, async (project) => {
        const world = await survey(project)
        if (options.without === undefined) showMap(narrowed(mapOf(world), name), options)
        else showAbsence(world, options.without, options)
      }),
    )
}
