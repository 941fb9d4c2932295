import { createHash } from "node:crypto"
import { existsSync, readFileSync } from "node:fs"
import { describe, expect, test, vi } from "vitest"
import { processes } from "../src/host/processes.ts"
import { installed } from "./support/installed.ts"
import { type Sandbox, sandbox } from "./support/sandbox.ts"

const until = (check: () => unknown) => vi.waitUntil(check, { timeout: 60_000, interval: 20 })
const lastRun = async (box: Sandbox, job = "job") => (await box.json("runs", job)).runs[0]
const isRunning = (pid: number) => processes.one(pid) !== undefined
const pidIn = async (box: Sandbox, file: string) =>
  Number(await until(() => existsSync(box.path(file)) && box.read(file).trim()))

describe("transparency", () => {
  test("bytes pass through untouched, and nothing is added", async () => {
    const box = sandbox({
      data: Buffer.from(Array.from({ length: 300_000 }, (_, index) => (index * 7) % 256)),
    })
    const ended = await box.sh("stopgap run job -- sh -c 'cat data; cat data >&2' >out 2>err")
    expect(ended.code).toBe(0)
    const digest = (name: string) =>
      createHash("md5")
        .update(readFileSync(box.path(name)))
        .digest("hex")
    expect([digest("out"), digest("err")]).toEqual([digest("data"), digest("data")])
  })

  test("stdin is inherited", async () => {
    const box = sandbox()
    expect((await box.sh("printf 'a\\nb\\nc\\n' | stopgap run job -- wc -l")).stdout.trim()).toBe("3")
    expect((await box.sh("stopgap run job -- wc -l </dev/null")).stdout.trim()).toBe("0")
  })

  test("the child can reopen /dev/stdout and /dev/stderr", async () => {
    const ended = await sandbox().stopgap(
      "run",
      "job",
      "--",
      "sh",
      "-c",
      "echo a >/dev/stdout; echo b >/dev/stderr",
    )
    expect(ended).toMatchObject({ code: 0, stdout: "a\n", stderr: "b\n" })
  })

  test("under 2>&1 the two streams keep their order", async () => {
    const box = sandbox({ job: "#!/bin/sh\nfor i in $(seq 200); do echo out $i; echo err $i >&2; done" })
    expect((await box.sh("stopgap run job -- ./job 2>&1")).stdout).toBe((await box.sh("./job 2>&1")).stdout)
  })

  test("arguments arrive as given, in the caller's folder", async () => {
    const box = sandbox({ "stopgap.yaml": "jobs: { job: { run: pwd } }", "sub/file": "" })
    const cwd = box.path("sub")
    const given = await box.start(
      ["run", "job", "--", "sh", "-c", 'pwd; echo "$@"', "sh", "--force", "$HOME", "a  b"],
      { cwd },
    ).ended
    expect(given.stdout).toBe(`${cwd}\n--force $HOME a  b\n`)
    expect((await box.start(["run", "job"], { cwd }).ended).stdout).toBe(`${box.dir}\n`)
  })

  test("a reader that leaves ends the child by SIGPIPE, as it would without the wrapper", async () => {
    const box = sandbox()
    expect((await box.sh("stopgap run job -- yes | head -n 1")).stdout).toBe("y\n")
    expect(await lastRun(box)).toMatchObject({ outcome: "failed", signal: "SIGPIPE" })
  })

  test("a slow reader still gets all of the output", async () => {
    const ended = await sandbox().sh("stopgap run job -- head -c 150000 /dev/zero | { sleep 1; wc -c; }")
    expect(ended.stdout.trim()).toBe("150000")
  })

  test("200 MB with no newline passes whole; the head, the tail and the size are kept", async () => {
    const box = sandbox({
      job: "#!/bin/sh\nprintf first; head -c 200000000 /dev/zero | tr '\\0' x; printf last",
    })
    const env = { NODE_OPTIONS: "--max-old-space-size=48" }
    const ended = await box.sh("stopgap run job --fail-if never -- ./job | wc -c", { env })
    expect(ended.stdout.trim()).toBe("200000009")
    const { output } = await box.json("log", "job")
    expect(output).toMatchObject({
      bytes: 200_000_009,
      head: expect.stringMatching(/^firstx+$/),
      tail: expect.stringMatching(/^x+last$/),
    })
    expect(output.head.length + output.tail.length).toBe(64 * 1024)
  })

  test.skipIf(process.platform !== "linux" || !installed("script", "the terminal test"))(
    "/dev/tty works, and a run from a terminal is by hand",
    async () => {
      const box = sandbox()
      const ended = await box.sh(`script -qec "stopgap run job -- sh -c 'echo hello >/dev/tty'" /dev/null`)
      expect(ended).toMatchObject({ code: 0, stdout: "hello\r\n" })
      expect(await lastRun(box)).toMatchObject({ trigger: "hand", user: "operator", zone: "UTC" })
    },
  )
})

