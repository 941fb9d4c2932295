import { execFileSync } from "node:child_process"
import { expect, test } from "vitest"
import { sandbox } from "./support/sandbox.ts"

const CONFIG = `
jobs:
  job: { run: echo ran }
  daily: { run: echo ran, once_per: day, expected: "0 6 * * *" }
channels:
  out: { command: "true" }
`

function canMount() {
  try {
    execFileSync("unshare", ["--mount", "true"], { stdio: "ignore" })
    return true
  } catch {
    process.stderr.write("Skipped: the full and read-only disks, because mounting one needs root on Linux.\n")
    return false
  }
}

test.runIf(canMount()).each([
  ["full", "cat /dev/zero >.stopgap/ballast 2>/dev/null", "rm .stopgap/ballast"],
  ["read-only", "mount -o remount,ro .stopgap", "mount -o remount,rw .stopgap"],
])(
  "with the store on a %s disk, a plain job runs, nothing is falsely acknowledged, and nothing is lost",
  async (_, harm, mend) => {
    const box = sandbox({
      "stopgap.yaml": CONFIG,
      story: `#!/bin/sh
      mkdir .stopgap; mount -t tmpfs -o size=1m none .stopgap
      stopgap run job; ${harm}
      for command in "run job" "run daily" "send out --id a body"; do stopgap $command; echo $?; done
      ${mend}; stopgap runs job --json | grep -c '"outcome": "ok"'`,
    })
    const { stdout, stderr } = await box.sh("unshare --mount ./story")
    expect(stdout.trim().split("\n")).toEqual(["ran", "ran", "0", "69", "2", "2"])
    expect(stderr).toMatch(/^(stopgap: .*\n)+$/)
  },
)

test("200 runs at once on one SQLite file all leave their row", async () => {
  const box = sandbox({
    "stopgap.yaml": `jobs:\n${Array.from({ length: 200 }, (_, n) => `  job${n}: { run: [echo, ran] }`).join("\n")}`,
  })
  await box.stopgap("status")
  const { stdout } = await box.sh("for n in $(seq 0 199); do stopgap run job$n & done; wait")
  expect(stdout).toBe("ran\n".repeat(200))
  const { jobs } = await box.json("status")
  expect(jobs.filter((job) => job.lastOutcome === "ok")).toHaveLength(200)
}, 300_000)

test("a clock that jumps back keeps runs in their true order, and repeats no period", async () => {
  const box = sandbox({ "stopgap.yaml": CONFIG })
  const runAt = async (time: string, ...command: string[]) => {
    box.at(time)
    return (await box.stopgap("run", ...command)).stdout
  }
  await runAt("2036-01-01T00:00Z", "job", "--", "false")
  await runAt("2026-10-16T12:00Z", "job")
  expect((await box.json("runs", "job")).runs.map((run) => run.outcome)).toEqual(["ok", "failed"])
  expect((await box.json("check", "job")).findings).toEqual([])

  expect(await runAt("2026-10-16T23:59Z", "daily")).toBe("ran\n")
  expect(await runAt("2026-10-17T00:01Z", "daily")).toBe("ran\n")
  expect(await runAt("2026-10-16T23:58Z", "daily")).toBe("")
})

test("a job that was seen under a clock far ahead is still missed when it dies", async () => {
  const box = sandbox({ "stopgap.yaml": CONFIG })
  box.at("2036-01-01T06:00Z")
  await box.stopgap("run", "daily")
  box.at("2026-10-16T05:00Z")
  await box.stopgap("status")
  box.at("2026-10-18T12:00Z")
  expect((await box.json("check", "daily")).findings).toMatchObject([{ code: "missed" }])
})

test("a reader that closes the pipe gets no complaint", async () => {
  const box = sandbox({
    "stopgap.yaml": `jobs:\n${Array.from({ length: 2000 }, (_, n) => `  job${n}: {}`).join("\n")}`,
  })
  expect(await box.sh("stopgap status --json | head -n 1")).toMatchObject({ stdout: "{\n", stderr: "" })
})

test("a channel that hangs holds up no run", async () => {
  const box = sandbox({
    "stopgap.yaml":
      "jobs: { job: { run: echo news, wake: out } }\nchannels: { out: { command: 'until [ -e go ]; do sleep 0.05; done' } }",
  })
  expect(await box.stopgap("run", "job")).toMatchObject({ code: 0, stdout: "news\n" })
  expect((await box.json("outbox")).messages).toMatchObject([{ state: "pending" }])
  box.write("go", "")
  expect((await box.json("outbox", "--flush")).messages).toMatchObject([{ state: "delivered" }])
})

test("a store and a stamp in a place that refuses new folders stop no job", async () => {
  const box = sandbox({ "stopgap.yaml": "jobs: { job: { run: echo ran, stamp: /proc/no/such/stamp.json } }" })
  const { code, stdout, stderr } = await box.stopgap("run", "job", "--store", "/proc/no/such/store.db")
  expect({ code, stdout }).toEqual({ code: 0, stdout: "ran\n" })
  expect(stderr).toMatch(/Cannot write the stamp.*record is kept on this host/s)
})

test("a look from a shell in another zone does not make a missed job new again", async () => {
  const box = sandbox({ "stopgap.yaml": "jobs: { job: { run: 'true', expected: every 1h } }" })
  await box.stopgap("run", "job")
  box.at(box.now() + 3 * 3_600_000)
  const { stdout } = await box.start(["check", "job"], { env: { TZ: "Asia/Tokyo" } }).ended
  expect(stdout).toMatch(/^missed/)
})

test("the main process of a systemd unit stays until its notice is out", async () => {
  const box = sandbox({
    "stopgap.yaml":
      "notify: out\njobs: { job: { run: 'false' } }\nchannels: { out: { command: 'sleep 2; cat > told' } }",
  })
  expect((await box.sh("SYSTEMD_EXEC_PID=$$ exec stopgap run job")).code).toBe(1)
  expect(box.read("told")).toMatch(/^job: failed/)
})

test("a run that was lost, and made good before anything looked, is told in one message", async () => {
  const box = sandbox({
    "stopgap.yaml": "notify: out\njobs: { job: {} }\nchannels: { out: { command: 'head -1 >> told' } }",
  })
  await box.stopgap("run", "job", "--", "sh", "-c", "kill -9 $PPID")
  await box.stopgap("run", "job", "--", "true")
  await box.stopgap("run", "job", "--", "true")
  await box.stopgap("outbox", "--flush")
  expect(box.read("told")).toBe("job: lost, then recovered\n")
})
