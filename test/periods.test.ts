import { existsSync, rmSync } from "node:fs"
import { expect, test, vi } from "vitest"
import { sandbox } from "./support/sandbox.ts"

/** A daily job whose steps log themselves, and go wrong while a file named after the fault exists. */
function daily(more = "final_after: '07:00'") {
  const box = sandbox({
    "stopgap.yaml": `jobs: { daily: { run: ./work.sh, sync: ./sync.sh, once_per: day, ${more} } }`,
    "work.sh": `#!/bin/sh
      echo "work $STOPGAP_PERIOD $STOPGAP_FINAL" >> steps
      while [ -e slow ]; do sleep 0.05; done
      [ ! -e report ] || cat report >> "$STOPGAP_REPORT"
      [ ! -e work-fails ]`,
    "sync.sh": `#!/bin/sh
      echo sync >> steps
      [ ! -e crashes ] || kill -9 "$(cat crashes)"
      [ ! -e sync-fails ]`,
  })
  return {
    box,
    steps: () => (existsSync(box.path("steps")) ? box.read("steps").trim().split("\n") : []),
    /** Resolves to the exit code and the period's state. */
    async runAt(clock: string, faults: Record<string, string> = {}, ...flags: string[]) {
      box.at(`2026-10-16T${clock}Z`)
      for (const [name, text] of Object.entries(faults)) box.write(name, text)
      const { code } = await box.stopgap("run", "daily", ...flags)
      for (const name of Object.keys(faults)) rmSync(box.path(name))
      return `${code} ${(await box.json("status")).jobs[0].period.state}`
    },
    codes: async () => (await box.json("check", "daily")).findings.map(({ code }) => code),
  }
}

const [EARLY, LATE] = ["work 2026-10-16 0", "work 2026-10-16 1"]

test("--force works in a final period, and failed work leaves the state as it was", async () => {
  const { runAt, steps } = daily()
  expect(await runAt("08:00")).toBe("0 final")
  expect(await runAt("09:00", {}, "--force")).toBe("0 final")
  expect(await runAt("10:00", { "work-fails": "" }, "--force")).toBe("1 final")
  expect(steps()).toEqual([LATE, "sync", LATE, "sync", LATE])
})

test("a provisional day turns stale at the cutoff, and not-final after the grace", async () => {
  const { box, runAt, codes } = daily()
  expect(await runAt("00:02")).toBe("0 provisional")
  expect((await box.stopgap("status", "daily")).stdout).toMatch(/will be skipped.*16 Oct 2026 07:00/s)
  box.at("2026-10-16T07:05Z")
  expect((await box.json("status")).jobs[0].period).toEqual({ id: "2026-10-16", state: "stale" })
  expect(await codes()).toEqual([])
  box.at("2026-10-16T07:11Z")
  expect(await codes()).toEqual(["not-final"])
  expect(await runAt("07:12")).toBe("0 final")
  expect(await codes()).toEqual([])
})

test("unsynced work is done again if it predates the cutoff, or is a placeholder", async () => {
  const { runAt, steps } = daily()
  expect(await runAt("00:02", { "sync-fails": "" })).toBe("75 unsynced")
  expect(await runAt("07:00", { "sync-fails": "", report: "placeholder\n" })).toBe("75 unsynced")
  expect(await runAt("07:05")).toBe("0 final")
  expect(steps()).toEqual([EARLY, "sync", LATE, "sync", LATE, "sync"])
})

test("a retried sync never publishes later work that failed its audit", async () => {
  const { runAt, steps } = daily("counts: { rows: { min: 1 } }")
  const rows = (count: number) => ({ report: `count rows ${count}\n` })
  expect(await runAt("08:00", { ...rows(5), "sync-fails": "" })).toBe("75 unsynced")
  expect(await runAt("08:05", rows(0), "--force")).toBe("65 unsynced")
  expect(await runAt("08:10", rows(5))).toBe("0 final")
  expect(steps()).toEqual([LATE, "sync", LATE, LATE, "sync"])
})

test("a wrapper that is killed during the sync leaves only the sync to repeat", async () => {
  const { box, runAt, steps } = daily()
  box.at("2026-10-16T08:00Z")
  await box.sh("echo $$ > crashes; exec stopgap run daily")
  rmSync(box.path("crashes"))
  await vi.waitFor(
    async () => expect((await box.json("runs", "daily")).runs[0].outcome).toBe("unsynced"),
    60_000,
  )
  expect(await runAt("08:05")).toBe("0 final")
  expect(steps()).toEqual([LATE, "sync", "sync"])
})

test("a run after the cutoff waits for one begun before it, where any other is an overlap", async () => {
  const { box, steps } = daily()
  box.write("slow", "")
  box.at("2026-10-16T06:50Z")
  const early = box.stopgap("run", "daily")
  await vi.waitFor(() => expect(steps()).toEqual([EARLY]), 60_000)
  box.at("2026-10-16T07:00Z")
  const late = box.stopgap("run", "daily")
  box.at("2026-10-16T06:55Z")
  await box.stopgap("run", "daily")
  rmSync(box.path("slow"))
  await Promise.all([early, late])

  expect(steps()).toEqual([EARLY, "sync", LATE, "sync"])
  expect((await box.json("runs", "daily")).runs).toMatchObject([
    { outcome: "ok", period: { state: "final" } },
    { outcome: "skipped", reason: "overlap" },
    { outcome: "ok", period: { state: "provisional" } },
  ])
})
