import type { JobPlan } from "../plan/job.ts"
import { parseCount, type ReportLine } from "./evidence.ts"

// biome-ignore lint/suspicious/noControlCharactersInRegex: a colour code begins with the escape character
const COLOUR_CODE = /\x1b\[[\d;]*m/g

export type LogReader = (line: string) => ReportLine[]

/**
 * A JavaScript regular expression, which may start with `(?i)` as in most other languages. One that starts with `.*`
 * is tried only at the start of a line: that finds the same, and trying every position takes minutes on a long one.
 */
export function linePattern(written: string, flags = ""): RegExp {
  const source = written.replace(/^\(\?i\)/, "")
  const anchor = /^(\.[*+](?!\?)|\(\.[*+]\)(?![?*{]))/.test(source) ? "^" : ""
  return new RegExp(anchor + source, `${flags}s${source === written ? "" : "i"}`)
}

/** Turns a line of output into evidence by `from_log`, `fail_if` and `skip_if`. Undefined when the job has none. */
export function logReader(job: JobPlan): LogReader | undefined {
  const readers: LogReader[] = Object.entries(job.counts).flatMap(([name, { fromLog }]) =>
    fromLog ? [countReader(name, linePattern(fromLog, "g"))] : [],
  )
  if (job.failIf)
    readers.push(
      matchReader(job.failIf, (line) => ({ kind: "fault", text: `its output matched fail_if: ${line}` })),
    )
  if (job.skipIf) readers.push(matchReader(job.skipIf, (line) => ({ kind: "skipped", text: line })))
  if (readers.length === 0) return undefined
  return (line) => {
    const plain = line.includes("\x1b") ? line.replace(COLOUR_CODE, "") : line
    return readers.flatMap((read) => read(plain))
  }
}

function matchReader(source: string, say: (line: string) => ReportLine): LogReader {
  const pattern = linePattern(source)
  return (line) => (pattern.test(line) ? [say(line.trim() || "an empty line")] : [])
}

function countReader(name: string, pattern: RegExp): LogReader {
  return (line) => {
    if (line.search(pattern) < 0) return []
    return Array.from(line.matchAll(pattern), ([, ...groups]): ReportLine => {
      const written = groups.find((group) => group !== undefined)?.trim() ?? ""
      const value = parseCount(written)
      return value === undefined
        ? { kind: "fault", text: `from_log found "${written}" for the count ${name}, which is not a number` }
        : { kind: "count", name, value }
    })
  }
}
