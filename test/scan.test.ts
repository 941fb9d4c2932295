import { execFileSync } from "node:child_process"
import { chmodSync, existsSync, symlinkSync } from "node:fs"
import { expect, test } from "vitest"
import { sandbox } from "./support/sandbox.ts"

const station = {
  crontab: "*/15 * * * * cd /home/pi/station && ./read.sh >> readings.csv\n",
  "read.sh": "#!/bin/sh\ntouch $(touch executed; echo /dev/null)\n",
  "index.html": '<script>d3.csv("readings.log")</script>',
}

test("scan shows jobs and findings with their lines, exits 1, and executes nothing", async () => {
  const box = sandbox(station)
  const { code, stdout } = await box.stopgap("scan", ".")
  expect(code).toBe(1)
  expect(stdout).toMatch(/read {2}\*\/15 \* \* \* \* {2}crontab:1\n/)
  expect(stdout).toMatch(/no-producer {2}readings.log {2}index.html:1\n/)
  expect(existsSync(box.path("executed"))).toBe(false)
})

test("scan --crontab reads only that file, against the working directory", async () => {
  const box = sandbox({ ...station, jobs: "@daily sh read.sh > readings.log\n" })
  const { jobs, findings } = await box.json("scan", "--crontab", "jobs")
  expect(jobs).toMatchObject([
    { name: "read", schedule: "@daily", command: "sh read.sh > readings.log", origin: "jobs:1", reads: [] },
  ])
  expect(findings).toEqual([])
})

test("a crontab by itself is this machine's: its scripts can be missed, and readers are sought beside them", async () => {
  const box = sandbox({
    "../office/export.sh": 'date > "$(dirname "$0")/orders.csv"',
    "../office/index.html": '<script>fetch("orders.csv")</script>',
    gone: "0 7 * * * /opt/shop/bin/run.sh\n",
  })
  box.write("jobs", `0 6 * * * sh ${box.path("../office/export.sh")}\n`)
  expect((await box.json("scan", "--crontab", "jobs")).datasets).toMatchObject([
    { readers: [{ file: box.path("../office/index.html") }] },
  ])
  expect((await box.json("scan", "--crontab", "gone")).findings).toMatchObject([
    { code: "missing-command", subject: "shop" },
  ])
})

test("a template, a binary, a loop and an unreadable file are named, and the scan goes on", async () => {
  const box = sandbox({
    ...station,
    "crontab.j2": "0 6 * * * {{ home }}/a.sh",
    tool: new Uint8Array([127, 0, 1]),
    "private.py": "",
  })
  symlinkSync("loop", box.path("loop"))
  symlinkSync(".", box.path("here"))
  execFileSync("mkfifo", [box.path("pipe.sh")])
  chmodSync(box.path("private.py"), 0)
  const { jobs, skipped } = await box.json("scan", ".")
  expect(jobs).toHaveLength(1)
  expect(Object.fromEntries(skipped.map(({ file, reason }) => [file, reason]))).toEqual({
    "crontab.j2": "a template",
    here: "a symlink loop",
    loop: "a symlink loop",
    tool: "a binary",
    ...(process.getuid?.() !== 0 && { "private.py": "unreadable: permission denied" }),
  })
})

test.each([
  [["nowhere"], "nowhere is not a folder. Check the path."],
  [["crontab"], "Give a crontab with --crontab."],
  [["--crontab", "nothing"], "there is no such file"],
])("scan %j says what is wrong", async (args, message) => {
  const { code, stderr } = await sandbox(station).stopgap("scan", ...args)
  expect([code, stderr]).toEqual([2, expect.stringContaining(message)])
})
