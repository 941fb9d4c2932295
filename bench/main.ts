// npm run bench [-- --full] [SUITE…]
import { mkdtempSync, readdirSync, rmSync } from "node:fs"
import { cpus, tmpdir } from "node:os"
import { basename, join } from "node:path"
import { parseArgs } from "node:util"
import { table } from "../src/cli/render/table.ts"
import { figure } from "../src/core/words.ts"
import type { Comparison, Suite } from "./harness.ts"

function cells({ work, unit, ours, reference, goal }: Comparison): string[] {
  const amount = (value: number): string => `${figure(Number(value.toPrecision(3)))} ${unit}`
  const result = reference ? ours / reference.value : ours
  const [sign, bound] = !goal ? [] : "atMost" in goal ? ["≤", goal.atMost] : ["≥", goal.atLeast]
  const isMet = bound !== undefined && (sign === "≤" ? result <= bound : result >= bound)
  return [
    work,
    amount(ours),
    reference ? `${reference.name}: ${amount(reference.value)}` : "",
    reference ? `${result.toFixed(2)}×` : "",
    goal ? `${sign} ${bound}${reference ? "×" : ` ${unit}`} ${isMet ? "met" : "MISSED"}` : "",
  ]
}

const { values, positionals } = parseArgs({ options: { full: { type: "boolean" } }, allowPositionals: true })
const folder = join(import.meta.dirname, "suites")
const names = positionals.length ? positionals : readdirSync(folder).map((file) => basename(file, ".ts"))

console.log(
  `Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}, ${values.full ? "full" : "quick"} size`,
)
for (const name of names) {
  const suite: Suite = (await import(join(folder, `${name}.ts`))).default
  const dir = mkdtempSync(join(tmpdir(), "stopgap-bench-"))
  try {
    // Nothing else is inherited: NODE_EXTRA_CA_CERTS alone would add 29 ms to every Node start.
    const env = { PATH: process.env.PATH, HOME: join(dir, "home"), TZ: "UTC" }
    const comparisons = await suite({ size: values.full ? "full" : "quick", dir, env })
    console.log(
      `\n${table(comparisons.map(cells), { head: [name, "Stopgap", "Reference", "Ratio", "Goal"] }).join("\n")}`,
    )
  } finally {
    rmSync(dir, { recursive: true, force: true })
  }
}
