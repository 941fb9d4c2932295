import { structuredPatch } from "diff"
import { counted, listed } from "../../core/words.ts"
import type { CrontabChange } from "../../scan/init/crontabs.ts"
import type { Initialised } from "../../scan/init/init.ts"
import { withoutCredentials } from "../../scan/naming.ts"
import { paint, printable } from "./terminal.ts"

export function configLine({ config, draft }: Initialised): string {
  if (!draft) return `${printable(config)} exists already, and was left as it is.`
  const parts = [
    counted(draft.jobs.length, "job"),
    counted(draft.datasets.length, "dataset"),
    counted(draft.readers.length, "reader"),
  ]
  return `Wrote ${printable(config)}, with ${listed(parts)}.`
}

export function diffLines({ file, before, contents, left }: CrontabChange): string[] {
  const shown = (line: string): string =>
    paint(line.startsWith("+") ? "good" : "bad", printable(withoutCredentials(line.trimEnd())))
  const linesOf = (bytes: Buffer): string => bytes.toString().replace(/\n?$/, "\n")
  const patch = structuredPatch(file, file, linesOf(before), linesOf(contents), "", "", { context: 0 })
  const hunks = patch.hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
    paint("quiet", `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`),
    ...lines.map(shown),
  ])
  const head = hunks.length
    ? ["", ...["---", "+++"].map((mark) => paint("strong", `${mark} ${printable(file)}`))]
    : []
  return [
    ...head,
    ...hunks,
    ...left.map(({ line, reason }) =>
      paint("warning", printable(`${file}:${line} stays as it is: ${reason}.`)),
    ),
  ]
}
