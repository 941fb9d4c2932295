import { readdirSync, readFileSync } from "node:fs"
import { describe, expect, test } from "vitest"
import { type Sandbox, sandbox } from "./support/sandbox.ts"

const withJob = (job: string, files = {}) => sandbox({ "stopgap.yaml": `jobs:\n  job: ${job}\n`, ...files })
const codes = async (box: Sandbox) => (await box.json("check")).findings.map(({ code }) => code)

async function runShell(box: Sandbox, line: string) {
  const { code, stderr } = await box.stopgap("run", "job", "--json", "--", "sh", "-c", line)
  return { code, stderr, ...JSON.parse(stderr.trim().split("\n").at(-1)) }
}

describe("report lines", () => {
  test("come from the command or the file", async () => {
    const run = await runShell(
      withJob("{}"),
      'stopgap report count a -3; printf "COUNT b 1,204\\r\\n\\nnote all well" >>$STOPGAP_REPORT',
    )
    expect(run).toMatchObject({ code: 0, counts: { a: -3, b: 1204 }, notes: ["all well"] })
  })

  test("a malformed one is refused at once, and caught even if the script ignores that", async () => {
    const run = await runShell(withJob("{}"), "stopgap report count rows many; echo status $? >&2")
    expect(run).toMatchObject({ code: 65, outcome: "unproven", stderr: expect.stringContaining("status 2") })
    expect(run.reason).toContain('"count rows many" is not one of count NAME NUMBER')
  })

  test("outside a job there is nothing to report to", async () => {
    expect(await sandbox().stopgap("report", "answered")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("only inside a job"),
    })
  })
})

describe("the audit", () => {
  test.each([
    ["echo loaded 3 rows", 0, null],
    ["echo loaded 0 rows", 65, "the count rows is 0, below the min of 1"],
    ["echo loaded 1,200 rows >&2", 65, "the count rows is 1,200, above the max of 200"],
    ["echo done", 65, "the count rows never came, as no line matched /loaded ([\\d,]+) rows/"],
    ["printf 'loaded \\033[1m7\\033[0m rows'", 0, null],
    ["echo loaded 3 rows; echo 'ERROR: disk'", 65, "its output matched fail_if: ERROR: disk"],
    ["echo not today", 0, "not today"],
  ])("%s exits %i", async (line, code, reason) => {
    const box = withJob(
      "{ counts: { rows: { min: 1, max: 200, from_log: 'loaded ([\\d,]+) rows' } }, fail_if: ^ERROR, skip_if: not today }",
    )
    expect(await runShell(box, line)).toMatchObject({ code, reason })
  })

  test("take decides between the last number and the sum", async () => {
    const box = withJob(
      "{ counts: { last: { from_log: 'got (\\d+)' }, sum: { from_log: 'got (\\d+)', take: sum } } }",
    )
    expect((await runShell(box, "echo got 1 got 2; echo got 4")).counts).toEqual({ last: 4, sum: 7 })
  })

  test.each([
    ["appended", "echo got 5 >>logs/a.log", 5],
    ["rewritten at the same size", "echo got 7 >logs/a.log", 7],
    ["rewritten longer", "echo got 124 >logs/a.log", 124],
    ["new", "echo got 6 >logs/b.log", 6],
    ["rotated", "echo got 1 >>logs/a.log; mv logs/a.log logs/old.log; echo got 2 >logs/a.log", 3],
    ["untouched", "true", undefined],
  ])("of a log that is %s, only this run's part is read", async (_, line, rows) => {
    const box = withJob("{ log: logs/*.log, counts: { rows: { from_log: 'got (\\d+)', take: sum } } }", {
      "logs/a.log": "got 9\n",
    })
    expect((await runShell(box, line)).counts.rows).toBe(rows)
  })

  test("a failed audit stops the sync", async () => {
    const box = withJob("{ counts: { rows: { min: 1 } }, sync: touch synced }")
    expect((await runShell(box, "stopgap report count rows 0")).outcome).toBe("unproven")
    expect(readdirSync(box.dir)).not.toContain("synced")
  })

  test("a skip clears no finding and is no last ok", async () => {
    const box = withJob("{}")
    await runShell(box, "exit 1")
    await runShell(box, "stopgap report skipped holiday")
    expect(await codes(box)).toEqual(["failed"])
    expect((await box.json("status")).jobs[0].lastOkAt).toBeNull()
  })
})

