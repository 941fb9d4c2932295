import { spawnSync } from "node:child_process"
import fc from "fast-check"
import { expect, test } from "vitest"
import { sandbox } from "../../../test/support/sandbox.ts"
import { parseCrontab } from "../schedules/crontab.ts"
import { unwrapCrontab, wrapCrontab } from "./wrap.ts"

const everyLine = (wrapper: string[]) =>
  new Map(Array.from({ length: 9 }, (_, index) => [index + 1, wrapper]))
const WRAPPERS = everyLine([
  "/bin/node",
  "/my 100%/stopgap.cjs",
  "run",
  "job",
  "--config",
  "/it's/stopgap.yaml",
])
const wrap = (text: string | Buffer) => wrapCrontab("/crontab", Buffer.from(text), WRAPPERS)

const pieces = [
  "'",
  '"',
  "\\",
  "%",
  "\\%",
  " ",
  "$A",
  "`",
  ";",
  "#",
  "é",
  "x",
  `'"'"'`,
  " -- /bin/sh -c '",
  "\r",
]
const commands = fc.array(fc.constantFrom(...pieces), { maxLength: 12 }).map((parts) => `a${parts.join("")}`)

test("wrapping twice is wrapping once, and unwrapping gives back the same bytes", () => {
  fc.assert(
    fc.property(commands, fc.constantFrom("utf8", "latin1"), (command, encoding) => {
      const before = Buffer.from(`# café\nA=1\n 0  6 * * *\t${command}\n`, encoding)
      const { contents } = wrap(before)
      expect(contents).not.toEqual(before)
      expect(wrap(contents).contents).toEqual(contents)
      expect(unwrapCrontab("/crontab", contents).contents).toEqual(before)
    }),
    { numRuns: 500 },
  )
})

// Debian's cron also turns \\ into \; Cronie leaves it.
test.each([/\\([\\%])/g, /\\(%)|(\\\\)/g])(
  "the inner shell gets the command that cron would have given it (%s)",
  (escapes) => {
    const box = sandbox({ "stopgap.cjs": '#!/bin/sh\nfor last; do :; done; printf %s "$last"' })
    const wrappers = everyLine([box.path("stopgap.cjs"), "run", "job", "--config", "/100%/it's"])
    const asCron = (crontab: string) => {
      const [{ command, input }] = parseCrontab("/crontab", crontab).entries
      return { command: command.replace(escapes, (_, a, b) => a ?? b), input }
    }
    fc.assert(
      fc.property(commands, (command) => {
        const line = `0 6 * * * ${command}`
        const wrapped = asCron(wrapCrontab("/crontab", Buffer.from(line), wrappers).contents.toString())
        const { stdout } = spawnSync("/bin/sh", ["-c", wrapped.command], { encoding: "utf8" })
        expect({ command: stdout, input: wrapped.input }).toEqual(asCron(line))
      }),
      { numRuns: 100 },
    )
  },
)

test("a line keeps its user, and the shell that was set above it", () => {
  const { contents } = wrapCrontab(
    "/etc/cron.d/a",
    Buffer.from("SHELL=/bin/bash\n@daily shop a &> b"),
    everyLine(["stopgap"]),
  )
  expect(String(contents)).toBe("SHELL=/bin/bash\n@daily shop stopgap -- /bin/bash -c 'a &> b'")
})

test.each([`0 6 * * * echo ${"x".repeat(950)}`, "SHELL=/usr/bin/python3\n0 6 * * * print(1)"])(
  "a line that would break is left, with a reason",
  (text) => {
    const { contents, left } = wrap(text)
    expect(String(contents)).toBe(text)
    expect(left).toHaveLength(1)
  },
)
