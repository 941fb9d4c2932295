import { expect, test } from "vitest"
import { proposeDate, proposeKey, proposeMaxAge } from "./proposal.ts"
import { DAY, HOUR, MINUTE } from "./time.ts"

const NOW = Date.parse("2026-03-05T12:00Z")
const columnsOf = (table: Record<string, (string | null)[]>) =>
  Object.entries(table).map(([name, values]) => ({ name, values }))

test.each([
  [{ created: ["2026-01-01", "2026-01-02"], updated: ["2026-03-01", "2026-03-04"] }, "updated"],
  [{ ts: ["1767225600", "1767229200"] }, "ts"],
  [{ phone: ["1767225600", "1767229200"] }, undefined],
  [{ born_birthday: ["1990-01-01"], delivery: ["2026-06-01"] }, undefined],
  [{ note: ["2026-03-01", "soon", "never"] }, undefined],
])("the date of %j is %s", (table, column) => {
  expect(proposeDate(columnsOf(table), "UTC", NOW)?.column).toBe(column)
})

test.each([
  [{ name: ["a", "b"], id: ["1", "2"] }, "id"],
  [{ name: ["a", "b"], order_id: ["1", "1"] }, "name"],
  [{ id: ["1", null] }, undefined],
  [{ price: ["1.5", "2.5"] }, undefined],
])("the key of %j is %s", (table, column) => {
  expect(proposeKey(columnsOf(table))).toBe(column)
})

test.each([
  [DAY, HOUR, 3 * DAY],
  [MINUTE, 3 * DAY, 6 * DAY],
  [undefined, 5 * MINUTE, HOUR],
  [undefined, undefined, undefined],
])("a step of %s and a wait of %s allow an age of %s", (step, wait, age) => {
  expect(proposeMaxAge(step, wait)).toBe(age)
})
