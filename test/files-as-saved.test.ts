import { expect, test } from "vitest"
import { sandbox } from "./support/sandbox.ts"

const CLEAN = "id,price,paid,bought_on\n007,1234.5,true,2026-07-14\n1.10,-0.4,false,2026-08-03\n"

const SAVED = {
  "german.csv":
    "Einkäufe;;;\r\n\r\nID;Price;Paid;Bought_On\r\n007;1.234,50;WAHR;14.07.2026\r\n1.10;-0,40;FALSCH;03.08.2026\r\n",
  "american.csv":
    '\ufeffid, price, paid, bought_on\n007, "1,234.50", TRUE, 7/14/26\n1.10, (0.40), FALSE, 8/3/26\nTotal, 1234.1, ,\n',
  "export.txt": "bought_on\tid\tpaid\tprice\r14 Jul 2026\t007\tyes\t1.2345E3\rAug 3, 2026\t1.10\tno\t-.4",
  "api.json": `{"data":[{"id":"007","price":1234.50,"paid":true,"bought_on":"2026-07-14T00:00:00Z"},
    {"id":1.10,"price":-4e-1,"paid":false,"bought_on":"2026-08-03T02:00:00+02:00"}]}`,
}

test.each(Object.keys(SAVED))("%s has the age and the rows of the clean file", async (name) => {
  const box = sandbox({ "clean.csv": CLEAN, [name]: SAVED[name] })
  box.at("2026-10-16T12:00:00Z")
  expect(await box.json("age", name, "--date", "bought_on")).toMatchObject({
    rows: 2,
    sentence: "History stops at 3 Aug 2026, 74 days ago.",
  })
  const same = { missing: 0, extra: 0, changed: 0, duplicated: 0, keyless: 0 }
  expect(await box.json("diff", "clean.csv", name, "--key", "id")).toMatchObject(same)
  box.write("clean.csv", CLEAN.replace("-0.4", "0.4").replace("007", "7"))
  expect(await box.json("diff", "clean.csv", name, "--key", "id")).toMatchObject({
    missing: 1,
    extra: 1,
    changed: 1,
  })
})

test("a date that could be day-first or month-first is a message, until date_format decides", async () => {
  const box = sandbox({ "a.csv": "day\n03/08/2026\n" })
  const refused = await box.stopgap("age", "a.csv", "--date", "day")
  expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining("date_format") })
  const { sentence } = await box.json("age", "a.csv", "--date", "day", "--date-format", "day-first")
  expect(sentence).toContain("3 Aug 2026")
})

test("dates with dots are day-first, and it is said where nothing showed that", async () => {
  const box = sandbox({ "a.csv": "day\n03.08.2026\n" })
  expect((await box.stopgap("age", "a.csv", "--date", "day")).stdout).toContain(
    "1 row on 3 Aug 2026, by day, assuming day-first dates.",
  )
})

test("a bad line deep inside a large file is named, and the other rows are compared", async () => {
  const lines = Array.from({ length: 20_000 }, (_, id) => `${id},${"x".repeat(40)}\n`)
  const box = sandbox({
    "a.csv": `id,note\n${lines.join("")}`,
    "b.csv": `id,note\n${lines.with(9000, "9000,a,b\n").join("")}`,
  })
  const { code, stdout } = await box.stopgap("diff", "a.csv", "b.csv", "--key", "id")
  expect([code, stdout]).toEqual([1, expect.stringContaining("b.csv line 9002")])
})
