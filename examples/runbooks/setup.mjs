// The import was run once, when the vault held 69 runbooks. Then people wrote 41 more.
import { execFileSync } from "node:child_process"
import { rmSync } from "node:fs"
import { growVault } from "./notes.mjs"

process.chdir(import.meta.dirname)
for (const made of [
  ".stopgap",
  "control.db",
  "export",
  "nas",
  "vault/help",
  "vault/incidents",
  "vault/services",
])
  rmSync(made, { recursive: true, force: true })
growVault("vault", 69)
execFileSync(process.execPath, ["import.mjs"], { stdio: "inherit" })
growVault("vault", 110)
