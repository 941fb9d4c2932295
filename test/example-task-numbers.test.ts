import { rmSync } from "node:fs"
import { expect, test } from "vitest"
import { example } from "./support/example.ts"

const codesOf = ({ findings }) => findings.map(({ code }) => code)

test("the tool hands out 1, 1.1 and 2, and closes a task once, with its date and person", async () => {
  const box = example("task-numbers")
  box.write("tasks.jsonl", "")
  box.at("2026-03-04T12:00:00Z")
  const numbered = await box.sh(
    "./tasks.mjs new Flour && ./tasks.mjs new '=Rye, <b>' 1 && ./tasks.mjs new Sign",
  )
  expect(numbered.stdout).toBe("1\n1.1\n2\n")
  const { code, stderr } = await box.sh("./tasks.mjs close 1.1 owner && ./tasks.mjs close 1.1")
  expect(code).toBe(1)
  expect(stderr).toMatch(/^owner closed 1.1 on \d{4}-\d\d-\d\d\.\n$/)
  expect((await box.stopgap("run", "publish-tasks")).code).toBe(0)
  expect(box.read("task-board.html")).toContain("<td>=Rye, &#60;b></td>")
})

test("only the migration with history is retired, and a year later it still answers and watches", async () => {
  const box = example("task-numbers")
  box.at("2026-09-01T18:00:00Z")
  await box.sh("stopgap run publish-tasks && node tracker.mjs import < tasks.jsonl")
  const refused = await box.json("retire", "task-numbers")
  expect(refused).toMatchObject({ outcome: "refused", ids: 35, closed: 22, undescribed: [] })
  expect(codesOf(refused)).toEqual(["history-lost", "history-lost", "id-reopened", "still-in-use"])

  await box.sh("node tracker.mjs import --history < tasks.jsonl")
  box.write("stopgap.yaml", box.read("stopgap.yaml").replace("reads: [task-board]", "reads: [tracker]"))
  expect(await box.json("retire", "task-numbers")).toMatchObject({
    outcome: "retired",
    jobs: ["publish-tasks"],
  })

  box.at("2027-09-01T18:30:00Z")
  for (const file of ["tasks.mjs", "tasks.jsonl", "task-list.csv", "task-board.html"]) rmSync(box.path(file))
  expect(codesOf(await box.json("check"))).toEqual([])
  await box.sh("node tracker.mjs reopen TRK-42")
  expect(codesOf(await box.json("check"))).toEqual(["id-reopened"])
  expect((await box.json("lookup", "1.1")).matches).toMatchObject([
    { sentence: "1.1 is TRK-42: closed on 4 Mar 2026, by owner.", live: { state: "open" } },
  ])
})
