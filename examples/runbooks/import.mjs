// Loads the vault's runbooks into the table behind the runbook page. It knows nothing of Stopgap.
import { existsSync, readdirSync, readFileSync } from "node:fs"
import { createRequire } from "node:module"
import { join } from "node:path"

// Node 20 has no SQLite of its own, so there it is the one that Stopgap is installed with.
const { DatabaseSync } =
  process.getBuiltinModule("node:sqlite") ??
  createRequire(import.meta.resolve("stopgap"))("@photostructure/sqlite")

const vault = process.env.VAULT ?? "vault"

function readNote(path) {
  const [, header = "", body] = /^---\n(.*?)\n---\n(.*)$/s.exec(readFileSync(join(vault, path), "utf8")) ?? []
  return { path, body, ...Object.fromEntries(header.split("\n").map((line) => line.split(": "))) }
}

// The classic mistake: a vault that is not mounted is taken for an empty one.
const paths = existsSync(vault) ? readdirSync(vault, { recursive: true }) : []
const runbooks = paths
  .filter((path) => path.endsWith(".md"))
  .map(readNote)
  .filter(({ type }) => type === "runbook")

const database = new DatabaseSync("control.db")
database.exec("CREATE TABLE IF NOT EXISTS runbooks (path TEXT PRIMARY KEY, title, service, updated, body)")
database.exec("BEGIN; DELETE FROM runbooks")
const insert = database.prepare("INSERT INTO runbooks VALUES (?, ?, ?, ?, ?)")
for (const { path, title, service, updated, body } of runbooks)
  insert.run(path, title, service, updated, body)
database.exec("COMMIT")
database.close()

console.log(`loaded ${runbooks.length} runbooks`)
