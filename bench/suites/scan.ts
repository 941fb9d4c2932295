import assert from "node:assert/strict"
import { mkdirSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { figure } from "../../src/core/words.ts"
import { SELF } from "../../src/package.ts"
import { execute, race, type Suite } from "../harness.ts"

const FILES_PER_FOLDER = 100

/** About 2 kB each. Five in six are code or pages, which the scan has to open. */
const KINDS: readonly (readonly [extension: string, text: (index: number) => string])[] = [
  [
    "py",
    (index) => `from shop import total\n\ndef step_${index}(rows):\n    return total(rows) + 1\n`.repeat(28),
  ],
  ["js", (index) => `export function step${index}(rows) {\n  console.log(rows.length)\n}\n`.repeat(30)],
  ["sh", (index) => `for name in a b c; do echo "$name ${index}"; done\n`.repeat(40)],
  ["html", (index) => `<p>Item ${index} is <a href="next.html">in stock</a>.</p>\n`.repeat(36)],
  ["php", (index) => `<?php echo number_format($price * ${index}); ?>\n`.repeat(44)],
  ["md", (index) => `Note ${index} says what the shop sells, and when.\n`.repeat(42)],
]

function plant(root: string, count: number): void {
  for (let index = 0; index < count; index++) {
    const folder = join(root, `part-${Math.floor(index / FILES_PER_FOLDER)}`)
    if (index % FILES_PER_FOLDER === 0) mkdirSync(folder, { recursive: true })
    const [extension, text] = KINDS[index % KINDS.length] ?? ["txt", String]
    // One file in 300 names data, and so has to be parsed.
    const use = index % 300 === 0 ? `open("part-${index}.csv", "w")\n` : ""
    writeFileSync(join(folder, `file-${index}.${extension}`), text(index) + use)
  }
  writeFileSync(join(root, "crontab"), "0 6 * * * cd /srv/shop && ./export.sh\n")
  writeFileSync(join(root, "export.sh"), "#!/bin/sh\ndate > orders.csv\ndate > chart.svg\n")
  writeFileSync(join(root, "part-7/page.html"), '<script>fetch("/orders.log")</script>')
}

const suite: Suite = async ({ size, dir, env }) => {
  const count = size === "full" ? 100_000 : 20_000
  const root = join(dir, "tree")
  plant(root, count)
  const scan = (): string => execute([...SELF, "scan", root, "--json"], { env }, [1])
  assert.deepEqual(
    JSON.parse(scan()).findings.map(({ code, subject }: Record<string, string>) => `${code} ${subject}`),
    ["no-producer orders.log"],
  )
  const { ours, grep } = await race(5, {
    ours: scan,
    grep: () => execute(["grep", "-r", "orders.log", root], { env }),
  })
  return [
    {
      work: `Scan ${figure(count)} files`,
      unit: "ms",
      ours,
      reference: { name: "grep -r", value: grep },
      goal: size === "full" ? { atMost: 3 } : undefined,
    },
  ]
}

export default suite
