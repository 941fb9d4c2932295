// Lets `npm start` and `npm test` work in a fresh clone.
import { execFileSync } from "node:child_process"
import { existsSync } from "node:fs"

if (!existsSync("node_modules/.bin/vitest")) {
  execFileSync("npm", ["ci", "--include=dev", "--ignore-scripts"], { stdio: ["ignore", 2, 2] })
}
