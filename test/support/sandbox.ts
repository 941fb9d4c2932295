import { type ChildProcess, spawn } from "node:child_process"
import { chmodSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { dirname, join } from "node:path"
import { onTestFinished } from "vitest"
import { openProject } from "../../src/open.ts"
import { SELF } from "../../src/package.ts"

export interface Ended {
  code: number | null
  signal: string | null
  stdout: string
  stderr: string
}

export interface StartOptions {
  input?: string | Buffer
  env?: Record<string, string | undefined>
  cwd?: string
  /** Further options for every Node that it starts. */
  preload?: string
}

export type Sandbox = ReturnType<typeof sandbox>

/** A throwaway project folder with its own home, in which the built CLI runs. It is removed when the test ends. */
export function sandbox(files: Record<string, string | Uint8Array> = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "stopgap-test-")))
  const dir = join(root, "shop")
  const children = new Set<ChildProcess>()
  const env: Record<string, string> = {
    PATH: [join(root, "bin"), dirname(process.execPath), process.env.PATH].join(":"),
    HOME: join(root, "home"),
    USER: "operator",
    TZ: "UTC",
    XDG_CACHE_HOME: join(dirname(SELF[1]), "../.cache"),
  }
  let shift = 0

  /** A file that starts with #! is made executable. */
  const write = (path: string, contents: string | Uint8Array) => {
    const full = join(dir, path)
    mkdirSync(dirname(full), { recursive: true })
    writeFileSync(full, contents)
    if (typeof contents === "string" && contents.startsWith("#!")) chmodSync(full, 0o755)
    return full
  }

  const launch = (argv: readonly string[], options: StartOptions = {}) => {
    const shifted = shift ? `--require ${JSON.stringify(join(import.meta.dirname, "shift-clock.cjs"))}` : ""
    const clock = { NODE_OPTIONS: `${shifted} ${options.preload ?? ""}`, TEST_CLOCK_SHIFT: String(shift) }
    const child = spawn(argv[0], argv.slice(1), {
      cwd: options.cwd ?? dir,
      env: { ...env, ...clock, ...options.env },
    })
    children.add(child)
    const seen = { stdout: "", stderr: "" }
    for (const stream of ["stdout", "stderr"] as const) {
      child[stream].setEncoding("utf8").on("data", (text) => {
        seen[stream] += text
      })
    }
    child.stdin.on("error", () => {}).end(options.input)
    const ended = new Promise<Ended>((resolve) =>
      child.on("close", (code, signal) => resolve({ code, signal, ...seen })),
    )
    return { child, seen, ended }
  }

  mkdirSync(dir)
  mkdirSync(env.HOME)
  write("../bin/stopgap", `#!/bin/sh\nexec "${SELF[0]}" "${SELF[1]}" "$@"\n`)
  for (const [path, contents] of Object.entries(files)) write(path, contents)
  onTestFinished(() => {
    for (const child of children) child.kill("SIGKILL")
    rmSync(root, { recursive: true, force: true, maxRetries: 5 })
  })

  const start = (args: readonly string[], options?: StartOptions) => launch([...SELF, ...args], options)
  const now = () => Date.now() + shift
  return {
    dir,
    env,
    write,
    now,
    path: (path: string) => join(dir, path),
    read: (path: string) => readFileSync(join(dir, path), "utf8"),
    /** Moves the clock of everything started from here on. */
    at(time: string | number) {
      shift = new Date(time).getTime() - Date.now()
    },
    start,
    stopgap: (...args: string[]) => start(args).ended,
    /** A shell line, with `stopgap` on its PATH. */
    sh: (line: string, options?: StartOptions) => launch(["/bin/sh", "-c", line], options).ended,
    async json(...args: string[]) {
      const { stdout, stderr } = await start([...args, "--json"]).ended
      if (!stdout) throw new Error(`stopgap ${args.join(" ")} printed no JSON: ${stderr}`)
      return JSON.parse(stdout)
    },
    /** The same project, opened in this process. */
    async open(clock = now) {
      const project = await openProject({ cwd: dir, env, clock })
      onTestFinished(() => project.store.close())
      return project
    },
  }
}
