import { stripVTControlCharacters } from "node:util"
import type { Cell } from "../../core/column.ts"
import { findDate } from "../../core/spelling/dates.ts"
import { type Input, linesOf } from "./input.ts"
import type { Reading } from "./reading.ts"

/** A row for each line that is not empty and matches `pattern`: the `line`, the `time` in it, and the named groups. */
export async function readLog(input: Input, { plan, collector }: Reading): Promise<void> {
  const pattern = new RegExp(plan.pattern ?? "")
  // The empty alternative makes it match, and so list its groups.
  const names = Object.keys(new RegExp(`${pattern.source}|`).exec("")?.groups ?? {})
  const [whole, time] = [collector.slot("line"), collector.slot("time")]
  const groups = names.map((name) => collector.slot(name))
  whole.type = names.includes("line") ? "untyped" : "text"
  const findsTime = !names.includes("time") && time.isWanted

  for await (const lines of linesOf(input)) {
    for (const written of lines) {
      const line = written.includes("\x1b") ? stripVTControlCharacters(written) : written
      const match = line.trim() ? pattern.exec(line) : null
      if (!match) continue
      const cells: Cell[] = []
      cells[whole.index] = line
      cells[time.index] = (findsTime && findDate(line)) || null
      for (const { name, index } of groups) cells[index] = match.groups?.[name] ?? null
      collector.add(cells)
    }
    await collector.breathe()
  }
}
