import { cpSync } from "node:fs"
import { join } from "node:path"
import { PACKAGE_ROOT } from "../../src/package.ts"
import { installPackage } from "./installed-package.ts"
import { sandbox } from "./sandbox.ts"

/** What running an example in its own folder leaves there. */
const LEFT_BEHIND =
  /\/(\.stopgap|project|reports|remote\.git|state|wakes\.log|services|checklists|help|incidents|export|nas|not-mounted|control\.db|prices\.csv|scans|filed|backups)$/

/** A sandbox that holds a copy of an example, with the package installed beside it. */
export function example(name: string) {
  const box = sandbox()
  const filter = (path: string) => !LEFT_BEHIND.test(path)
  cpSync(join(PACKAGE_ROOT, "examples", name), box.dir, { recursive: true, filter })
  installPackage(box.dir)
  return box
}
