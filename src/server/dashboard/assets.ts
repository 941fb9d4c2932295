import { readFileSync } from "node:fs"
import { join } from "node:path"
import { PACKAGE_ROOT } from "../../package.ts"

/** Built from styles/ and browser/ by scripts/build.ts. They are files, so that no other command has to load them. */
export const ASSET_TYPES = {
  "dashboard.css": "text/css; charset=utf-8",
  "dashboard.js": "text/javascript; charset=utf-8",
  "age.js": "text/javascript; charset=utf-8",
} as const

export type AssetName = keyof typeof ASSET_TYPES

export function asset(name: AssetName): string {
  return readFileSync(join(PACKAGE_ROOT, "dist", "assets", name), "utf8")
}
