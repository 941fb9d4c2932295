import { basename } from "node:path"
import { own } from "../../core/names.ts"

interface Wrapper {
  /** Its options that take a value. */
  readonly valued?: string
  /** How many operands of its own come before the command. */
  readonly operands?: number
}

/** Programs that only start another. */
const WRAPPERS: Readonly<Record<string, Wrapper>> = {
  bundle: { operands: 1 },
  caffeinate: { valued: "-t -w" },
  chronic: {},
  cronic: {},
  env: { valued: "-u -C" },
  exec: { valued: "-a" },
  flock: { valued: "-w --wait --timeout -E --conflict-exit-code", operands: 1 },
  ionice: { valued: "-c -n --class --classdata" },
  nice: { valued: "-n" },
  nohup: {},
  npx: { valued: "-p" },
  pipenv: { operands: 1 },
  poetry: { operands: 1 },
  "run-one": {},
  runitor: { valued: "-uuid -slug -ping-key -api-url" },
  setsid: {},
  stdbuf: { valued: "-i -o -e" },
  su: { valued: "-s", operands: 1 },
  sudo: { valued: "-u -g" },
  "systemd-cat": { valued: "-t -p" },
  time: { valued: "-f -o" },
  timeout: { valued: "-k -s --kill-after --signal", operands: 1 },
  uv: { valued: "--with --python --project --directory", operands: 1 },
  "xvfb-run": { valued: "-s -n" },
}

/** Where Stopgap stands in a command that starts it, by itself or through node or npx. */
export function stopgapIn(argv: readonly string[]): number {
  return argv.slice(0, 2).findIndex((word) => /(^|\/)stopgap(\.cjs)?$/.test(word))
}

/** The name in `stopgap run NAME`, however Stopgap is started. */
export function wrappedName(argv: readonly string[]): string | undefined {
  const start = stopgapIn(argv)
  const run = start < 0 ? -1 : argv.indexOf("run", start)
  return run < 0 ? undefined : argv[run + 1]
}

function wrapped(argv: readonly string[]): readonly string[] | undefined {
  if (wrappedName(argv)) return argv.includes("--") ? argv.slice(argv.indexOf("--") + 1) : undefined
  const program = basename(argv[0] ?? "")
  const wrapper = own(WRAPPERS, program)
  if (!wrapper || (/^(bundle|pipenv|poetry|uv)$/.test(program) && !/^(run|exec)$/.test(argv[1] ?? "")))
    return undefined
  let operands = wrapper.operands ?? 0
  for (let index = 1; index < argv.length; index++) {
    const word = argv[index] ?? ""
    if (wrapper.valued?.split(" ").includes(word)) index++
    else if (word === "-c" || word === "--command") return ["sh", "-c", argv[index + 1] ?? ""]
    else if (!/^-|^\w+=/.test(word) && operands-- === 0) return argv.slice(index)
  }
  return undefined
}

/** The command inside `flock`, `timeout`, `nice`, `stopgap run` and their kin. */
export function unwrapped(argv: readonly string[]): readonly string[] {
  let inner = argv
  for (let next = wrapped(inner); next; next = wrapped(inner)) inner = next
  return inner
}
