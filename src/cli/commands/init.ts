import { dirname } from "node:path"
import { type Command, Option } from "commander"
import { planWithoutConfig } from "../../config/load.ts"
import { resolvePath } from "../../host/paths.ts"
import { settingOf } from "../../open.ts"
import type { CrontabChange } from "../../scan/init/crontabs.ts"
import type { Scan } from "../../scan/model.ts"
import { FINDINGS, openOptions, withExamples } from "../command.ts"
import { print, printable } from "../render/terminal.ts"
import { scanWithProgress, withScanArguments } from "../scanning.ts"

interface Options {
  readonly crontab?: string[]
  readonly apply?: boolean
  readonly undo?: boolean
}

const isChanged = ({ before, contents }: CrontabChange): boolean => !before.equals(contents)

async function show(changes: readonly CrontabChange[]): Promise<void> {
  const { diffLines } = await import("../render/init.ts")
  print([...changes.flatMap(diffLines), ""])
}

async function installAll(changes: readonly CrontabChange[], verb: string): Promise<void> {
  const { install } = await import("../../scan/init/crontabs.ts")
  for (const change of changes.filter(isChanged)) {
    const backup = install(change, Date.now())
    print(printable(`${verb} ${change.file}. The old one is saved as ${backup}.`))
  }
}

async function undo(scan: Scan): Promise<void> {
  const { unwrappings } = await import("../../scan/init/crontabs.ts")
  const changes = unwrappings(scan).filter(isChanged)
  if (changes.length === 0) print("No line is wrapped by stopgap init, so there is nothing to undo.")
  else await show(changes)
  await installAll(changes, "Restored")
}

async function begin(scan: Scan, named: string | undefined, apply: boolean): Promise<void> {
  const { configIn, initialise } = await import("../../scan/init/init.ts")
  const { configLine } = await import("../render/init.ts")
  const config = named ? resolvePath(process.cwd(), named) : configIn(scan.root ?? process.cwd())
  const result = await initialise(scan, config, settingOf(planWithoutConfig(dirname(config)), {}))
  print(configLine(result))
  await show(result.changes)
  if (!result.draft && !apply) process.exitCode = FINDINGS
  if (!result.changes.some(isChanged)) print("There is no crontab line to wrap.")
  else if (!apply) print("No crontab was changed. To make this change, run the same command with --apply.")
  else {
    await installAll(result.changes, "Wrapped")
    print("--undo takes it back.")
  }
  if (!result.changes.some(({ contents }) => /stopgap\S* .*\b(tick|serve)\b/.test(contents.toString())))
    print("Missed runs are noticed only while something keeps watch: see stopgap service.")
}

export default function init(command: Command): void {
  withExamples(
    command,
    "stopgap init",
    "stopgap init --apply",
    "stopgap init ~/station --crontab ~/station/jobs.txt",
  )
  withScanArguments(
    command,
    "the folder to scan and to write in (default: your own schedules, and the working directory)",
  )
    .description("draft stopgap.yaml from a scan, and wrap the crontab")
    .option("--config <file>", "the config to write (default: stopgap.yaml)")
    .option("--apply", "change the crontab, after a backup")
    .addOption(new Option("--undo", "unwrap the lines that --apply wrapped").conflicts("apply"))
    .action(async (dir: string | undefined, options: Options) => {
      const { sourcesOf } = await import("../../scan/schedules/sources.ts")
      const scan = await scanWithProgress(sourcesOf(dir, options.crontab ?? [], "user"))
      await (options.undo ? undo(scan) : begin(scan, openOptions(command).config, options.apply ?? false))
    })
}
