import { cpSync, existsSync, readdirSync, rmSync } from "node:fs"
import { describe, expect, test } from "vitest"
import { FROM, handoverBox, handoverConfig, REGISTRY, TO, TRACKER } from "./support/handover.ts"

const ARCHIVE = "retired/task-numbers"
const SENTENCE = "1.1 is TRK-42: closed on 4 Mar 2026, by owner.\n"
const REOPENED = TRACKER.replace("1.1,Done,2026-03-04T16:00:00Z,owner", "1.1,To Do,,")

async function retiredBox(...args: Parameters<typeof handoverBox>) {
  const box = handoverBox(...args)
  box.at("2026-06-01T12:00:00Z")
  expect(await box.stopgap("retire", "task-numbers")).toMatchObject({ code: 0, stderr: "" })
  return box
}

describe("retire", () => {
  test("leaves plain files that answer with the registry, the tracker, the store and the config gone", async () => {
    const box = await retiredBox({}, { from: FROM.replace(" }", ", title: title }") })
    expect(box.read("registry.csv")).toBe(REGISTRY)
    expect(box.read(`${ARCHIVE}/ids.csv`).split("\n")).toEqual([
      "old_id,new_id,state,closed_on,closed_by,title",
      "1,TRK-41,closed,2026-02-01,owner,Order flour",
      "1.1,TRK-42,closed,2026-03-04,owner,Ask for a discount",
      "1.9,TRK-43,open,,,Fix the sign",
      "1.10,TRK-44,closed,2026-03-05,'@baker,'=1+1",
      "007,TRK-45,open,,,Renew the lease",
      "",
    ])
    expect(box.read(`${ARCHIVE}/registry.csv`)).toContain("1.10,closed,2026-03-05,'@baker,'=1+1\n")
    expect(box.read(`${ARCHIVE}/README.md`)).toMatch(
      /\| tasks\.sh +\| handed out ids +\| the tracker's New button +\|/,
    )
    expect((await box.sh(`cd ${ARCHIVE} && shasum -c SHA256SUMS`)).code).toBe(0)

    for (const path of ["registry.csv", "tracker.csv", ".stopgap"])
      rmSync(box.path(path), { recursive: true })
    expect((await box.stopgap("lookup", "1.1")).stdout).toBe(`${SENTENCE}  Ask for a discount\n`)
    expect(existsSync(box.path(".stopgap"))).toBe(false)

    cpSync(box.path(ARCHIVE), box.path("../elsewhere"), { recursive: true })
    const alone = await box.start(["lookup", "TRK-44", "--json"], { cwd: box.path("../elsewhere") }).ended
    expect(JSON.parse(alone.stdout).matches).toMatchObject([
      { oldId: "1.10", newId: "TRK-44", state: "closed", closedOn: "2026-03-05", closedBy: "@baker" },
    ])
  })

  test("refuses a migration that moved only the keys, and writes nothing", async () => {
    const box = handoverBox({ "tracker.csv": TRACKER.replace(/Done,.*/g, "To Do,,") })
    const { code, stdout } = await box.stopgap("retire", "task-numbers")
    expect(code).toBe(1)
    expect(stdout).toContain(
      "3 ids that were closed are open in tracker: 1 (TRK-41), 1.1 (TRK-42) and 1.10 (TRK-44).",
    )
    expect(existsSync(box.path("retired"))).toBe(false)
  })

  test("drafts the files that lack an entry, and takes the draft once it is completed", async () => {
    const box = handoverBox({
      "close.py": 'open("registry.csv", "a").write("x")\nopen("wall.html", "w").write("y")\n',
      "wall.html": "<p>1</p>",
    })
    const { code, stdout } = await box.stopgap("retire", "task-numbers")
    const draft = '      close.py: { was: "", now: "" }\n      wall.html: { was: "", now: "" }\n'
    expect([code, stdout.split("files:\n")[1]]).toEqual([1, draft])

    box.edit("stopgap.yaml", "files:\n", `files:\n${draft}`)
    expect((await box.json("retire", "task-numbers")).undescribed).toEqual(["close.py", "wall.html"])
    box.edit("stopgap.yaml", /""/g, '"a | <b>\\n[c](d)"')
    expect((await box.json("retire", "task-numbers", "--dry-run")).outcome).toBe("ready")
    expect((await box.json("retire", "task-numbers")).outcome).toBe("retired")
    expect(box.read(`${ARCHIVE}/README.md`)).toContain(String.raw`a \| \<b\> \[c\](d)`)
    expect((await box.json("retire", "task-numbers")).outcome).toBe("already-retired")
  })

  test("does not take an empty table for a description, and offers a reader as part of the old system", async () => {
    const box = handoverBox({ "wall.sh": "#!/bin/sh\ncat registry.csv\n" })
    box.edit("stopgap.yaml", /^ +tasks.sh:.*/m, "")
    expect((await box.stopgap("retire", "task-numbers")).stdout.split("files:\n")[1]).toBe(
      `      registry.csv: { was: "", now: "" }
      tasks.sh: { was: "", now: "" }
      # wall.sh: { was: "", now: "" } # if it is part of the old system\n`,
    )
  })

  test("ends the old system's jobs and the findings of its datasets", async () => {
    const rest = `jobs:
  number: { run: ./tasks.sh 9, schedule: "0 6 * * *" }
  by-cron: { expected: "0 7 * * *", produces: [registry] }
  other: { expected: "0 8 * * *" }`
    const box = await retiredBox({}, { rest })
    await box.stopgap("tick")
    rmSync(box.path("registry.csv"))
    box.at("2026-06-03T12:00:00Z")
    const { started, findings } = await box.json("tick")
    expect(started).toEqual([])
    expect((await box.stopgap("status")).stdout).toMatch(
      /number +retired.*registry +retired.*task-numbers +Retired on 1 Jun 2026. tracker answers rightly for 5 of 5 ids./s,
    )
    box.at("2026-06-03T12:20:00Z")
    const later = await box.json("tick")
    expect([...findings, ...later.findings].map(({ subject }) => subject)).toContain("other")
    expect(later.findings.filter(({ subject }) => subject !== "other")).toEqual([])
  })
})

