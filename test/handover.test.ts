import { readdirSync, rmSync } from "node:fs"
import { strToU8, zipSync } from "fflate"
import { describe, expect, test } from "vitest"
import { handoverBox, REGISTRY, TO, TRACKER } from "./support/handover.ts"

describe("check asks the new system about every old id", () => {
  test("and is silent when the same facts are only spelled another way", async () => {
    const untidy = `${TRACKER.replace("1.9,", " 1.9 ,")}TRK-45,007,To Do,,\n`
    expect(await handoverBox({ "tracker.csv": untidy }).stopgap("check")).toMatchObject({
      code: 0,
      stdout: "",
      stderr: "",
    })
  })

  test("and names what is missing, ambiguous, reopened and lost, the same way each time", async () => {
    const box = handoverBox({
      "registry.csv": `${REGISTRY}4.2,closed,2026-02-01,owner,\n3.1,open,,,\n3.1,open,,,\n,open,,,No id\n`,
      "tracker.csv": `key,legacy_id,state,resolved_at,resolver
TRK-41,1,Done,,owner
TRK-42,1.1,Done,2026-03-09,importer
TRK-43,1.9,Done,2026-05-01,baker
TRK-9,1.9,To Do,,
TRK-45,7,To Do,,
TRK-47,4.2,To Do,,
TRK-48,3.1,To Do,,
`,
    })
    expect(await box.findings()).toEqual([
      "history-lost: tracker lacks or contradicts the closer of 1 closed id: 1.1 (was owner, is importer).",
      "history-lost: tracker lacks or contradicts the closing date of 2 closed ids: 1 (was 1 Feb 2026, is empty) and 1.1 (was 4 Mar 2026, is 9 Mar 2026).",
      "id-ambiguous: 2 old ids have more than one answer: 1.9 (TRK-9 and TRK-43) and 3.1 (2 old records).",
      "id-ambiguous: registry has 1 row without an id.",
      "id-missing: tracker does not know 2 of 8 old ids: 1.10 and 007.",
      "id-reopened: 1 id that was closed is open in tracker: 4.2 (TRK-47).",
    ])
    const [whole, named] = [await box.stopgap("check"), await box.stopgap("check", "task-numbers")]
    expect(named).toEqual({ ...whole, code: 1 })
    expect((await box.json("status")).findings).toHaveLength(6)
  })

  test("but not for facts that the old side never had, nor of work that went on", async () => {
    const box = handoverBox({
      "registry.csv": REGISTRY.replace("2026-02-01,owner", "-,").replace("2026-03-04,owner", ",owner"),
      "tracker.csv": TRACKER.replace("1.9,To Do,,", "1.9,Done,2026-05-01,baker"),
    })
    expect(await box.findings()).toEqual([])
  })

  test("and reports an export with no closer column once", async () => {
    const box = handoverBox({ "tracker.csv": TRACKER.replace(/,[^,\n]*$/gm, "") })
    expect(await box.findings()).toEqual([
      'history-lost: tracker has no "resolver" column, so the closer of 3 closed ids is lost.',
    ])
  })

  test("and does not take a closing date for a state column that is gone", async () => {
    const box = handoverBox({ "tracker.csv": TRACKER.replace(",state,", ",stage,").replace("Done", "To Do") })
    expect(await box.findings()).toEqual([
      'history-lost: tracker has no "state" column, so the state of 3 closed ids is lost.',
    ])
  })

  test("and gives every reason against an export that has only keys and states", async () => {
    const tracker = TRACKER.replace(/(,[^,\n]*){2}$/gm, "").replaceAll("Done", "To Do")
    expect(await handoverBox({ "tracker.csv": tracker }).findings()).toEqual([
      'history-lost: tracker has no "resolved_at" column, so the closing date of 3 closed ids is lost.',
      'history-lost: tracker has no "resolver" column, so the closer of 3 closed ids is lost.',
      "id-reopened: 3 ids that were closed are open in tracker: 1 (TRK-41), 1.1 (TRK-42) and 1.10 (TRK-44).",
    ])
  })

  test("and keeps its faults while the new system cannot be read", async () => {
    const box = handoverBox({ "tracker.csv": TRACKER.replace(/TRK-45.*\n/, "") })
    const missing = await box.findings("task-numbers")
    rmSync(box.path("tracker.csv"))
    expect(await box.findings("task-numbers")).toEqual([
      ...missing,
      expect.stringMatching(/^unreadable: .*tracker.csv/),
    ])
    expect((await box.stopgap("retire", "task-numbers")).code).toBe(2)
  })

  test.each([
    ["a misspelled column", REGISTRY.replace("status", "states"), 'registry has no column "status"'],
    [
      "states that never mean closed",
      REGISTRY.replace(/,(closed|done),2/g, ",finished,2"),
      "no state that is listed under closed",
    ],
    ["a record that cannot be read", REGISTRY.replace("1.9,open", "1.9,a,b,c,open"), "line 4"],
    ["no ids", "id,status,closed,who\n", "registry holds no ids"],
  ])("and does not pass a registry with %s", async (_, registry, cause) => {
    expect(await handoverBox({ "registry.csv": registry }).findings("task-numbers")).toEqual([
      expect.stringContaining(cause),
    ])
  })
})

