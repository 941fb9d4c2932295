import { type ChildProcess, spawn } from "node:child_process"
import { once } from "node:events"
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { openProject } from "../src/open.ts"
import { SELF } from "../src/package.ts"
import type { Project } from "../src/project.ts"
import { type Bench, execute } from "./harness.ts"

export interface Served {
  readonly url: string
  readonly child: ChildProcess
}

/** A project in a folder of its own, opened in this process too. JSON is YAML. */
export function projectOf({ dir, env }: Bench, name: string, config: object): Promise<Project> {
  const cwd = join(dir, name)
  mkdirSync(cwd)
  writeFileSync(join(cwd, "stopgap.yaml"), JSON.stringify(config))
  return openProject({ cwd, env })
}

export async function serve({ env }: Bench, { plan }: Project): Promise<Served> {
  const child = spawn(SELF[0], [SELF[1], "serve", "--port", "0"], {
    cwd: plan.dir,
    env,
    stdio: ["ignore", "pipe", "inherit"],
  })
  const [greeting] = await Promise.race([once(child.stdout, "data"), once(child, "exit")])
  const [url] = /http:\S+/.exec(String(greeting)) ?? []
  if (!url) throw new Error("The server did not start.")
  return { url, child }
}

export async function stop(child: ChildProcess, signal: NodeJS.Signals = "SIGTERM"): Promise<void> {
  if (child.kill(signal)) await once(child, "exit")
}

/** Serves the project for as long as `use` takes, and then closes it. */
export async function serving<Result>(
  bench: Bench,
  project: Project,
  use: (served: Served) => Promise<Result>,
): Promise<Result> {
  const served = await serve(bench, project)
  try {
    return await use(served)
  } finally {
    await stop(served.child)
    await project.store.close()
  }
}

/** In milliseconds. Linux's `ps` counts only whole seconds, so there it is read from the kernel's hundredths. */
export function cpuTime({ pid }: ChildProcess): number {
  if (existsSync("/proc/self/stat")) {
    const [user, system] = readFileSync(`/proc/${pid}/stat`, "utf8").split(" ").slice(13)
    return (Number(user) + Number(system)) * 10
  }
  const [minutes, seconds] = execute(["ps", "-o", "time=", "-p", String(pid)], {}).split(":")
  return (Number(minutes) * 60 + Number(seconds)) * 1000
}

export function residentMiB({ pid }: ChildProcess): number {
  return Number(execute(["ps", "-o", "rss=", "-p", String(pid)], {})) / 1024
}

export function numbered<Entry>(count: number, entry: (index: number) => Entry): Record<string, Entry> {
  return Object.fromEntries(Array.from({ length: count }, (_, index) => [`job-${index}`, entry(index)]))
}