describe("after retirement", () => {
  test("a reopened id is caught from the frozen copy, and lookup gives both answers", async () => {
    const box = await retiredBox()
    box.at("2027-06-01T12:00:00Z")
    for (const path of ["registry.csv", ".stopgap"]) rmSync(box.path(path), { recursive: true })
    box.edit("stopgap.yaml", /^ {2}registry:.*/m, "")
    expect(await box.findings()).toEqual([])

    box.write("tracker.csv", REOPENED.replace("TRK-42,1.1", "TRK-42,"))
    const reopened = ["id-reopened: 1 id that was closed is open in tracker: 1.1 (TRK-42)."]
    expect(await box.findings()).toEqual(reopened)
    expect((await box.stopgap("lookup", "1.1")).stdout).toBe(
      `${SENTENCE}  That is the frozen copy of 1 Jun 2026. In tracker, TRK-42 is now open.\n`,
    )
    expect((await box.stopgap("lookup", "1.1", "--frozen")).stdout).toBe(SENTENCE)

    expect((await box.stopgap("accept", "task-numbers")).stdout).toBe("Accepted the reopening of 1.1.\n")
    expect(await box.findings()).toEqual([])
    box.write("tracker.csv", TRACKER)
    await box.findings()
    box.write("tracker.csv", REOPENED)
    expect(await box.findings()).toEqual(reopened)
  })

  test("an id that the tracker drops is missing, until it is left to the archive", async () => {
    const box = await retiredBox()
    const without = (records: RegExp) => box.write("tracker.csv", TRACKER.replace(records, ""))
    const missing = ["id-missing: tracker does not know 1 of 5 old ids: 1.1."]
    without(/TRK-42.*\n/)
    expect(await box.findings()).toEqual(missing)
    expect((await box.stopgap("accept", "task-numbers")).stdout).toBe(
      "Accepted that only the archive answers for 1 id.\n",
    )
    expect(await box.findings()).toEqual([])
    without(/TRK-4[23].*\n/g)
    expect(await box.findings()).toEqual(["id-missing: tracker does not know 2 of 5 old ids: 1.1 and 1.9."])

    box.write("tracker.csv", TRACKER)
    expect(await box.findings()).toEqual([])
    without(/TRK-42.*\n/)
    expect(await box.findings()).toEqual(missing)
  })

  test("a write to an old file is still-in-use, until it is accepted", async () => {
    const box = await retiredBox()
    await box.sh("./tasks.sh 8")
    expect(await box.findings()).toEqual([
      "still-in-use: Something has written to registry.csv since the retirement on 1 Jun 2026.",
    ])
    await box.stopgap("accept", "task-numbers")
    expect(await box.findings()).toEqual([])
  })

  test("an accepted loss is frozen, and lookup says where its answer comes from", async () => {
    const box = handoverBox({}, { to: TO.replace(", closed_by: resolver", "") })
    box.at("2026-06-01T12:00:00Z")
    expect((await box.json("retire", "task-numbers")).outcome).toBe("refused")
    await box.stopgap("accept", "task-numbers")
    expect((await box.json("retire", "task-numbers")).outcome).toBe("retired")
    rmSync(box.path(".stopgap"), { recursive: true })
    expect(await box.findings()).toEqual([])
    expect((await box.stopgap("lookup", "1.1")).stdout).toBe(
      `${SENTENCE}  The closer is from the frozen copy: tracker does not hold it. operator accepted that loss on 1 Jun 2026.\n`,
    )
  })
})

