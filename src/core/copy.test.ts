import { expect, test } from "vitest"
import { judgeCopy } from "./copy.ts"
import { layOutCopy } from "./copy-layout.ts"

function reasons(impact, { rows = {}, sourceRows = {}, usual = [], accepted = undefined } = {}) {
  const whole = (part) => ({ before: 100, after: 100, deleted: 0, examples: [], dependents: [], ...part })
  return judgeCopy(whole(impact), {
    source: { name: "vault", rows: sourceRows },
    target: { name: "page", rows },
    baseline: { accepted: usual },
    accepted: accepted && whole(accepted),
  })?.reasons
}

test.each([
  [100, 25, false],
  [100, 26, true],
  [12, 9, false],
  [12, 10, true],
])("of %i rows, deleting %i is refused: %s", (before, deleted, isRefused) => {
  expect(reasons({ before, after: before, deleted }) !== undefined).toBe(isRefused)
})

test("max_change allows as many deletes as it allows rows to go", () => {
  const rows = { maxChange: { amount: 60, unit: "percent" } }
  expect(reasons({ deleted: 60, after: 40 }, { rows })).toBeUndefined()
  expect(reasons({ deleted: 61, after: 100 }, { rows })).toEqual([
    "61 of the 100 rows in page would be deleted",
  ])
})

test("max_change holds from the first copy into a table that has rows", () => {
  expect(reasons({ after: 200 }, { rows: { maxChange: { amount: 5, unit: "count" } } })).toEqual([
    "page would have 200 rows, more than 5 away from the last accepted 100",
  ])
})

test("a source that breaks its own declared rule is not copied", () => {
  expect(reasons({ after: 300 }, { sourceRows: { max: 200 } })).toEqual([
    "vault has 300 rows, above the max of 200",
  ])
})

test("an acceptance covers about the same size, and nothing far beyond it", () => {
  const circumstances = { usual: [100, 100, 100], accepted: { after: 492 } }
  expect(reasons({ after: 495 }, circumstances)).toBeUndefined()
  expect(reasons({ after: 5000 }, circumstances)).toHaveLength(1)
  expect(reasons({ after: 0, deleted: 100 }, circumstances)).toHaveLength(2)
})

test("an accepted cascade covers neither more rows nor another table", () => {
  const cascade = (table, rows) => ({ deleted: 1, dependents: [{ table, rows, fate: "deleted" }] })
  const accepted = cascade("notes", 3)
  expect(reasons(cascade("notes", 3), { accepted })).toBeUndefined()
  expect(reasons(cascade("notes", 4), { accepted })).toHaveLength(2)
  expect(reasons(cascade("stars", 1), { accepted })).toHaveLength(2)
})

function layout(target, key = ["id"]) {
  const columns = ["id", "Name", "body"].map((name) => ({ name, type: "text" }))
  const laid = layOutCopy({ name: "source", key, columns }, { key: [], columns: {}, ignore: [], ...target })
  return [laid.key, laid.columns.map(({ to }) => to)]
}

test("columns are renamed either way round, and ignored ones are not copied", () => {
  expect(layout({ columns: { title: "name", id: "ref" }, ignore: ["BODY"] })).toEqual([
    ["ref"],
    ["ref", "title"],
  ])
})

test("keys of one length are the same columns", () => {
  expect(layout({ key: ["ref"] })).toEqual([["ref"], ["ref", "Name", "body"]])
  expect(() => layout({ key: ["idd"] }, [])).toThrow('source has no column "idd".')
})