describe("endings", () => {
  test.each([
    [["sh", "-c", "exit 3"], 3, "exited 3"],
    [["./absent"], 127, "could not start: ./absent was not found"],
    [["./plain"], 126, "could not start: ./plain is not executable"],
    [["./orphan"], 127, "could not start: the interpreter on the first line of ./orphan was not found"],
    [["sh", "-c", "kill -9 $$"], 137, "was ended by SIGKILL"],
  ])("%j is failed with exit %i", async (argv, code, reason) => {
    const box = sandbox({ plain: "", orphan: "#!/no/such/shell\n" })
    expect((await box.stopgap("run", "job", "--", ...argv)).code).toBe(code)
    expect(await lastRun(box)).toMatchObject({ outcome: "failed", exitCode: code, reason })
  })

  test.each(["SIGTERM", "SIGINT", "SIGHUP"])(
    "%s is forwarded, recorded, and ends the wrapper too",
    async (signal) => {
      const box = sandbox()
      const { child, ended } = box.start([
        "run",
        "job",
        "--retries",
        "3",
        "--",
        "sh",
        "-c",
        "echo $$ >pid; exec sleep 60",
      ])
      await pidIn(box, "pid")
      child.kill(signal)
      expect((await ended).signal).toBe(signal)
      expect(await lastRun(box)).toMatchObject({ outcome: "failed", signal, attempts: 1 })
    },
  )

  test("a child that handles TERM decides the outcome", async () => {
    const box = sandbox({
      job: "#!/bin/sh\ntrap 'echo tidied; exit 0' TERM; echo $$ >pid; while :; do sleep 0.05; done",
    })
    const { child, ended } = box.start(["run", "job", "--", "./job"])
    await pidIn(box, "pid")
    child.kill("SIGTERM")
    expect(await ended).toMatchObject({ code: 0, stdout: "tidied\n" })
  })

  test("TERM reaches the work behind a shell that dies of it", async () => {
    const box = sandbox({
      "stopgap.yaml": "jobs: { job: { run: \"sh -c 'echo $$ >pid; exec sleep 60'; true\" } }",
    })
    const { child, ended } = box.start(["run", "job"])
    const worker = await pidIn(box, "pid")
    child.kill("SIGTERM")
    await ended
    expect(await until(() => !isRunning(worker))).toBe(true)
  })

  test("a timeout ends every descendant, even an orphan that ignores TERM, and the next run starts", async () => {
    const box = sandbox({
      job: "#!/bin/sh\n(sh -c 'trap \"\" TERM; echo $$ >pid; exec sleep 300' &)\nsleep 300; true",
    })
    expect((await box.stopgap("run", "job", "--timeout", "1s", "--", "./job")).code).toBe(124)
    expect(isRunning(await pidIn(box, "pid"))).toBe(false)
    expect(await lastRun(box)).toMatchObject({ outcome: "failed", reason: "timed out after 1s" })
    expect((await box.stopgap("run", "job", "--", "echo", "again")).stdout).toBe("again\n")
  })

  test("a background child is left alive, may go on writing, and stays out of the next run", async () => {
    const box = sandbox({
      job: "#!/bin/sh\n(until [ -e go ]; do sleep 0.05; done; echo late; echo $$ >survived) &\necho ready",
    })
    expect(await box.stopgap("run", "job", "--", "./job")).toMatchObject({ code: 0, stdout: "ready\n" })
    expect((await box.json("log", "job")).output.head).toBe("ready\n")
    const next = await box.stopgap(
      "run",
      "job",
      "--",
      "sh",
      "-c",
      "touch go; until [ -s survived ]; do sleep 0.05; done",
    )
    expect(next).toMatchObject({ code: 0, stdout: "" })
  })

  test("retries leave one row, with the evidence of the last attempt alone", async () => {
    const box = sandbox({
      "stopgap.yaml": "jobs: { job: { run: ./job, retries: 5, retry_delay: 0s } }",
      job: '#!/bin/sh\necho x >>tries; n=$(grep -c x tries); echo "count try$n 1" >>"$STOPGAP_REPORT"; [ $n = 3 ]',
    })
    expect((await box.stopgap("run", "job")).code).toBe(0)
    const { runs } = await box.json("runs", "job")
    expect(runs.map(({ outcome, attempts, counts }) => [outcome, attempts, counts])).toEqual([
      ["ok", 3, { try3: 1 }],
    ])
  })
})

