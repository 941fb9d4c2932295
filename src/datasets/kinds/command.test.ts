import { expect, test } from "vitest"
import { readSource } from "../../../test/support/read-source.ts"
import { sandbox } from "../../../test/support/sandbox.ts"

const read = (location, options = {}) =>
  readSource(
    sandbox({ "rows.txt": "id\n007\n" }).dir,
    { kind: "command", location, ...options },
    { API_TOKEN: "hunter2hunter2" },
  )

test.each([["cat rows.txt"], [["echo", '[{"id":"007"}]']], ["gzip < rows.txt; echo note > /dev/stderr"]])(
  "%j prints a row",
  async (command) => {
    expect((await read(command)).records).toEqual([{ id: "007" }])
  },
)

test("format says how to read the output", async () => {
  expect((await read("cat rows.txt", { format: "lines" })).records).toEqual([{ line: "id" }, { line: "007" }])
})

test("no output is no rows", async () => {
  expect((await read("true", { format: "json" })).records).toEqual([])
})

test("a command that fails has no rows, whatever it printed, and its complaint holds no secret", async () => {
  await expect(read('cat rows.txt; echo "denied for $API_TOKEN" >&2; exit 3')).rejects.toThrow(
    "Its command exited 3: denied for [redacted].",
  )
})
