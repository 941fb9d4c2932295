#!/usr/bin/env node
// Stands in for a real issue tracker, of which Stopgap sees only the export.
import { readFileSync, writeFileSync } from "node:fs"

const OPEN = { state: "open", closed_at: null, closed_by: null }
const FIRST_KEY = 41

function issueOf(task, index, withHistory) {
  const issue = { key: `TRK-${FIRST_KEY + index}`, title: task.title, labels: [{ name: `task ${task.id}` }] }
  if (!withHistory) return { ...issue, state: "open" }
  if (task.status !== "closed") return { ...issue, ...OPEN }
  return { ...issue, state: "done", closed_at: `${task.closed}T12:00:00Z`, closed_by: { login: task.who } }
}

function save(issues) {
  writeFileSync("tracker.json", `${JSON.stringify(issues, null, 2)}\n`)
}

const [command, argument] = process.argv.slice(2)
if (command === "import") {
  const lines = readFileSync(0, "utf8").split("\n").filter(Boolean)
  save(lines.map((line, index) => issueOf(JSON.parse(line), index, argument === "--history")))
} else if (command === "reopen" && argument) {
  const issues = JSON.parse(readFileSync("tracker.json", "utf8"))
  save(issues.map((issue) => (issue.key === argument ? { ...issue, ...OPEN } : issue)))
} else {
  console.error("usage: tracker.mjs import [--history] < TASKS | reopen KEY")
  process.exitCode = 1
}
