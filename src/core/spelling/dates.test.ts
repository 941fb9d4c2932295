import fc from "fast-check"
import { describe, expect, test } from "vitest"
import { DateSurvey, findDate } from "./dates.ts"
import { spellExactly } from "./moment.ts"

const now = Date.parse("2026-10-16T12:00:00Z")

function survey(texts: string[], format?: string, zone = "UTC") {
  const dates = new DateSurvey({ column: "when", zone, now, format })
  for (const text of texts) dates.add(text)
  return dates
}

function read(text: string, format?: string, zone?: string) {
  const moment = survey([text], format, zone).reader()(text)
  return moment && spellExactly(moment)
}

describe("one date", () => {
  test.each([
    ...["2026-08-03", " 2026-8-3 ", "2026/08/03", "2026.08.03", "20260803", "2026-Aug-03", "2026年8月3日"],
    ...["3 Aug 2026", "3rd of August 2026", "03-AUG-26", "03AUG2026", "Monday, 3 August 2026", "3 août 2026"],
    ...[
      "Aug 3, 2026",
      "August 3rd, 2026",
      "Mon, Aug. 3 2026",
      "03.08.2026",
      "3. 8. 26",
      "3 de agosto de 2026",
    ],
  ])("%s is the third of August", (text) => {
    expect(read(text)).toBe("2026-08-03T00:00:00Z")
  })

  test.each([
    ...["2026-08-03T14:05:00Z", "2026-08-03 14:05", "2026-08-03T16:05:00+02:00", "2026-08-03 19:35:00+0530"],
    ...["2026-08-03 09:05:00-05", "2026-08-03 14:05:00 +0000 UTC", "2026-08-03T16:05+02:00[Europe/Berlin]"],
    ...[
      "03/Aug/26 2:05 PM",
      "Mon, 03 Aug 2026 10:05:00 EDT",
      "03/Aug/2026:16:05:00 +0200",
      "Aug  3 14:05:00",
    ],
    ...["Mon Aug  3 16:05:00 CEST 2026", "Mon Aug 3 14:05:00 2026", "August 3, 2026 at 2:05\u202fp.m."],
    ...[
      "Mon Aug 03 2026 16:05:00 GMT+0200 (Central European Summer Time)",
      "20260803T140500Z",
      "20260803140500",
    ],
    ...["1785765900", "1785765900000", "1785765900000000", "1785765900.0", "03.08.2026, 14:05 Uhr"],
  ])("%s is five past two", (text) => {
    expect(read(text)).toBe("2026-08-03T14:05:00Z")
  })

  test.each([
    ...["2026-02-31", "2026-02-29", "2026-13-01", "31.04.2026", "20260231", "2026-08-03 25:00", "0000-00-00"],
    ...[
      "2026-08-03 10:61",
      "2026-08-03 13:00 AM",
      "3 Foo 2026",
      "2026-08-03 10:00 XYZT",
      "soon",
      "",
      "0",
      "42",
    ],
  ])("%j is unusable", (text) => {
    expect(read(text)).toBeUndefined()
  })

  test("keeps every digit of a fraction", () => {
    expect(read("2026-08-03 14:05:00,0000004")).toBe("2026-08-03T14:05:00.0000004Z")
    expect(read("1785765900123456789")).toBe("2026-08-03T14:05:00.123456789Z")
  })

  test("twelve o'clock is midnight in the morning and noon in the afternoon", () => {
    expect(read("20/Aug/25 12:38 AM")).toBe("2025-08-20T00:38:00Z")
    expect(read("20/Aug/25 12:38 PM")).toBe("2025-08-20T12:38:00Z")
  })

  test("a time with no zone is in the dataset's, also on the day the clocks change", () => {
    expect(read("2026-05-04 09:00:00", undefined, "Asia/Tokyo")).toBe("2026-05-04T00:00:00Z")
    expect(read("2026-03-29 01:30", undefined, "Europe/Berlin")).toBe("2026-03-29T00:30:00Z")
    expect(read("2026-03-29 03:30", undefined, "Europe/Berlin")).toBe("2026-03-29T01:30:00Z")
  })

  test("a date with no year is the latest that has been", () => {
    expect(read("Dec 30 23:00:00")).toBe("2025-12-30T23:00:00Z")
  })

  test("any instant survives the usual ways of printing it", () => {
    const seconds = fc.integer({ min: 1e9, max: 4e9 })
    fc.assert(
      fc.property(seconds, (second) => {
        const date = new Date(second * 1000)
        for (const text of [date.toISOString(), date.toUTCString(), date.toString(), String(second)])
          expect(survey([text]).range().newest, text).toBe(second * 1000)
      }),
    )
  })
})