describe("lookup", () => {
  test("keeps 1.1, 1.10 and 007 apart, and names the nearest to an unknown id", async () => {
    const box = await retiredBox()
    const newIds = async (id: string) => (await box.json("lookup", id)).matches.map(({ newId }) => newId)
    expect(await Promise.all(["1.1", "1.10", "007", "7"].map(newIds))).toEqual([
      ["TRK-42"],
      ["TRK-44"],
      ["TRK-45"],
      [],
    ])
    const { code, stdout } = await box.stopgap("lookup", "7")
    expect(code).toBe(1)
    expect(stdout).toMatch(/^No handover knows the id "7". The nearest are 007, /)
  })

  test("refuses an archive in which any file was altered or lost", async () => {
    const box = await retiredBox()
    for (const file of readdirSync(box.path(ARCHIVE))) {
      const whole = box.read(`${ARCHIVE}/${file}`)
      box.write(`${ARCHIVE}/${file}`, `x${whole}`)
      expect(await box.stopgap("lookup", "1.1")).toMatchObject({
        code: 2,
        stdout: "",
        stderr: expect.stringContaining("checksum"),
      })
      box.write(`${ARCHIVE}/${file}`, whole)
    }
    rmSync(box.path(`${ARCHIVE}/ids.jsonl`))
    expect(await box.findings()).toEqual([
      expect.stringMatching(/^unreadable: .*checksum: ids.jsonl is missing/),
    ])
  })

  test("answers from both systems before retirement, and from the archive when the tracker fails", async () => {
    const box = handoverBox({}, { tracker: "{ command: cat tracker.csv, format: csv }" })
    expect((await box.stopgap("lookup", "1.1")).stdout).toContain(
      `${SENTENCE}  task-numbers is not retired yet`,
    )
    box.write("tracker.csv", REOPENED)
    expect((await box.stopgap("lookup", "TRK-42")).stdout).toContain("In tracker, TRK-42 is open.")
    box.write("tracker.csv", TRACKER)
    await box.stopgap("retire", "task-numbers")
    expect((await box.stopgap("lookup", "1.1")).stdout).toBe(SENTENCE)
    rmSync(box.path("tracker.csv"))
    expect(await box.stopgap("lookup", "1.1")).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("tracker could not be asked"),
    })
  })

  test("follows a chain of handovers both ways, and the last link does the watching", async () => {
    const box = await retiredBox()
    const forge = TRACKER.replace(/^TRK-(\d+),[^,]*/gm, "#$1,TRK-$1")
    box.write("forge.csv", forge)
    const second = `  second:
    from: { dataset: tracker, id: key, state: state, closed_on: resolved_at, closed_by: resolver }
    to: ${TO.replace("tracker", "forge")}
    files: { tracker.csv: { was: the tracker's export, now: the forge } }`
    box.write("stopgap.yaml", handoverConfig({ datasets: "forge: { file: forge.csv }", rest: second }))
    const chain = async (id: string) =>
      (await box.json("lookup", id)).matches.map(({ oldId, newId }) => `${oldId} ${newId}`)
    const whole = ["1.1 TRK-42", "TRK-42 #42"]
    expect(await chain("1.1")).toEqual(whole)
    expect((await box.json("retire", "second")).outcome).toBe("retired")
    rmSync(box.path("tracker.csv"))
    expect(await Promise.all(["1.1", "TRK-42", "#42"].map(chain))).toEqual([whole, whole, whole])
    box.write("forge.csv", forge.replace("TRK-42,Done", "TRK-42,To Do"))
    expect(await box.findings()).toEqual([
      "id-reopened: 1 id that was closed is open in forge: TRK-42 (#42).",
    ])
  })
})
