import { cpSync, mkdirSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { PACKAGE_ROOT } from "../../src/package.ts"

/** Puts the built package where a program in `dir` finds it as "stopgap". Returns its folder. */
export function installPackage(dir: string) {
  const folder = join(dir, "node_modules", "stopgap")
  mkdirSync(folder, { recursive: true })
  for (const name of ["dist", "examples", "package.json"])
    cpSync(join(PACKAGE_ROOT, name), join(folder, name), { recursive: true })
  symlinkSync(join(PACKAGE_ROOT, "node_modules"), join(folder, "node_modules"))
  return folder
}
