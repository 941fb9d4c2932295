import { spawn } from "node:child_process"
import { once } from "node:events"
import { join } from "node:path"
import { pathToFileURL } from "node:url"
import { PACKAGE_ROOT } from "../../src/package.ts"
import { type Bench, type Comparison, execute, race } from "../harness.ts"

const TRUE = "/usr/bin/true"

export default async function library({ size, dir, env }: Bench): Promise<Comparison[]> {
  const rounds = size === "full" ? 2001 : 301
  const built = pathToFileURL(join(PACKAGE_ROOT, "dist", "index.js")).href
  const { open }: typeof import("../../src/index.ts") = await import(built)
  const stopgap = await open({ cwd: dir, env, jobs: { command: { run: [TRUE] }, function: {} } })

  /** Every contender is started by this one process, so that each pays the same for the fork. */
  const start = (program: string, ...args: string[]) =>
    once(spawn(program, args, { env, stdio: "ignore" }), "exit")
  execute(["cronic", TRUE], { env })
  const times = await race(rounds, {
    command: () => stopgap.run("command"),
    function: () => stopgap.run("function", () => {}),
    cronic: () => start("cronic", TRUE),
    bare: () => start(TRUE),
  })

  for (const job of ["command", "function"] as const) {
    const { runs } = await stopgap.runs(job, { limit: rounds + 1 })
    if (runs.filter(({ outcome }) => outcome === "ok").length !== rounds)
      throw new Error(`Not every run of ${job} is on record as ok.`)
  }
  await stopgap.close()

  const reference = { name: "cronic true", value: times.cronic }
  return [
    { work: "run `true`", unit: "ms", ours: times.command, reference, goal: { atMost: 0.8 } },
    {
      work: "the same, against no wrapper",
      unit: "ms",
      ours: times.command,
      reference: { name: "true", value: times.bare },
    },
    { work: "run an empty function", unit: "ms", ours: times.function, reference },
  ]
}
