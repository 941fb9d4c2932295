import { writeSync } from "node:fs"
import { styleText } from "node:util"
import { codeOf } from "../../core/errors.ts"

export type Tone = "good" | "warning" | "bad" | "quiet" | "strong"

const STYLES = { good: "green", warning: "yellow", bad: "red", quiet: "dim", strong: "bold" } as const

/** Colour only on a terminal, and not under NO_COLOR. */
export function paint(tone: Tone | undefined, text: string): string {
  const isColoured = tone && process.stdout.isTTY && process.stdout.hasColors()
  return isColoured ? styleText(STYLES[tone], text) : text
}

/** Text from a job or a dataset, on one line and unable to steer the terminal. */
export function printable(text: string): string {
  return text
    .replace(/\r?\n/g, " ↵ ")
    .replace(/\t/g, " ")
    .replace(/\p{Cc}/gu, "�")
}

let isWatchingStdout = false

/** Writes to stdout as it is. A reader that has seen enough, such as `head`, ends the command quietly. */
export function write(chunk: string | Uint8Array): boolean {
  if (!isWatchingStdout) {
    isWatchingStdout = true
    process.stdout.on("error", (error) => {
      if (codeOf(error) !== "EPIPE") complain(`Cannot write the output: ${error.message}.`)
      process.exit(codeOf(error) === "EPIPE" ? process.exitCode : 2)
    })
  }
  return process.stdout.write(chunk)
}

export function print(lines: string | readonly string[]): void {
  const all = [lines].flat()
  if (all.length) write(`${all.join("\n")}\n`)
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value, null, 2))
}

/** One note on stderr. It never throws: a closed stderr must not change what a command does. */
export function warn(message: string): void {
  try {
    writeSync(2, `${message.replace(/^/gm, "stopgap: ")}\n`)
  } catch {}
}

export function complain(cause: string, next?: string): void {
  warn(next ? `${cause} ${next}` : cause)
}