test("an untouched script that logs 492 instead of about 124 is swollen until it returns or is accepted", async () => {
  const box = withJob("{ counts: { loaded: { from_log: 'loaded (\\d+)' } } }")
  const load = async (...values: number[]) => {
    for (const value of values) expect((await runShell(box, `echo loaded ${value}`)).code).toBe(0)
    return codes(box)
  }
  expect(await load(124, 123, 125)).toEqual([])
  expect(await load(492, 492, 492, 492)).toEqual(["swollen"])
  expect((await box.stopgap("check")).stdout).toContain(
    "The count loaded is 492, far above the usual 123 to 125.",
  )
  expect(await load(124)).toEqual([])
  expect(await load(492)).toEqual(["swollen"])
  expect((await box.stopgap("accept", "job")).stdout).toBe("Accepted 492 for the count loaded of job.\n")
  expect(await load(495)).toEqual([])
})

test("a job that found nothing for three days and one that died three days ago look different", async () => {
  const box = sandbox()
  const poll = (name: string) =>
    box.stopgap("run", name, "--expected", "0 6 * * *", "--", "stopgap", "report", "count", "new", "0")
  box.at("2026-10-13T06:00Z")
  await poll("dead")
  for (const day of [13, 14, 15, 16]) {
    box.at(`2026-10-${day}T06:01Z`)
    await poll("quiet")
  }
  box.at("2026-10-16T09:00Z")
  const { stdout } = await box.stopgap("status")
  expect(stdout).toMatch(/dead +missed .*Not started for 3 days\./)
  expect(stdout).toMatch(/quiet +ok .*Answered, with nothing new for 3 days\./)

  const early = await box.stopgap("check", "dead", "quiet")
  box.at("2026-10-16T23:00Z")
  expect(await box.stopgap("check", "dead", "quiet")).toEqual(early)
  expect(early).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/^missed +dead: [^\n]*14 Oct 2026[^\n]*\n$/),
  })
  await box.stopgap("forget", "dead")
  expect(await codes(box)).toEqual(["unwatched"])
})

test("secrets reach the job and its output, but not the store", async () => {
  const box = sandbox({
    "stopgap.yaml": "env_file: .env\nchannels: { posts: { webhook: '${POSTS_URL}' } }\njobs: { job: {} }",
    ".env": "POSTS_URL=http://127.0.0.1:1/hook-cafe01\nAPI_TOKEN='planted secret'\n",
  })
  const line =
    'echo "$API_TOKEN $POSTS_URL postgres://me:hunter22@db/x"; stopgap report note "$API_TOKEN"; stopgap report skipped "$API_TOKEN"'
  const { stdout } = await box.stopgap("run", "job", "--", "sh", "-c", line)
  expect(stdout).toBe("planted secret http://127.0.0.1:1/hook-cafe01 postgres://me:hunter22@db/x\n")
  expect((await box.json("log", "job")).output.head).toBe(
    "[redacted] [redacted] postgres://me:[redacted]@db/x\n",
  )
  const stored = readdirSync(box.path(".stopgap")).map((name) =>
    readFileSync(box.path(`.stopgap/${name}`), "latin1"),
  )
  expect(stored.join()).not.toMatch(/planted|cafe01|hunter22/)
})

test("a person's step is recorded with done, and flagged while nobody can stand in", async () => {
  const config = (extra: string) => `
jobs: { sheet: { by: buyer, produces: [suppliers] ${extra} } }
datasets: { suppliers: { file: suppliers.csv } }
readers: { owner: { kind: person, reads: [suppliers] } }`
  const box = sandbox({ "stopgap.yaml": config(", expected: 0 9 * * 1"), "suppliers.csv": "name\nAcme\n" })
  expect((await box.stopgap("done", "sheet", "--by", "buyer")).stdout).toBe(
    "Recorded sheet as done by buyer.\n",
  )
  expect(await codes(box)).toEqual(["single-person"])
  box.write("stopgap.yaml", config(", expected: 0 9 * * 1, stand_in: owner"))
  expect(await codes(box)).toEqual([])
})

test("a start just before its slot meets it, and a second one is a repeat", async () => {
  const box = sandbox({ "stopgap.yaml": "jobs: { job: { run: 'true', expected: '0 6 * * *' } }" })
  for (const time of ["05:59:30", "06:00:00"]) {
    box.at(`2026-10-16T${time}Z`)
    await box.stopgap("run", "job")
  }
  const slot = "2026-10-16T06:00:00.000Z"
  expect((await box.json("runs", "job")).runs).toMatchObject([
    { slot, repeat: true },
    { slot, repeat: false },
  ])
  expect((await box.stopgap("runs", "job", "--limit", "1")).stdout).toMatch(/repeat$/m)
})
