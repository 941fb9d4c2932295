// A wrapped line is the old one with its command in quotes, handed to the same shell:
//   0 6 * * * NODE STOPGAP run NAME --config FILE -- /bin/sh -c 'COMMAND'%INPUT
// Cron's own escapes stay as they were written, so every cron reads them as it did before.
import { isUtf8 } from "node:buffer"
import { type CronEntry, parseCrontab } from "../schedules/crontab.ts"
import { INNER_QUOTE, quoted, shellLine } from "../shell/quote.ts"

/** Vixie's cron, and so Debian's and Apple's, has room for 1,000 bytes, with the line's end. */
const LONGEST_COMMAND_BYTES = 998
const WRAPPED = /^.*?stopgap\.cjs'? run \S+ --config .*? -- \S+ -c '(.*)'(\r?)$/s
const SWEEP_MARK = " # added by stopgap init"
const SWEEP_LINE = new RegExp(`^.*${SWEEP_MARK}\n`, "gm")

export interface Rewritten {
  readonly contents: Buffer
  /** The lines that could not be wrapped, and why. */
  readonly left: readonly { readonly line: number; readonly reason: string }[]
}

/** Changes commands and nothing else, byte for byte, also in a file that is not UTF-8. */
function rewrite(
  file: string,
  contents: Buffer,
  commandFor: (entry: CronEntry, encoding: BufferEncoding) => string | undefined,
): Buffer {
  const encoding = isUtf8(contents) ? "utf8" : "latin1"
  const text = contents.toString(encoding)
  const lines = text.split("\n")
  for (const entry of parseCrontab(file, text).entries) {
    lines[entry.line - 1] = entry.lead + (commandFor(entry, encoding) ?? entry.command) + entry.input
  }
  return Buffer.from(lines.join("\n"), encoding)
}

/** Cron ends a command at a % that has no backslash before it. */
function cronLine(argv: readonly string[]): string {
  return shellLine(argv).replaceAll("%", "\\%")
}

/** Adds the line that runs `sweep` each minute. Without one, nothing would notice a run that never began. */
export function withSweep(contents: Buffer, sweep: readonly string[]): Buffer {
  const gap = contents.length === 0 || contents.toString().endsWith("\n") ? "" : "\n"
  return Buffer.concat([contents, Buffer.from(`${gap}* * * * * ${cronLine(sweep)}${SWEEP_MARK}\n`)])
}

/** `wrappers` holds, by line number, the argv that goes before `--`. */
export function wrapCrontab(
  file: string,
  contents: Buffer,
  wrappers: ReadonlyMap<number, readonly string[]>,
): Rewritten {
  const left: { line: number; reason: string }[] = []
  const wrapped = rewrite(file, contents, ({ line, command, input, variables }, encoding) => {
    const wrapper = wrappers.get(line)
    if (!wrapper || WRAPPED.test(command)) return undefined
    const shell = variables.SHELL ?? "/bin/sh"
    const lead = Buffer.from(cronLine([...wrapper, "--", shell, "-c"])).toString(encoding)
    const [, body = "", lineEnd] = /^(.*?)(\r?)$/s.exec(command) ?? []
    const whole = `${lead} ${quoted(body)}${lineEnd}`
    if (!/^\S*sh$/.test(shell)) left.push({ line, reason: `SHELL is ${shell}, whose quoting is not known` })
    else if (Buffer.byteLength(whole + input, encoding) > LONGEST_COMMAND_BYTES)
      left.push({ line, reason: "it would be longer than cron allows; move it into a script" })
    else return whole
    return undefined
  })
  return { contents: wrapped, left }
}

/** The exact inverse, line by line, so that what was edited since is kept. */
export function unwrapCrontab(file: string, contents: Buffer): Rewritten {
  const unswept = Buffer.from(contents.toString("latin1").replace(SWEEP_LINE, ""), "latin1")
  const unwrapped = rewrite(file, unswept, ({ command }) => {
    const [, body, lineEnd = ""] = WRAPPED.exec(command) ?? []
    const pieces = body?.split(INNER_QUOTE)
    return !pieces || pieces.some((piece) => piece.includes("'")) ? undefined : pieces.join("'") + lineEnd
  })
  return { contents: unwrapped, left: [] }
}
