import { once } from "node:events"
import type { Command } from "commander"
import type { Demo } from "../../demo/demo.ts"
import { wholeNumberArgument, withExamples, withJson } from "../command.ts"
import { storyLines } from "../render/demo.ts"
import { findingLines } from "../render/findings.ts"
import { progressLine } from "../render/progress.ts"
import { labelled } from "../render/runs.ts"
import { section } from "../render/status.ts"
import { print, printJson, warn } from "../render/terminal.ts"
import { stopSignal } from "../serving.ts"

interface Options {
  readonly serve?: boolean
  readonly port?: number
  readonly keep?: boolean
  readonly json?: boolean
}

const HUNG_UP = 129
const INTERRUPTED = 130

function report({ dir, scenes, findings }: Demo, isServing: boolean, { keep }: Options): string[] {
  const story = [
    "A month of the examples, really run against a clock that skips ahead.",
    ...storyLines(scenes),
  ]
  if (isServing) return story
  const open = findingLines(findings).map((line) => `  ${line}`)
  const kept = keep ? ["", `It is kept in ${dir}`] : []
  return [...story, ...section("Open now, as `stopgap check` lists them", open), ...kept]
}

async function serve({ dir, env }: Demo, { port = 0 }: Options, stop: AbortSignal): Promise<void> {
  const { startServer } = await import("../../server/server.ts")
  const server = await startServer({ cwd: dir, env, port, warn })
  const ways = labelled([
    ["Dashboard", { text: server.loginUrl, tone: "strong" }],
    ["Commands", `cd ${dir} && bin/stopgap status`],
    ["To stop", "press Ctrl-C"],
  ])
  print(["", ...ways])
  if (!stop.aborted) await once(stop, "abort")
  await server.close()
}

async function demo(options: Options): Promise<void> {
  const { withDemo } = await import("../../demo/demo.ts")
  const isServing = options.serve ?? (options.port !== undefined || (process.stdout.isTTY && !options.json))
  const signal = stopSignal()
  process.on("SIGHUP", () => process.exit(HUNG_UP))
  const progress = progressLine()
  const onProgress = (share: number): void => progress.update("Replaying a month", share)
  try {
    await withDemo({ signal, keep: options.keep, warn, onProgress }, async (played) => {
      progress.finish()
      const { dir, scenes, findings } = played
      if (options.json) printJson({ folder: dir, scenes, findings })
      else print(report(played, isServing, options))
      if (isServing) await serve(played, options, signal)
    })
  } catch (error) {
    progress.finish()
    if (!signal.aborted) throw error
    process.exitCode = INTERRUPTED
  }
}

export default function define(command: Command): void {
  withExamples(withJson(command), "stopgap demo", "stopgap demo --no-serve --keep")
    .description("replay a month of the examples in a temporary folder, and serve their dashboard")
    .option("--serve", "serve the dashboard (default: only on a terminal)")
    .option("--no-serve", "print the findings, and exit")
    .option("--port <number>", "serve on this port (default: any free one)", wholeNumberArgument)
    .option("--keep", "leave the folder in place")
    .action(demo)
}
