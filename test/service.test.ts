import { parse } from "plist"
import { expect, test } from "vitest"
import { SELF } from "../src/package.ts"
import { installed } from "./support/installed.ts"
import { sandbox } from "./support/sandbox.ts"

const FOLDER = "Ana's 100% $hop & co"

async function printed(...args: string[]) {
  const box = sandbox({
    [`${FOLDER}/stopgap.yaml`]: "project: shop\njobs: { backup: { expected: every 1h } }",
  })
  const { stdout } = await box.start(["service", ...args], { cwd: box.path(FOLDER) }).ended
  return { box, stdout, config: box.path(`${FOLDER}/stopgap.yaml`) }
}

test("the cron line sweeps from any folder, with no PATH", async () => {
  const { box, stdout, config } = await printed("cron")
  const [, command] = /^\* \* \* \* \* (.*)\n$/.exec(stdout)
  expect(command).not.toMatch(/[^\\]%/)
  expect(await box.sh(command.replaceAll("\\%", "%"), { cwd: "/", env: { PATH: "/nowhere" } })).toMatchObject(
    { code: 0, stderr: "" },
  )
  expect((await box.json("status", "--config", config)).lastSweepAt).not.toBeNull()
})

test("the plist starts serve by absolute paths", async () => {
  const { stdout, config } = await printed("launchd", "--port", "9000")
  expect(parse(stdout)).toMatchObject({
    Label: "stopgap-shop",
    KeepAlive: true,
    ProgramArguments: [...SELF, "--config", config, "serve", "--no-login-link", "--port", "9000"],
  })
})

test.skipIf(!installed("systemd-analyze", "the systemd unit"))("systemd accepts the unit", async () => {
  const { box, stdout } = await printed("systemd")
  expect(stdout).toContain(`/Ana's 100%% $$hop & co/stopgap.yaml" serve`)
  const unit = box.write("stopgap-shop.service", stdout)
  const { code, stderr } = await box.sh(`systemd-analyze verify ${unit}`)
  expect(stderr).not.toContain("stopgap-shop")
  expect(code).toBe(0)
})

test("a store's password is kept out of the file", async () => {
  const { code, stdout, stderr } = await sandbox().stopgap(
    "service",
    "cron",
    "--store",
    "postgres://app:hunter22@db/x",
  )
  expect([code, stdout + stderr]).toEqual([2, expect.not.stringContaining("hunter22")])
})
