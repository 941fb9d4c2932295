import { once } from "node:events"
import type { Command } from "commander"
import type { Demo } from "../../demo/demo.ts"
import { wholeNumberArgument, withExamples, withJson } from "../command.ts"
import { openLines, storyLines } from "../render/demo.ts"
import { progressLine } from "../render/progress.ts"
import { labelled } from "../render/runs.ts"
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

function endingLines({ dir, findings }: Demo, { keep }: Options): string[] {
  const next = keep ? `It is kept in ${dir}` : "To see all this on the dashboard: stopgap demo --serve"
  return [...openLines(findings), "", next]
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
  // Exiting at once would remove the folder from under a script, which may then make it again.
  const hangUp = new AbortController()
  process.on("SIGHUP", () => hangUp.abort())
  const signal = AbortSignal.any([stopSignal(), hangUp.signal])
  const progress = progressLine()
  const onProgress = (share: number): void => progress.update("Replaying a month", share)
  try {
    await withDemo({ signal, keep: options.keep, warn, onProgress }, async (played) => {
      progress.finish()
      const { dir, scenes, findings } = played
      if (options.json) printJson({ folder: dir, scenes, findings })
      else print([...storyLines(scenes), ...(isServing ? [] : endingLines(played, options))])
      if (isServing) await serve(played, options, signal)
    })
  } catch (error) {
    progress.finish()
    if (!signal.aborted) throw error
    process.exitCode = hangUp.signal.aborted ? HUNG_UP : INTERRUPTED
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
