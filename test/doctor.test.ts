import { expect, test } from "vitest"
import { type Sandbox, sandbox } from "./support/sandbox.ts"

const toFix = async (box: Sandbox, env = {}) => {
  const { checks } = JSON.parse((await box.start(["doctor", "--json"], { env }).ended).stdout)
  return Object.fromEntries(checks.filter(({ ok }) => !ok).map(({ topic, sentence }) => [topic, sentence]))
}

test("doctor names what would fail under cron, until each is mended", async () => {
  const config = `
env_file: .env
jobs: { backup: { run: ./backup.sh --all, expected: 0 3 * * * } }
channels: { phone: { webhook: "\${PHONE_URL}" } }`
  const box = sandbox({ "stopgap.yaml": config })
  expect(await toFix(box, { PHONE_URL: "http://127.0.0.1:1/only-in-this-shell" })).toEqual({
    secrets: "Cron would not see PHONE_URL.",
    programs: "Cron would not find ./backup.sh.",
    channels: "Nobody is told of findings.",
    watching: "No tick or serve has ever swept.",
  })
  box.write("stopgap.yaml", `${config}\nnotify: phone`)
  box.write(".env", "PHONE_URL=http://127.0.0.1:1/hook")
  box.write("backup.sh", "#!/bin/sh")
  await box.stopgap("tick")
  expect(await box.stopgap("doctor")).toMatchObject({ code: 0 })
})

test("doctor still looks at the rest when the store is no database", async () => {
  const box = sandbox({
    "stopgap.yaml": "jobs: { a: { run: [no-such-program] } }",
    ".stopgap/stopgap.db": "x".repeat(4096),
  })
  expect(Object.keys(await toFix(box))).toEqual(["programs", "store"])
})
