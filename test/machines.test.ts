import { existsSync, rmSync } from "node:fs"
import { describe, expect, test } from "vitest"
import { MINUTE, SECOND } from "../src/core/time.ts"
import { abandonedRuns } from "../src/ledger/abandoned.ts"
import { commit } from "../src/ledger/commit.ts"
import { settle } from "../src/ledger/settle.ts"
import { jobStates } from "../src/ledger/states.ts"
import { runJob } from "../src/run/run-job.ts"
import { recentRuns } from "../src/store/runs.ts"
import { cable } from "./support/cable.ts"
import { moveLease } from "./support/leases.ts"
import { sandbox } from "./support/sandbox.ts"
import { sharedPostgres } from "./support/stores.ts"

const CONFIG = `
jobs:
  plain: { run: ./work.sh }
  inbox: { run: ./work.sh, cursor: { order: integer }, sync: "echo $STOPGAP_HOST >> synced" }
  report: { run: ./work.sh, once_per: month }
  pushed: { run: ./work.sh, once_per: month, sync: test -e remote }
  pinned: { run: ./work.sh, host: nas }
`
/** Works for as long as its host's hold file is there. */
const WORK = `#!/bin/sh
echo "$STOPGAP_HOST from [$STOPGAP_CURSOR]" >> worked
while [ -e "hold-$STOPGAP_HOST" ]; do sleep 0.05; done
[ -z "$NEXT" ] || stopgap report cursor "$NEXT"
`
const postgres = sharedPostgres("runs on several machines")
const PATIENTLY = { timeout: 60 * SECOND }

async function machines() {
  const url = postgres.newStore()
  const box = sandbox({ "stopgap.yaml": CONFIG, "work.sh": WORK, worked: "" })
  box.env.STOPGAP_STORE = url
  const project = await box.open()
  const start = (host: string, job: string, env = {}) =>
    box.start(["run", job], { env: { STOPGAP_HOST: host, HOME: box.path(host), ...env } })
  return {
    url,
    box,
    project,
    run: (host: string, job: string, env = {}) => start(host, job, env).ended,
    /** Resolves once the work is under way. It goes on until `finish`. */
    async begin(host: string, job: string, env = {}) {
      const hold = box.write(`hold-${host}`, "")
      const { child, ended } = start(host, job, env)
      await expect.poll(() => box.read("worked"), PATIENTLY).toContain(host)
      const finish = () => {
        rmSync(hold)
        return ended
      }
      return { child, finish }
    },
    /** Judges the open runs as it would a while from now. */
    settleIn: (wait: number) => settle({ ...project, clock: () => project.clock() + wait }),
    outcomes: async (job: string) =>
      (await recentRuns(project.store, job, 10)).map(({ host, outcome }) => `${host} ${outcome}`).reverse(),
  }
}

