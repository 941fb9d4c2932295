import { chownSync, existsSync, readFileSync, statSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { sandbox } from "./support/sandbox.ts"

const GOOD = "jobs:\n  job: { run: echo ran }\n"

test("a broken config is an error with its place, and no stack trace", async () => {
  const box = sandbox({ "stopgap.yaml": "jobs:\n  job:\n    shedule: '0 6 * * *'\n" })
  expect(await box.stopgap("check")).toMatchObject({
    code: 2,
    stderr: `stopgap: ${box.path("stopgap.yaml")}:3: Unknown key "shedule" in jobs.job. Did you mean "schedule"?\n`,
  })
  expect(await box.stopgap("run", "job", "--", "echo", "ran")).toMatchObject({ code: 0, stdout: "ran\n" })
})

test("the last good config keeps jobs running, and config-invalid is open until the file is mended", async () => {
  const box = sandbox({ "stopgap.yaml": GOOD })
  await box.stopgap("status")
  box.write("stopgap.yaml", "jobs: [")
  expect(await box.stopgap("run", "job")).toMatchObject({
    code: 0,
    stdout: "ran\n",
    stderr: expect.stringContaining("last good"),
  })
  expect((await box.json("check")).findings).toMatchObject([
    { code: "config-invalid", subjectKind: "stopgap" },
  ])
  box.write("stopgap.yaml", GOOD.replace("ran", "new"))
  expect(await box.stopgap("run", "job")).toMatchObject({ stdout: "new\n", stderr: "" })
  expect(await box.stopgap("check")).toMatchObject({ code: 0, stdout: "" })
})

test("the config is the flag, the variable, the nearest upward, then the user's own", async () => {
  const saying = (word: string) => GOOD.replace("ran", word)
  const box = sandbox({
    "../home/.config/stopgap/stopgap.yaml": saying("user"),
    "a/stopgap.yaml": saying("nearest"),
    "a/b/variable.yaml": saying("variable"),
    "a/b/flag.yaml": saying("flag"),
  })
  const { stdout } =
    await box.sh(`stopgap run job; cd a/b; stopgap run job; export STOPGAP_CONFIG=variable.yaml
    stopgap run job; stopgap run job --config flag.yaml; stopgap --config flag.yaml run job`)
  expect(stdout).toBe("user\nnearest\nvariable\nflag\nflag\n")
})

test.runIf(process.getuid?.() === 0)(
  "a config that another user left in a parent folder is passed over",
  async () => {
    const box = sandbox({ "stopgap.yaml": GOOD })
    chownSync(box.path("stopgap.yaml"), 4242, 4242)
    expect(await box.stopgap("run", "job")).toMatchObject({ code: 2, stdout: "" })
  },
)

test("the store lies beside the config, private and ignored by git; with no config, in the user's state", async () => {
  const box = sandbox({ "a/stopgap.yaml": GOOD })
  await box.sh("stopgap run loose -- true; cd a; stopgap run job")
  expect(statSync(box.path("a/.stopgap/stopgap.db")).mode & 0o777).toBe(0o600)
  expect(box.read("a/.stopgap/.gitignore")).toBe("*\n")
  expect(existsSync(join(box.env.HOME, ".local/state/stopgap/stopgap.db"))).toBe(true)
})

test("a nested stopgap finds the same config and store from any folder", async () => {
  const box = sandbox({ "stopgap.yaml": GOOD })
  const { stdout } = await box.sh("stopgap run job --store other.db -- sh -c 'cd /; stopgap runs job --json'")
  expect(JSON.parse(stdout).runs).toMatchObject([{ outcome: "running" }])
})

test("was carries a job's state and history through a rename", async () => {
  const box = sandbox({ "stopgap.yaml": "jobs: { old: { run: echo ran, once_per: month } }" })
  box.at("2026-10-16T12:00Z")
  await box.stopgap("run", "old")
  box.write("stopgap.yaml", "jobs: { new: { run: echo ran, once_per: month, was: old } }")
  expect((await box.stopgap("run", "new")).stdout).toBe("")
  expect((await box.json("runs", "new")).runs).toMatchObject([
    { job: "new", reason: "period-done" },
    { job: "new", outcome: "ok" },
  ])
})

test("a job with no config keeps its flags until they are given afresh", async () => {
  const box = sandbox()
  const schedule = async (...flags: string[]) => {
    await box.stopgap("run", "backup", ...flags, "--", "true")
    return (await box.json("status")).jobs[0].schedule
  }
  expect(await schedule("--expected", "0 3 * * *")).toEqual(["0 3 * * *"])
  expect(await schedule()).toEqual(["0 3 * * *"])
  expect(await schedule("--expected", "every 1h")).toEqual(["every 1h"])
})

test("an unknown name gets the nearest", async () => {
  const box = sandbox({ "stopgap.yaml": "jobs: { backup: { run: 'true' } }" })
  for (const command of ["run", "runs", "status", "check", "accept", "log", "cursor", "done"]) {
    expect(await box.stopgap(command, "bakup")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('Did you mean "backup"?'),
    })
  }
})

