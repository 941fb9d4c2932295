import { mkdirSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { figure } from "../../src/core/words.ts"
import { SELF } from "../../src/package.ts"
import { type Bench, type Comparison, execute, race } from "../harness.ts"

const TYPES = ["runbook", "help", "screen", "journal"]
const NOTES_PER_FOLDER = 200
const PARAGRAPH =
  "Check the disk, restart the service, and write down what you saw before you changed it.\n\n"

function noteText(index: number): string {
  const tags = index % 2 ? `[ops, area/${index % 40}]` : `\n  - ops\n  - area/${index % 40}`
  return `---
type: ${TYPES[index % TYPES.length]}
title: "Note ${index}: what to do"
created: 2026-0${1 + (index % 9)}-1${index % 10}
owner: "[[Team ${index % 25}]]"
tags:${index % 2 ? " " : ""}${tags}
---
# Note ${index}

${PARAGRAPH.repeat(1 + (index % 10))}`
}

function writeVault(dir: string, notes: number): void {
  for (let index = 0; index < notes; index++) {
    const folder = join(dir, "vault", `area ${Math.floor(index / NOTES_PER_FOLDER)}`)
    if (index % NOTES_PER_FOLDER === 0) mkdirSync(folder, { recursive: true })
    writeFileSync(join(folder, `note ${index}.md`), noteText(index))
  }
  // With any other count, `check` has a finding and exits 1.
  const runbooks = notes / TYPES.length
  const vault = {
    notes: "vault",
    where: { type: "runbook" },
    key: "path",
    rows: { min: runbooks, max: runbooks },
  }
  writeFileSync(join(dir, "stopgap.yaml"), JSON.stringify({ datasets: { vault } }))
}

export default async function notes({ size, dir, env }: Bench): Promise<Comparison[]> {
  const count = size === "full" ? 100_000 : 20_000
  const run = (...argv: string[]): string => execute(argv, { cwd: dir, env })
  writeVault(dir, count)

  const times = await race(5, {
    grep: () => run("grep", "-rl", "^type: runbook$", "vault"),
    cold() {
      rmSync(join(dir, ".stopgap"), { recursive: true, force: true })
      run(...SELF, "check")
    },
    unchanged: () => run(...SELF, "check"),
  })

  const reference = { name: "grep -rl", value: times.grep }
  const work = `Count ${figure(count)} notes by a property`
  const goal = (atMost: number): Comparison["goal"] => (size === "full" ? { atMost } : undefined)
  return [
    { work, unit: "ms", ours: times.cold, reference, goal: goal(4) },
    { work: "The same, unchanged", unit: "ms", ours: times.unchanged, reference, goal: goal(1.5) },
  ]
}
