import { execFileSync } from "node:child_process"

export default function buildFirst() {
  execFileSync("npm", ["run", "--silent", "build"], { stdio: "inherit" })
}
