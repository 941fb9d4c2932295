import { spawnSync } from "node:child_process"
import { mkdirSync, readdirSync, writeFileSync } from "node:fs"
import { basename } from "node:path"
import { expect, onTestFinished, test, vi } from "vitest"
import { sandbox } from "../../test/support/sandbox.ts"
import { makeScratchFolder } from "./scratch.ts"

test("the folder of a process that is gone is removed, and nobody else's", () => {
  const box = sandbox({ "tmp/stopgap-demo/notes.md": "" })
  vi.stubEnv("TMPDIR", box.path("tmp"))
  onTestFinished(() => void vi.unstubAllEnvs())
  const live = basename(makeScratchFolder())
  const dead = live.replace(`-${process.pid}-`, `-${spawnSync("true").pid}-`)
  const ofAnotherHost = dead.replace("scratch-", "scratch-0")
  for (const name of [dead, ofAnotherHost]) mkdirSync(box.path(`tmp/${name}`))
  writeFileSync(box.path(`tmp/${dead}/1-spill`), "rows")

  const next = basename(makeScratchFolder())
  expect(readdirSync(box.path("tmp")).sort()).toEqual([live, next, ofAnotherHost, "stopgap-demo"].sort())
})
