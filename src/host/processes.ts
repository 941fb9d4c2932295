import { execFileSync } from "node:child_process"
import { readdirSync, readFileSync, readlinkSync } from "node:fs"

export interface ProcessInfo {
  readonly pid: number
  readonly parent: number
  readonly name: string
  /** Opaque. With the pid, it tells this process from a later one that got the same number. */
  readonly start: string
  readonly terminal: "none" | "foreground" | "background"
}

/** The process table, without zombies. */
export interface Processes {
  one(pid: number): ProcessInfo | undefined
  all(): ProcessInfo[]
  /** The processes that were started with this NAME=value in their environment. */
  withVariable(assignment: string): number[]
  /** Pids mean something only within one of these: a boot, and on Linux a container. */
  pidSpace(): string
}

/** A process may end, or belong to someone else, between being listed and being read. */
function unlessGone(read: () => string): string {
  try {
    return read()
  } catch {
    return ""
  }
}

function terminalOf(group: string | undefined, foregroundGroup: string | undefined): ProcessInfo["terminal"] {
  if (!(Number(foregroundGroup) > 0)) return "none"
  return group === foregroundGroup ? "foreground" : "background"
}

const procFile = (path: string): string => unlessGone(() => readFileSync(`/proc/${path}`, "utf8"))
const procPids = (): number[] => readdirSync("/proc").map(Number).filter(Number.isInteger)

/** The fields of /proc/PID/stat are listed in proc(5). */
export const viaProc: Processes = {
  one(pid) {
    const [, name, rest] = /^\d+ \((.*)\) (.*)/s.exec(procFile(`${pid}/stat`)) ?? []
    const fields = rest?.split(" ")
    if (name === undefined || !fields || fields[0] === "Z") return undefined
    return {
      pid,
      name,
      parent: Number(fields[1]),
      start: fields[19] ?? "",
      terminal: terminalOf(fields[2], fields[5]),
    }
  },
  all: () => procPids().flatMap((pid) => viaProc.one(pid) ?? []),
  withVariable: (assignment) =>
    procPids().filter((pid) => procFile(`${pid}/environ`).split("\0").includes(assignment)),
  pidSpace: () =>
    `${procFile("sys/kernel/random/boot_id").trim()} ${unlessGone(() => readlinkSync("/proc/self/ns/pid"))}`,
}

function ps(...args: string[]): string[] {
  const env = { LC_ALL: "C", TZ: "UTC" }
  const options = { env, encoding: "utf8", stdio: "pipe", maxBuffer: 2 ** 28 } as const
  return unlessGone(() => execFileSync("/bin/ps", ["-ww", ...args], options)).split("\n")
}

function listed(...selection: string[]): ProcessInfo[] {
  const columns = ["pid", "ppid", "pgid", "tpgid", "stat", "lstart", "ucomm"].flatMap((column) => [
    "-o",
    `${column}=`,
  ])
  return ps(...selection, ...columns).flatMap((line) => {
    const [pid, parent, group, foregroundGroup, state, ...rest] = line.trim().split(/\s+/)
    if (!state || state.startsWith("Z")) return []
    const [start, name] = [rest.slice(0, 5).join(" "), rest.slice(5).join(" ")]
    return [
      { pid: Number(pid), parent: Number(parent), name, start, terminal: terminalOf(group, foregroundGroup) },
    ]
  })
}

/** For macOS, which has no /proc. Start times are dates here, so they need no boot id beside them. */
export const viaPs: Processes = {
  one: (pid) => listed("-p", String(pid))[0],
  all: () => listed("-A"),
  withVariable: (assignment) =>
    ps("-A", "-E", "-o", "pid=", "-o", "command=")
      .filter((line) => line.split(" ").includes(assignment))
      .map((line) => Number.parseInt(line, 10)),
  pidSpace: () => "",
}

export const processes: Processes = process.platform === "linux" ? viaProc : viaPs