describe("the new system may be", () => {
  const registry =
    "id,status,closed,who\n1.1,closed,20.08.2025,Dana Roe\n1.10,closed,01.09.2025,Dana Roe\n2,open,,\n"

  test("GitHub's JSON, with the old id in a label, a title or a body", async () => {
    const closed = (at: string) => ({ state: "closed", closed_at: at, closed_by: { login: "droe" } })
    const issues = [
      {
        number: 11,
        title: "[task 1.1] Flour",
        body: "Was task 1.1",
        labels: [],
        ...closed("2025-08-20T12:38:00Z"),
      },
      {
        number: 12,
        title: "Sign",
        body: null,
        labels: [{ name: "bug" }, { name: "task 1.10" }],
        ...closed("2025-09-01T08:00:00Z"),
      },
      {
        number: 13,
        title: "Lease",
        body: "Notes\n\nWas task 2.",
        labels: [],
        state: "open",
        closed_at: null,
        closed_by: null,
      },
    ]
    const box = handoverBox(
      { "registry.csv": registry, "issues.json": JSON.stringify(issues) },
      {
        tracker: "{ file: issues.json }",
        to: String.raw`{ dataset: tracker, id: number, old_id: [labels.name, title, body], pattern: 'task (?<id>\d+(?:\.\d+)*)', state: state, closed_on: closed_at, closed_by: closed_by.login }`,
        handover: "people: { Dana Roe: droe }",
      },
    )
    expect((await box.json("retire", "task-numbers")).findings).toEqual([])
    expect((await box.stopgap("lookup", "12")).stdout).toBe(
      "1.10 is 12: closed on 1 Sep 2025, by Dana Roe.\n",
    )
  })

  test("Jira's CSV, with the old id among repeated label columns", async () => {
    const jira = `Summary,Issue key,Status,Resolved,Assignee,Labels,Labels
Flour,SHOP-1,Done,20/Aug/25 12:38 PM,Dana Roe,urgent,1.1
Sign,SHOP-2,Done,02/Sep/25 12:05 AM,Dana Roe,1.10,
Lease,SHOP-3,To Do,,,2,urgent
`
    const to =
      "{ dataset: tracker, id: Issue key, old_id: Labels, state: Status, closed_on: Resolved, closed_by: Assignee }"
    expect(await handoverBox({ "registry.csv": registry, "tracker.csv": jira }, { to }).findings()).toEqual([
      "history-lost: tracker lacks or contradicts the closing date of 1 closed id: 1.10 (was 1 Sep 2025, is 2 Sep 2025).",
    ])
  })

  test("Linear's CSV, with a separate map", async () => {
    const linear = `ID,Title,Status,Assignee,Completed
ENG-1,Flour,Done,Dana Roe,Wed Aug 20 2025 12:38:00 GMT+0000 (GMT)
ENG-2,Sign,Done,Dana Roe,2025-09-01T08:00:00.000Z
ENG-3,Lease,Backlog,Dana Roe,
`
    const box = handoverBox(
      {
        "registry.csv": registry,
        "tracker.csv": linear,
        "map.csv": "old,new\n1.1,ENG-1\n1.10,ENG-2\n2,ENG-4\n",
      },
      {
        to: "{ dataset: tracker, id: ID, state: Status, closed_on: Completed, closed_by: Assignee }",
        datasets: "pairs: { file: map.csv }",
        handover: "map: { dataset: pairs, old_id: old, new_id: new }",
      },
    )
    expect(await box.findings()).toEqual(["id-missing: tracker does not know 1 of 3 old ids: 2."])
  })

  test("Linear's CSV, with labels joined by commas and a column for each way of closing", async () => {
    const linear = `ID,Status,Labels,Assignee,Completed,Canceled
ENG-1,Done,"task-1.1, Bug",Dana Roe,2025-08-20T12:38:00.000Z,
ENG-2,Closed,"Bug, task-1.10",Dana Roe,,2025-09-02T08:00:00.000Z
ENG-3,Backlog,task-2,,,
`
    const to =
      "{ dataset: tracker, id: ID, old_id: Labels, pattern: '^task-(.+)', state: Status, closed_on: [Completed, Canceled], closed_by: Assignee }"
    expect(await handoverBox({ "registry.csv": registry, "tracker.csv": linear }, { to }).findings()).toEqual(
      [
        "history-lost: tracker lacks or contradicts the closing date of 1 closed id: 1.10 (was 1 Sep 2025, is 2 Sep 2025).",
      ],
    )
  })

  test("JSON whose people, states and labels are objects, as the old system's are", async () => {
    const task = (id: string, who: unknown) => ({ id, status: "closed", closed: "2025-08-20", who })
    const issue = (id: string, login: string) => ({
      key: `TRK-${id}`,
      legacy_id: [{ name: "bug" }, { name: id }],
      state: { id: 5, name: "Done" },
      resolved_at: "2025-08-20T12:38:00Z",
      resolver: { id: 9, login },
    })
    const box = handoverBox(
      {
        "tasks.json": JSON.stringify([
          task("1", { name: "dana" }),
          task("2", { name: "dana" }),
          task("3", "lee"),
        ]),
        "issues.json": JSON.stringify([issue("1", "dana"), issue("2", "importer"), issue("3", "lee")]),
      },
      { registry: "{ file: tasks.json }", tracker: "{ file: issues.json }" },
    )
    expect(await box.findings()).toEqual([
      "history-lost: tracker lacks or contradicts the closer of 1 closed id: 2 (was dana, is importer).",
    ])
    box.write("tasks.json", JSON.stringify([task("1", { badge: 7 }), task("2", null)]))
    expect(await box.stopgap("retire", "task-numbers")).toMatchObject({
      code: 2,
      stderr: 'stopgap: In registry, "who" holds objects. Name one of their fields: who.badge.\n',
    })
  })

  test("a database that kept the ids", async () => {
    const to = TO.replace("key, old_id: legacy_id", "legacy_id")
    const box = handoverBox({}, { to, tracker: "{ sqlite: tracker.db, table: issues }" })
    const { DatabaseSync } = await import("@photostructure/sqlite")
    const database = new DatabaseSync(box.path("tracker.db"))
    database.exec("CREATE TABLE issues (key, legacy_id TEXT, state, resolved_at, resolver)")
    for (const line of TRACKER.trim().split("\n").slice(1))
      database.prepare("INSERT INTO issues VALUES (?, ?, ?, ?, ?)").run(...line.split(","))
    database.close()
    expect((await box.json("retire", "task-numbers")).outcome).toBe("retired")
  })
})

