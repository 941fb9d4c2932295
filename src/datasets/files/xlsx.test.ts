import { strToU8, zipSync } from "fflate"
import { expect, test } from "vitest"
import { readFile } from "../../../test/support/read-source.ts"

const RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"

const stored = (value: string, attributes = "") => ({ xml: `${attributes}><v>${value}</v>` })
const date = (serial: string) => stored(serial, ' s="1"')

function sheetXml(rows) {
  const cell = (value, column, row) =>
    `<c r="${"ABCDEF"[column]}${row + 1}"${value.xml ?? ` t="inlineStr"><is><t>${value}</t></is>`}</c>`
  const lines = rows.map(
    (cells, row) => `<row r="${row + 1}">${cells.map((value, at) => cell(value, at, row)).join("")}</row>`,
  )
  return `<worksheet><sheetData>${lines.join("")}</sheetData></worksheet>`
}

function workbook(sheets: Record<string, unknown[][]>) {
  const each = (xml) => Object.keys(sheets).map(xml).join("")
  const parts = {
    "xl/workbook.xml": `<workbook xmlns:r="${RELATIONSHIPS}"><sheets>${each((name, n) => `<sheet name="${name}" sheetId="${n + 1}" r:id="s${n}"/>`)}</sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": `<Relationships>${each((_, n) => `<Relationship Id="s${n}" Type="${RELATIONSHIPS}/worksheet" Target="worksheets/sheet${n}.xml"/>`)}<Relationship Id="st" Type="${RELATIONSHIPS}/styles" Target="styles.xml"/></Relationships>`,
    "xl/styles.xml": '<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="22"/></cellXfs></styleSheet>',
    ...Object.fromEntries(
      Object.values(sheets).map((rows, n) => [`xl/worksheets/sheet${n}.xml`, sheetXml(rows)]),
    ),
  }
  return zipSync(Object.fromEntries(Object.entries(parts).map(([path, xml]) => [path, strToU8(xml)])))
}

test("cells read as the sheet shows them", async () => {
  const rows = [
    ["Suppliers"],
    [],
    ["id", "name", "seen", "active"],
    [stored("3"), "Zoë 表", date("46237"), stored("1", ' t="b"')],
    [stored("3.1000000000000001"), "007", date("46237.586805555555"), stored("0", ' t="b"')],
  ]
  expect((await readFile("a.xlsx", workbook({ Data: rows }))).records).toEqual([
    { id: "3", name: "Zoë 表", seen: "2026-08-03", active: "true" },
    { id: "3.1", name: "007", seen: "2026-08-03T14:05:00", active: "false" },
  ])
})

test("a column of numbers is typed, beside numbers that were typed as text", async () => {
  const { source } = await readFile(
    "a.xlsx",
    workbook({
      Data: [
        ["a", "b"],
        [stored("1.234"), "1,5"],
      ],
    }),
  )
  expect([source.columns.map(({ type }) => type), source.decimal]).toEqual([["number", "untyped"], ","])
})

test("the sheet is the one that is named, has the key, or first holds a table", async () => {
  const book = workbook({
    "Read me": [["Exported today"], ["by the shop"]],
    Orders: [
      ["order", "item"],
      ["a", "b"],
    ],
    Items: [
      ["sku", "item"],
      ["c", "d"],
    ],
  })
  const firstName = async (options) => (await readFile("a.xlsx", book, options)).names[0]
  expect(await firstName({})).toBe("order")
  for (const options of [{ key: ["SKU"] }, { sheet: "items" }, { sheet: "3" }])
    expect(await firstName(options)).toBe("sku")
  await expect(firstName({ sheet: "Itms" })).rejects.toMatchObject({ next: 'Did you mean "Items"?' })
})

test("a stray cell far out is refused before it fills memory", async () => {
  const stray = { xml: '><v>1</v></c><c r="XFD1048576"><v>1</v>' }
  await expect(readFile("a.xlsx", workbook({ Data: [[stray]] }))).rejects.toThrow("reaches to XFD1048576")
})

test.each([["<html></html>"], [""], [workbook({ A: [["a"]] }).subarray(0, 200)]])(
  "what is not a whole workbook is refused (%#)",
  async (contents) => {
    await expect(readFile("a.xlsx", contents)).rejects.toThrow("is not a whole xlsx workbook")
  },
)

test("an error cell reads as the sheet shows it, not as empty", async () => {
  const rows = [
    ["item", "price"],
    ["tea", stored("#N/A", ' t="e"')],
    ["jam", stored("2")],
  ]
  expect((await readFile("a.xlsx", workbook({ Data: rows }))).records[0]).toEqual({
    item: "tea",
    price: "#N/A",
  })
})
