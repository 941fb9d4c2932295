import type { Scene } from "../../demo/story.ts"
import { section } from "./status.ts"
import { table } from "./table.ts"
import type { Tone } from "./terminal.ts"

const TONES: Readonly<Record<string, Tone>> = {
  ok: "good",
  delivered: "good",
  retired: "good",
  closed: "good",
}
const CODE_WIDTH = "broken-reference".length

function sceneLines({ happening, verdicts }: Scene): string[] {
  const rows = verdicts.map(({ code, sentence }) => [
    { text: code.padEnd(CODE_WIDTH), tone: TONES[code] ?? "warning" },
    sentence,
  ])
  return [`  ${happening}`, ...table(rows, { indent: "    " })]
}

/** What happened in each example, and beneath it what Stopgap said. */
export function storyLines(scenes: readonly Scene[]): string[] {
  return [...new Set(scenes.map(({ example }) => example))].flatMap((example) =>
    section(`examples/${example}`, scenes.filter((scene) => scene.example === example).flatMap(sceneLines)),
  )
}
