import { once } from "node:events"
import { type Command, Option } from "commander"
import { type Duration, SECOND, spellDuration } from "../../core/time.ts"
import { counted, listed } from "../../core/words.ts"
import { releaseMemoryWhenQuiet } from "../../server/memory.ts"
import type { RunningServer } from "../../server/server.ts"
import { durationArgument, openOptions, withExamples, withProjectOptions } from "../command.ts"
import { labelled } from "../render/runs.ts"
import { print, warn } from "../render/terminal.ts"
import { type AddressOptions, stopSignal, withListening } from "../serving.ts"

interface Options extends AddressOptions {
  readonly drain: Duration
  readonly loginLink: boolean
}

function greeting({ url, loginUrl, token, live }: RunningServer, { loginLink }: Options): string[] {
  const { plan } = live.project()
  const sizes = [
    counted(Object.keys(plan.jobs).length, "job"),
    counted(Object.keys(plan.datasets).length, "dataset"),
  ]
  return labelled([
    ["Listening", url],
    ["Log in", loginLink ? loginUrl : "with the link from `stopgap url --login`"],
    ["Token", token.file ?? "STOPGAP_TOKEN"],
    ["Config", plan.file ? `${plan.file} (${sizes.join(", ")})` : "none; serving the jobs in the store"],
  ])
}

async function serve(command: Command, options: Options): Promise<void> {
  const stop = stopSignal()
  const { startServer } = await import("../../server/server.ts")
  const { port, host, url } = options
  const server = await startServer({ ...openOptions(command), port, host, url, warn })
  process.on("SIGHUP", () => void server.reload())
  releaseMemoryWhenQuiet()
  print(greeting(server, options))
  if (!stop.aborted) await once(stop, "abort")
  const hurry = stopSignal()
  const { running } = server.live.watcher.queue
  if (running.length > 0)
    warn(
      `Waiting up to ${spellDuration(options.drain)} for ${listed(running, 5)}. A second Ctrl-C ends the wait.`,
    )
  await server.close(options.drain, hurry)
  // Connections to a store that has fallen silent would keep the process alive.
  setTimeout(() => process.exit(), SECOND).unref()
}

export default function define(command: Command): void {
  withExamples(
    withListening(withProjectOptions(command)),
    "stopgap serve",
    "stopgap serve --host 0.0.0.0 --url http://nas.local:4780",
  )
    .description("keep watch: start jobs, take pings, and serve the dashboard, the API and metrics")
    .addOption(
      new Option("--drain <duration>", "how long running jobs may go on after TERM or Ctrl-C")
        .argParser(durationArgument)
        .default(10 * SECOND, "10s"),
    )
    .option("--no-login-link", "keep the link that logs in out of the output")
    .action((options: Options) => serve(command, options))
}