describe("a column", () => {
  const newest = (texts: string[], format?: string) =>
    new Date(survey(texts, format).range().newest).toISOString().slice(0, 10)

  test("one date that can only be read one way decides the others", () => {
    expect(newest(["8/3/26", "7/25/26"])).toBe("2026-08-03")
    expect(newest(["03/08/2026", "13/02/26"])).toBe("2026-08-03")
    expect(newest(["08.03.2026", "07.25.2026"])).toBe("2026-08-03")
  })

  test("that could be day-first or month-first asks for date_format", () => {
    expect(() => newest(["01/01/2026", "8/3/26"])).toThrow(
      'could be day-first or month-first, as in "8/3/26"',
    )
    expect(() => newest(["26-08-03"])).toThrow("day-first or year-first")
    expect(() => newest(["13/01/2026", "01/14/2026"])).toThrow(
      'mix orders, as in "13/01/2026" and "01/14/2026"',
    )
    expect(newest(["01/01/2026", "02/02/2026"])).toBe("2026-02-02")
  })

  test("counts and names what is unusable, and says what it assumed", () => {
    expect(survey(["1767225600", "1767225600000", "2026-02-31", "2026-01-01 00:00"]).range()).toEqual({
      oldest: Date.UTC(2026, 0),
      newest: Date.UTC(2026, 0),
      usable: 3,
      unusable: 1,
      example: "2026-02-31",
      assumed: ["epoch seconds", "epoch milliseconds", "times in UTC"],
    })
  })

  test("of a spreadsheet's day numbers says so", () => {
    expect(() => newest(["46237"])).toThrow("day numbers")
  })

  test.each([
    ["day-first", "3/8/26"],
    ["MDY", "8/3/26 14:05"],
    ["%d/%m/%Y", "03/08/2026 14:05"],
    ["%m/%d/%y %I:%M %p", "8/3/26 2:05 PM"],
    ["%d%m%Y", "03082026"],
    ["DD/MM/YYYY", "3/8/2026"],
    ["dd.MM.yyyy HH.mm", "03.08.2026 14.05"],
    ["yy/mm/dd", "26/08/03"],
    ["%d/%m/%Y", "2026-08-03"],
    ["epoch_ms", "1785765900000"],
    ["excel", "46237.5"],
  ])("date_format %s reads %s", (format, text) => {
    expect(newest([text], format)).toBe("2026-08-03")
  })

  test.each(["%Q", "sideways", "%d/%d/%m"])("date_format %s is refused", (format) => {
    expect(() => survey([], format)).toThrow("is not a date format")
  })
})

test.each([
  ["[2026-08-03 14:05:00,123] INFO loaded 2026-01-01", "2026-08-03 14:05:00,123"],
  ["2026-08-03 14:05:00 START import", "2026-08-03 14:05:00"],
  ["Aug  3 14:05:00 nas cron[1]: done", "Aug 3 14:05:00"],
  ['10.1.2.30 - - [03/Aug/2026:14:05:00 +0000] "GET /"', "03/Aug/2026:14:05:00 +0000"],
  ["done at 8/25/2026 2:05 PM", "8/25/2026 2:05 PM"],
  ["10.1.20.30 loaded 12 rows 20 times", undefined],
])("the date of the line %j is %j", (line, date) => {
  expect(findDate(line)).toBe(date)
})
