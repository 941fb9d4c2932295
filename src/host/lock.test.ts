import { spawn } from "node:child_process"
import { once } from "node:events"
import { existsSync, renameSync } from "node:fs"
import { describe, expect, test } from "vitest"
import { sandbox } from "../../test/support/sandbox.ts"
import { isAlive, ownIdentity } from "./identity.ts"
import { tryLock } from "./lock.ts"
import { viaProc, viaPs } from "./processes.ts"

test("a lock has one holder, and is free once released", () => {
  const { dir } = sandbox()
  const { lock } = tryLock(dir, 1000)
  expect(tryLock(dir, 2000)).toEqual({ heldSince: 1000 })
  lock.release()
  expect(tryLock(dir, 3000)).toHaveProperty("lock")
})

test("a lock that names a live pid with another start time is stale", () => {
  const { dir } = sandbox()
  const { file } = tryLock(dir, 1000).lock
  const stale = file.replace(/-[0-9a-f]+(-\d+\.lock)$/, "-0123456789abcdef$1")
  renameSync(file, stale)
  expect(tryLock(dir, 2000)).toHaveProperty("lock")
  expect(existsSync(stale)).toBe(false)
})

test("a process is alive only under its own start time, and unknown on another host", () => {
  const own = ownIdentity()
  expect([own, { ...own, start: "1" }, { ...own, host: "elsewhere" }].map(isAlive)).toEqual([
    true,
    false,
    undefined,
  ])
})

describe.each(
  process.platform === "linux"
    ? [
        ["/proc", viaProc],
        ["ps", viaPs],
      ]
    : [["ps", viaPs]],
)("the process table through %s", (_, table) => {
  test("shows a child while it lives", async () => {
    const child = spawn("sleep", ["60"])
    const seen = table.one(child.pid)
    expect(seen).toMatchObject({ pid: child.pid, parent: process.pid, name: "sleep" })
    expect(table.all()).toContainEqual(seen)
    child.kill()
    await once(child, "exit")
    expect(table.one(child.pid)).toBeUndefined()
  })
})