test("the shipped JSON Schema knows the keys, and refuses others", () => {
  const schema = JSON.parse(readFileSync("dist/stopgap.schema.json", "utf8"))
  const job = schema.properties.jobs.anyOf[0].additionalProperties.anyOf[0]
  expect(job).toMatchObject({
    additionalProperties: false,
    properties: { once_per: { enum: ["hour", "day", "week", "month"] } },
  })
})

test("the PATH of env_file comes before the one that cron sets", async () => {
  const box = sandbox({
    "stopgap.yaml": "env_file: .env\njobs: { job: { run: [tool] } }",
    "tools/tool": "#!/bin/sh\nbasename found",
  })
  box.write(".env", `PATH=${box.path("tools")}\n`)
  expect(await box.stopgap("run", "job")).toMatchObject({ code: 0, stdout: "found\n" })
})

test("a run whose env_file cannot be read leaves a row, also before version_from", async () => {
  const box = sandbox({
    "stopgap.yaml":
      "env_file: secrets\njobs: { job: { run: 'true', cursor: { order: text, version_from: echo 1 } } }",
    "secrets/is-a-folder": "",
  })
  expect((await box.stopgap("run", "job")).code).toBe(126)
  expect((await box.json("runs", "job")).runs).toMatchObject([
    { outcome: "failed", reason: expect.stringContaining("Cannot read env_file") },
  ])
})

test("a cron line with the old name runs the renamed job, under its period", async () => {
  const box = sandbox({ "stopgap.yaml": "jobs: { old: { once_per: month } }" })
  box.at("2026-10-16T07:00Z")
  await box.stopgap("run", "old", "--", "true")
  box.write("stopgap.yaml", "jobs: { new: { was: old, once_per: month } }")
  expect(await box.stopgap("run", "old", "--", "echo", "again")).toMatchObject({ code: 0, stdout: "" })
  expect((await box.json("status")).jobs).toMatchObject([{ name: "new" }])
})

test("a run with other flags keeps the remembered schedule", async () => {
  const box = sandbox()
  box.at("2026-10-16T01:00Z")
  await box.stopgap("run", "backup", "--expected", "0 3 * * *", "--timezone", "Europe/Berlin", "--", "true")
  await box.stopgap("run", "backup", "--timeout", "1h", "--", "true")
  expect((await box.json("status")).jobs).toMatchObject([{ nextDueAt: "2026-10-17T01:00:00.000Z" }])
})

test("--log resolves from the caller's folder, as the command does", async () => {
  const box = sandbox({ "stopgap.yaml": "jobs: {}", "sub/job.sh": "#!/bin/sh\necho ERROR >> job.log" })
  expect((await box.sh("cd sub; stopgap run job --log job.log --fail-if ERROR -- ./job.sh")).code).toBe(65)
})

test.each([
  [["job", "--timeout", "5"], "--timeout must be a duration"],
  [["job", "--fail-if", "("], "--fail-if must be a regular expression"],
  [["job", "--count", "rows=loaded"], "--count needs a group"],
  [["my job"], '"my job" is not a name'],
])("the mistake in %j is named as it was typed", async (args, complaint) => {
  const ended = await sandbox().stopgap("run", ...args, "--", "true")
  expect(ended).toMatchObject({ code: 2, stderr: expect.stringContaining(`stopgap: ${complaint}`) })
})