describe.skipIf(!postgres.isInstalled)("machines that share a store", () => {
  test("retry a sync alone only where the work was done", async () => {
    const { box, run, outcomes } = await machines()
    for (const host of ["ash", "ash"]) await run(host, "pushed")
    box.write("remote", "")
    await run("elm", "pushed")
    expect(await outcomes("pushed")).toEqual(["ash unsynced", "ash unsynced", "elm ok"])
    expect(box.read("worked")).toBe("ash from []\nelm from []\n")
  })

  test("share locks, periods and cursors, whatever their clocks say", async () => {
    const { box, run, begin, outcomes } = await machines()
    const first = await begin("ash", "inbox", { NEXT: "7" })
    box.at(Date.now() + 90 * 24 * 60 * MINUTE)
    await run("elm", "inbox")
    await first.finish()
    await run("elm", "inbox")
    await run("elm", "report")
    box.at(Date.now() - 90 * 24 * 60 * MINUTE)
    await run("ash", "report")
    expect(await outcomes("inbox")).toEqual(["ash ok", "elm skipped", "elm ok"])
    expect(await outcomes("report")).toEqual(["elm ok", "ash skipped"])
    expect(box.read("worked")).toBe("ash from []\nelm from [7]\nelm from []\n")
  })

  test("a pinned job runs only on its host", async () => {
    const { run, outcomes } = await machines()
    expect((await run("ash", "pinned")).stderr).toContain("pinned runs only on nas, and this is ash")
    await run("nas", "pinned")
    expect(await outcomes("pinned")).toEqual(["nas ok"])
  })

  test("a run that was paused past its lease neither syncs nor commits when it returns", async () => {
    const { box, run, begin, settleIn, outcomes } = await machines()
    const paused = await begin("ash", "inbox", { NEXT: "99" })
    paused.child.kill("SIGSTOP")
    await settleIn(MINUTE)
    await run("elm", "inbox", { NEXT: "5" })
    paused.child.kill("SIGCONT")
    expect((await paused.finish()).code).not.toBe(0)
    expect(await outcomes("inbox")).toEqual(["ash lost", "elm ok"])
    expect(box.read("synced")).toBe("elm\n")
    expect((await box.json("status", "inbox")).jobs[0].cursor.value).toBe("5")
  })

  test("a run that was cut off past its lease does not commit from its spool", async () => {
    const { url, box, run, begin, settleIn, outcomes } = await machines()
    const way = await cable(url)
    const cutOff = await begin("ash", "inbox", { NEXT: "99", STOPGAP_STORE: way.url })
    way.cut()
    await cutOff.finish()
    await settleIn(MINUTE)
    way.mend()
    await run("ash", "inbox", { STOPGAP_STORE: way.url })
    expect(await outcomes("inbox")).toEqual(["ash lost", "ash ok"])
    expect(box.read("worked")).toBe("ash from []\nash from []\n")
  })

  test.each([
    ["before", "ok"],
    ["after", "lost"],
  ])(
    "a plain job that was cut off, and ended %s it was given up, is %s once its spool arrives",
    async (when, outcome) => {
      const { url, project, run, begin, outcomes } = await machines()
      const way = await cable(url)
      const cutOff = await begin("ash", "plain", { STOPGAP_STORE: way.url })
      way.cut()
      if (when === "before") await cutOff.finish()
      const job = project.plan.jobs.plain
      const later = { ...project, clock: () => project.clock() + MINUTE }
      await commit(project, job, abandonedRuns(later, job, await jobStates.get(project.store, "plain"))[0])
      if (when === "after") await cutOff.finish()
      way.mend()
      await run("ash", "report", { STOPGAP_STORE: way.url })
      expect(await outcomes("plain")).toEqual([`ash ${outcome}`])
    },
  )

  test("a lease that was renewed after it was seen to lapse stands", async () => {
    const { project, begin, outcomes } = await machines()
    const healthy = await begin("ash", "plain")
    const job = project.plan.jobs.plain
    const later = { ...project, clock: () => project.clock() + MINUTE }
    const [verdict] = abandonedRuns(later, job, await jobStates.get(project.store, "plain"))
    await moveLease(project, "plain", later.clock() + MINUTE)
    await commit(project, job, verdict)
    await healthy.finish()
    expect(await outcomes("plain")).toEqual(["ash ok"])
  })

  test("an outage that outlasts a lease loses no healthy run; meanwhile plain jobs spool, and others refuse", async () => {
    const { box, project, run, begin, outcomes } = await machines()
    const healthy = await begin("ash", "inbox")
    await moveLease(project, "inbox", project.clock() - MINUTE)
    await postgres.server.whileDown(async () => {
      expect(await run("elm", "plain")).toMatchObject({
        code: 0,
        stderr: expect.stringContaining("kept on this host"),
      })
      expect((await run("elm", "report")).code).toBe(69)
    })
    await run("elm", "inbox")
    await healthy.finish()
    expect(await outcomes("inbox")).toEqual(["ash ok", "elm skipped"])
    expect(await outcomes("plain")).toEqual(["elm ok"])
    expect(box.read("synced")).toBe("ash\n")
  })

  test("a slot whose claim cannot be confirmed is not started, and does not hold the job for good", async () => {
    const { url, box, settleIn } = await machines()
    const way = await cable(url)
    box.env.STOPGAP_STORE = way.url
    const node = await box.open()
    rmSync(box.path("worked"))
    way.snapAt("COMMIT")
    await runJob(node, node.plan.jobs.plain, {
      origin: { trigger: "stopgap" },
      claim: { slot: node.clock() },
    })
    expect(existsSync(box.path("worked"))).toBe(false)
    expect((await settleIn(MINUTE)).get("plain").last).toMatchObject({
      outcome: "lost",
      reason: "its record was cut off",
    })
  })
})
