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

/** Wrapping never adds or removes a line, so each hunk is one line against one line. */
export function diffLines({ file, before, contents, left }: CrontabChange): string[] {
  const shown = (line = ""): string => printable(withoutCredentials(line.trimEnd()))
  const after = contents.toString().split("\n")
  const hunks = before
    .toString()
    .split("\n")
    .flatMap((line, index) =>
      line === after[index]
        ? []
        : [
            paint("quiet", `@@ -${index + 1} +${index + 1} @@`),
            paint("bad", `-${shown(line)}`),
            paint("good", `+${shown(after[index])}`),
          ],
    )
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
