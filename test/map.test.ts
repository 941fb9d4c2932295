import { describe, expect, test } from "vitest"
import { sandbox } from "./support/sandbox.ts"

const CONFIG = `
jobs:
  sheet: { by: 'Buyer "B" <b>', expected: "0 9 * * 1-5", produces: [suppliers] }
  count: { by: clerk, stand_in: owner, expected: "0 9 * * 1", produces: [stock] }
  import: { run: "true", expected: "0 6 * * *", reads: [suppliers, stock], produces: [prices] }
  publish: { run: "true", after: import, produces: [feed] }
datasets:
  suppliers: { file: suppliers.csv, date: day, max_age: 3d }
  stock: { file: stock.csv }
  prices: { file: prices.csv }
  feed: { file: feed.csv }
readers:
  shop: { kind: screen, reads: [prices] }
`
const BUYER = 'Buyer "B" <b>'
const rows = "id,day\n1,2026-03-04\n"

async function shop() {
  const box = sandbox({
    "stopgap.yaml": CONFIG,
    "suppliers.csv": rows,
    "stock.csv": rows,
    "prices.csv": rows,
    "feed.csv": rows,
  })
  box.at("2026-03-05T12:00:00Z")
  await box.stopgap("check")
  return box
}

describe("map", () => {
  test("draws a tree from each person, with states", async () => {
    const box = await shop()
    box.write("stock.csv", "id,day\n")
    await box.stopgap("check")
    const lines = (await box.stopgap("map", "prices")).stdout
      .split("\n")
      .map((line) => line.replace(/(?<=\S) {2,}/g, " | "))
    expect(lines.slice(0, 6)).toEqual([
      `${BUYER} | person | fragile`,
      "└─ sheet | job | single-person | 0 9 * * 1-5",
      "   └─ suppliers | dataset | ok | file",
      "      └─ import | job | affected | 0 6 * * *",
      "         └─ prices | dataset | affected | file",
      "            └─ shop | reader | affected | screen",
    ])
    expect(lines).toContain("   └─ stock | dataset | empty | file")
    expect(lines.join("\n")).not.toContain("publish")
  })

  test("as Mermaid, a name stays text", async () => {
    const { stdout } = await (await shop()).stopgap("map", "--mermaid")
    expect(stdout).toMatch(/^flowchart LR\n {2}n0\(\["Buyer #34;B#34; #60;b#62;"\]\):::fragile\n/)
    expect(stdout).toContain("-. stands in .->")
  })

  test("knows a person from runs that were all by hand", async () => {
    const box = await shop()
    for (let run = 0; run < 3; run++) await box.stopgap("done", "import")
    expect((await box.json("map")).edges).toContainEqual({
      from: "person:operator",
      to: "job:import",
      kind: "does",
    })
  })
})

describe("map --without", () => {
  const lossesOf = ({ losses }) =>
    losses.map(({ name, effect, at }) => `${name} ${effect} ${at?.slice(5, 16)}`)

  test("a person: says what goes stale, and when", async () => {
    expect(lossesOf(await (await shop()).json("map", "--without", BUYER))).toEqual([
      "sheet stops 03-06T09:00",
      "suppliers stale 03-07T00:00",
      "import starved 03-07T00:00",
      "prices stale 03-07T00:00",
      "shop starved 03-07T00:00",
    ])
  })

  test("what a job makes from old data does not go stale before that data does", async () => {
    const box = await shop()
    box.write(
      "stopgap.yaml",
      box.read("stopgap.yaml").replace("file: prices.csv", "file: prices.csv, max_age: 1h"),
    )
    expect(box.read("stopgap.yaml")).toContain("max_age: 1h")
    expect(lossesOf(await box.json("map", "--without", BUYER))).toContain("prices stale 03-07T00:00")
  })

  test("a job: also stops those that come after it", async () => {
    const { stdout } = await (await shop()).stopgap("map", "--without", "import")
    expect(stdout).toMatch(/publish +job +stops +6 Mar 2026 06:00/)
    expect(stdout).toMatch(/feed +dataset +goes stale unnoticed/)
  })

  test("a person with a stand-in: nothing", async () => {
    expect(await (await shop()).json("map", "--without", "clerk")).toMatchObject({
      losses: [],
      covered: [{ job: "count", by: "owner" }],
    })
  })

  test("a name that is not there: the nearest", async () => {
    const { code, stderr } = await (await shop()).stopgap("map", "--without", "clerc")
    expect([code, stderr]).toEqual([2, expect.stringContaining('Did you mean "clerk"?')])
  })
})