test("a sheet's numeric ids are 3 and not 3.0, and 3.10 typed as a number collides with 3.1", async () => {
  const relationships = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
  const numbers = ["3.0", "3.1", "3.1"].map(
    (id, at) => `<row r="${at + 2}"><c r="A${at + 2}"><v>${id}</v></c></row>`,
  )
  const workbook = zipSync({
    "xl/workbook.xml": strToU8(
      `<workbook xmlns:r="${relationships}"><sheets><sheet name="Tasks" sheetId="1" r:id="s"/></sheets></workbook>`,
    ),
    "xl/_rels/workbook.xml.rels": strToU8(
      `<Relationships><Relationship Id="s" Type="${relationships}/worksheet" Target="worksheets/sheet.xml"/></Relationships>`,
    ),
    "xl/worksheets/sheet.xml": strToU8(
      `<worksheet><sheetData><row r="1"><c r="A1" t="inlineStr"><is><t>id</t></is></c></row>${numbers.join("")}</sheetData></worksheet>`,
    ),
  })
  const box = handoverBox(
    { "registry.xlsx": workbook, "tracker.csv": "key,legacy_id\nTRK-1,3\nTRK-2,3.1\nTRK-3,3.10\n" },
    { registry: "{ file: registry.xlsx }", from: "{ dataset: registry, id: id }" },
  )
  expect(await box.findings()).toEqual([
    "id-ambiguous: 1 old id has more than one answer: 3.1 (2 old records).",
  ])
})

test.each([
  ["dataset: tracker", "dataset: trakcer", 'to.dataset names no dataset: "trakcer". Did you mean "tracker"?'],
  [
    "id: key",
    "id: key, pattern: '(?<=task )(.+)'",
    "to.pattern must not look ahead, look behind or refer back",
  ],
])("a mistake in the config is named with its line: %s as %s", async (right, wrong, message) => {
  const { code, stderr } = await handoverBox({}, { to: TO.replace(right, wrong) }).stopgap("check")
  expect(code).toBe(2)
  expect(stderr).toContain(`stopgap.yaml:9: handovers.task-numbers.${message}`)
})

test("still-in-use names each reader and scheduled writer outside the old system", async () => {
  const box = handoverBox(
    {
      "report.py": 'import csv\n\nrows = csv.reader(open("registry.csv"))\n',
      "notes.md": "See registry.csv",
      crontab: "0 6 * * * ./tasks.sh 9\n",
    },
    {
      rest: "readers: { wall: { reads: [registry] } }\njobs: { mail: { run: wc -l < registry.csv }, old: { run: ./tasks.sh }, next: { run: date, after: old } }",
      registry: "{ file: registry.csv, external: true }",
    },
  )
  expect(await box.findings("task-numbers")).toEqual([
    "still-in-use: The old system is still in use: crontab:1 runs tasks.sh, report.py:3 reads registry.csv, the job mail reads registry.csv, the job next comes after old and the reader wall reads registry.",
  ])
  expect((await box.stopgap("retire", "task-numbers")).code).toBe(1)
})

test("Stopgap's own copy of a config that lies in the home folder is no reader", async () => {
  const box = handoverBox()
  const env = { HOME: box.dir }
  await box.start(["status"], { env }).ended
  // The copy's name is a hash, and the scan passes over names that look dated.
  const folder = ".local/state/stopgap/configs"
  box.write(`${folder}/abcdef.json`, box.read(`${folder}/${readdirSync(box.path(folder))[0]}`))
  expect(await box.start(["check"], { env }).ended).toMatchObject({ code: 0, stdout: "" })
})
