import fc from "fast-check"
import { expect, test } from "vitest"
import { parseNote } from "./front-matter.ts"

const withHeader = (header: string) => parseNote(`---\n${header}\n---\nBody\n`)

test.each([
  "---\r\ntype: runbook\r\n---\r\n",
  "---\ntype: runbook\n---",
  "--- \rtype: 'runbook' # why\r---\r",
])("%j is a runbook", (text) => {
  expect(parseNote(text)).toMatchObject({ properties: { type: "runbook" }, body: "" })
})

test.each(["1.1", "1.10", "007", "0x1F", "1e3", "no", "2026-02-31", "9007199254740993"])(
  "id: %s stays as written",
  (id) => {
    expect(withHeader(`id: ${id}`).properties).toEqual({ id })
    expect(withHeader(`id: ${id}\nlist:\n  - ${id}`).properties).toEqual({ id, list: [id] })
  },
)

test("a link is text, not a list in a list", () => {
  expect(withHeader("owner: [[Ops]]\nsee:\n  - [[X|the x]]\ntags: [a, b]\nempty:")).toEqual({
    properties: { owner: "[[Ops]]", see: ["[[X|the x]]"], tags: ["a", "b"], empty: null },
    body: "Body\n",
  })
})

test.each([
  ["see: [[X]], [[Y]]", { see: "[[X]], [[Y]]" }],
  ["title: Re: disk", { title: "Re: disk" }],
])("%s is read, with a doubt", (header, properties) => {
  expect(withHeader(header)).toMatchObject({ properties, doubt: expect.any(String) })
})

test.each([
  ["created: <% tp.date.now() %>", "template code"],
  ["created: {{date}}", "template code"],
  ["a: 1\na: 2", "duplicated mapping key in line 3"],
  ["a: [1", "not YAML"],
  ["a: &a [*a]", "too many values"],
])("%j cannot be read", (header, cause) => {
  expect(withHeader(header).problem).toContain(cause)
})

test("front matter that never closes is a problem, and a rule above prose is not", () => {
  expect(parseNote("---\ntype: runbook\n# Disk").problem).toContain("no closing")
  for (const text of ["---\nJust prose\n", "---\nJust prose\n---\nMore", "# Title\n---\na: b\n---\n"])
    expect(parseNote(text)).toEqual({ properties: {}, body: text })
})

test("the quick reading of simple front matter agrees with YAML", () => {
  const pieces = [
    ..."aé1_ :,./[]()+-#\"'",
    "null",
    ", ",
    "\nb:",
    "\nc: ",
    "\n- ",
    "\n  - ",
    "ab",
    '"x"',
    "[a, b]",
  ]
  const header = fc.string({ unit: fc.constantFrom(...pieces), maxLength: 6 })
  fc.assert(
    fc.property(header, (text) => {
      const withYaml = withHeader(`key: ${text}\n# A comment needs the full parser`)
      expect(withHeader(`key: ${text}`).properties).toEqual(withYaml.properties)
    }),
    { numRuns: 20_000 },
  )
})
