// The four things that Stopgap exists to catch, each from the built CLI on an example as it is shipped.
import { readdirSync, rmSync } from "node:fs"
import { describe, expect, test } from "vitest"
import { example } from "./support/example.ts"

const codesOf = async (box, ...names: string[]) =>
  (await box.json("check", ...names)).findings.map(({ subject, code }) => `${subject} ${code}`).sort()

describe("a table that holds 69 of a vault's 110 runbooks", () => {
  async function runbooks() {
    const box = example("runbooks")
    expect(await box.sh("node setup.mjs")).toMatchObject({ code: 0, stdout: "loaded 69 runbooks\n" })
    return box
  }

  test("is diverged and unscheduled, and diff names the 41", async () => {
    const box = await runbooks()
    expect(await codesOf(box, "runbooks")).toEqual(["runbooks diverged", "runbooks unscheduled"])

    const { stdout: table } = await box.stopgap("rows", "runbooks", "--limit", "100", "--json")
    const notes = readdirSync(box.path("vault"), { recursive: true }).map(String)
    const lacking = notes.filter((path) => /^services.*\.md$/.test(path) && !table.includes(path))
    expect(lacking).toHaveLength(41)
    expect(await box.json("diff", "vault", "runbooks")).toMatchObject({ missing: 41, extra: 0, changed: 0 })
    const { code, stdout } = await box.stopgap("diff", "vault", "runbooks")
    expect([code, lacking.filter((path) => !stdout.includes(path))]).toEqual([1, []])
  })

  test("is mended by the import and a schedule", async () => {
    const box = await runbooks()
    expect(await box.stopgap("run", "import-runbooks")).toMatchObject({ code: 0 })
    expect(await codesOf(box, "runbooks")).toEqual(["runbooks unscheduled"])
    box.write("stopgap.yaml", box.read("stopgap.yaml").replace("# schedule", "schedule"))
    expect(await codesOf(box, "runbooks", "import-runbooks")).toEqual([])
  })

  test("an import that exits 0 and loads nothing is unproven", async () => {
    const box = await runbooks()
    expect(await box.sh("VAULT=away stopgap run import-runbooks")).toMatchObject({ code: 65 })
    expect((await box.json("runs", "import-runbooks")).runs).toMatchObject([
      { outcome: "unproven", exitCode: 0 },
    ])
  })
})

describe("an untouched script that logs about 124 loaded, and one day 492,", () => {
  async function swollen() {
    const box = example("home-lab")
    rmSync(box.path("price-lists/mill.csv"))
    const load = async (count: number) => {
      const rows = Array.from({ length: count }, (_, sku) => `${sku},1.00,2026-10-16\n`)
      box.write("price-lists/all.csv", rows.join(""))
      expect(await box.stopgap("run", "load-prices")).toMatchObject({ code: 0 })
      return codesOf(box, "load-prices")
    }
    box.at("2026-10-16T12:00Z")
    for (const count of [124, 122, 125]) expect(await load(count)).toEqual([])
    expect(await load(492)).toEqual(["load-prices swollen"])
    return { box, load }
  }

  test("is swollen until the count returns", async () => {
    const { load } = await swollen()
    for (const count of [492, 490, 493]) expect(await load(count)).toEqual(["load-prices swollen"])
    expect(await load(124)).toEqual([])
  })

  test("is swollen until it is accepted", async () => {
    const { box, load } = await swollen()
    await box.stopgap("accept", "load-prices")
    expect(await load(495)).toEqual([])
  })
})

test("groceries that stop on 3 August say so on 16 October, and are stale above 45 days", async () => {
  const box = example("home-lab")
  box.at("2026-09-17T12:00Z")
  expect(await codesOf(box, "groceries")).toEqual([])
  box.at("2026-09-18T12:00Z")
  expect(await codesOf(box, "groceries")).toEqual(["groceries stale"])
  box.at("2026-10-16T12:00Z")
  const { stdout } = await box.stopgap("age", "groceries")
  expect(stdout).toContain("History stops at 3 Aug 2026, 74 days ago.")
  expect(stdout).toContain("from 1 Jun 2026 to 3 Aug 2026")
})

test("a job that found nothing for three days and one that died three days ago look different", async () => {
  const box = example("home-lab")
  box.write("filed/scan.pdf", "")
  box.at("2026-10-13T03:00Z")
  await box.stopgap("run", "backup")
  for (const day of [13, 14, 15, 16]) {
    box.at(`2026-10-${day}T06:00Z`)
    await box.stopgap("run", "file-scans")
  }
  box.at("2026-10-16T07:00Z")
  expect(await codesOf(box, "backup", "file-scans")).toEqual(["backup missed"])
  const { stdout } = await box.stopgap("status")
  expect(stdout).toMatch(/file-scans .*nothing new for 3 days/)
  expect(stdout).toMatch(/backup .*Not started for 3 days/)
})