describe("the lock", () => {
  const HOLD = ["run", "job", "--", "sh", "-c", "echo $$ >pid; exec sleep 60"]

  test("lasts while the wrapper or its child lives, and no longer", async () => {
    const box = sandbox()
    const holder = box.start(HOLD)
    const child = await pidIn(box, "pid")
    const again = () => box.stopgap("run", "job", "--", "echo", "ran")
    expect(await again()).toMatchObject({ code: 0, stdout: "", stderr: "" })
    holder.child.kill("SIGKILL")
    await holder.ended
    expect((await again()).stdout).toBe("")
    process.kill(child, "SIGKILL")
    await until(() => !isRunning(child))
    expect((await box.json("check")).findings).toMatchObject([{ code: "lost" }])
    expect((await again()).stdout).toBe("ran\n")
    const { runs } = await box.json("runs", "job")
    expect(runs.map(({ outcome, reason }) => `${outcome} ${reason}`)).toEqual([
      "ok null",
      "skipped overlap",
      "skipped overlap",
      "lost its wrapper died",
    ])
  })

  test("holds against another home folder that shares the store", async () => {
    const box = sandbox({ "stopgap.yaml": "" })
    const holder = box.start(HOLD)
    await pidIn(box, "pid")
    const other = await box.start(["run", "job", "--", "echo", "ran"], { env: { HOME: box.path("other") } })
      .ended
    expect(other).toMatchObject({ code: 0, stdout: "" })
    holder.child.kill("SIGTERM")
  })

  test("of many runs at once, one works and each leaves a row", async () => {
    const box = sandbox({ job: "#!/bin/sh\necho x >>worked; until [ -e go ]; do sleep 0.05; done" })
    let finished = 0
    const all = Array.from({ length: 8 }, () =>
      box.stopgap("run", "job", "--", "./job").finally(() => finished++),
    )
    await until(() => finished === 7)
    box.write("go", "")
    expect((await Promise.all(all)).map(({ code, stderr }) => code + stderr)).toEqual(Array(8).fill("0"))
    expect(box.read("worked")).toBe("x\n")
    expect((await box.json("runs", "job")).runs).toHaveLength(8)
  })
})

describe("with the store out of reach", () => {
  const CONFIG =
    "store: data/db\njobs: { job: { run: 'echo ran' }, daily: { run: 'echo ran', once_per: day } }"

  test("a plain job runs with one warning, and its record is imported once, in its place", async () => {
    const box = sandbox({ "stopgap.yaml": CONFIG })
    box.at("2026-10-16T01:00Z")
    await box.stopgap("run", "job", "--", "sh", "-c", "exit 1")
    await box.sh("mv data away; touch data")
    box.at("2026-10-16T02:00Z")
    const spooled = await box.stopgap("run", "job", "--", "sh", "-c", "echo ran; exit 2")
    expect(spooled).toMatchObject({ code: 2, stdout: "ran\n" })
    expect(spooled.stderr).toMatch(/^stopgap: Cannot use the store [^\n]+\n$/)
    await box.sh("rm data; mv away data; cp -R ~/.local/state/stopgap/spool spool-copy")
    box.at("2026-10-16T03:00Z")
    await box.start(["run", "job"], { env: { HOME: box.path("other") } }).ended

    const exitCodes = async () => (await box.json("runs", "job")).runs.map((run) => run.exitCode)
    expect(await exitCodes()).toEqual([0, 2, 1])
    await box.sh("cp -R spool-copy/. ~/.local/state/stopgap/spool")
    expect(await exitCodes()).toEqual([0, 2, 1])
    expect((await box.json("check")).findings).toEqual([])
  })

  test("the job is still locked", async () => {
    const box = sandbox({ "stopgap.yaml": CONFIG, data: "" })
    const holder = box.start(["run", "job", "--", "sh", "-c", "echo $$ >pid; exec sleep 60"])
    await pidIn(box, "pid")
    expect(await box.stopgap("run", "job")).toMatchObject({ code: 0, stdout: "" })
    holder.child.kill("SIGTERM")
    await holder.ended
  })

  test("a job that needs stored state refuses with 69, and still leaves a row", async () => {
    const box = sandbox({ "stopgap.yaml": CONFIG, data: "" })
    const refused = await box.stopgap("run", "daily")
    expect(refused).toMatchObject({
      code: 69,
      stdout: "",
      stderr: expect.stringContaining("needs its stored period"),
    })
    await box.sh("rm data")
    expect(await lastRun(box, "daily")).toMatchObject({
      outcome: "failed",
      reason: "could not start: the store was out of reach",
    })
  })

  test("a job runs with no home folder at all", async () => {
    const box = sandbox({ file: "" })
    const env = { HOME: box.path("file"), XDG_CACHE_HOME: undefined }
    expect(await box.start(["run", "job", "--", "echo", "ran"], { env }).ended).toMatchObject({
      code: 0,
      stdout: "ran\n",
    })
  })
})

test("a command without -- is refused where its flags could be taken for ours", async () => {
  const box = sandbox()
  expect(await box.stopgap("run", "job", "echo", "plain")).toMatchObject({ code: 0, stdout: "plain\n" })
  expect(await box.stopgap("run", "job", "echo", "--force", "push")).toMatchObject({
    code: 2,
    stdout: "",
    stderr: expect.stringContaining("stopgap run job -- echo"),
  })
})

test("the next run clears away the report and the lock of one that was killed", async () => {
  const box = sandbox()
  const folder = (
    await box.stopgap("run", "job", "--", "sh", "-c", 'dirname "$STOPGAP_REPORT"')
  ).stdout.trim()
  await box.stopgap("run", "job", "--", "sh", "-c", "kill -9 $PPID")
  const litter = async () => (await box.sh(`ls ${folder}`)).stdout.match(/\.(report|lock)$/gm)
  expect(await litter()).toHaveLength(2)
  await box.stopgap("run", "job", "--", "true")
  expect(await litter()).toBeNull()
})
