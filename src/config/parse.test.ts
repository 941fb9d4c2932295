import { expect, test } from "vitest"
import { planFromYaml } from "./parse.ts"

const parse = (text: string) =>
  planFromYaml(text, { file: "stopgap.yaml", dir: "/srv/shop", hostZone: "UTC" })

test.each([
  ["channels:\n  a: { ntfy: ${URL} }", ':2: Inside { } or [ ], a variable needs quotes: "${NAME}".'],
  ["jobs: {}\n---\n", ":2: Source contains multiple documents. Remove this --- line."],
  ["jobs:\n  a:\n    fail_if: '[[:digit:]] errors'", ":3: jobs.a.fail_if has a class in grep's spelling"],
  ["jobs:\n  a:\n    schedule: @daily", "Put the value in quotes."],
  ["jobz: {}", ':1: Unknown key "jobz". Did you mean "jobs"?'],
  [
    "jobs:\n  a:\n    counts:\n      n: { mini: 1 }",
    ':4: Unknown key "mini" in jobs.a.counts.n. Did you mean "min"?',
  ],
  ["jobs:\n  a:\n    Timeout: 1s", ':3: Unknown key "Timeout" in jobs.a. Did you mean "timeout"?'],
  [
    "jobs:\n  a:\n    timeout: 10",
    ':3: jobs.a.timeout must be a duration with its unit, such as 90s, 10m, 1h30m or 45d, not "10".',
  ],
  ["jobs:\n  a:\n    timeout:", ":3: jobs.a.timeout has no value."],
  [
    "jobs:\n  a:\n    once_per: dayly",
    ':3: jobs.a.once_per must be one of hour, day, week, month. Did you mean "day"?',
  ],
  ["jobs:\n  a:\n    cursor: {}", ":3: jobs.a.cursor.order must be one of"],
  ["jobs:\n  a:\n    final_after: 07:00", ":3: jobs.a.final_after needs once_per beside it."],
  ["jobs:\n  a: { once_per: day, final_after: Fri 17:00 }", 'must look like "07:00" with once_per: day'],
  ["jobs:\n  a:\n    fail_if: '('", ":3: jobs.a.fail_if must be a regular expression: "],
  ["jobs:\n  a:\n    counts: { n: { from_log: loaded } }", "needs a group around the number"],
  ["jobs:\n  a:\n    schedule: 61 * * * *", ":3: jobs.a.schedule "],
  ["jobs:\n  a:\n    schedule: */5 * * * *", "needs quotes"],
  ['jobs:\n  a:\n    fail_if: "\\d"', "'single quotes'"],
  ["jobs:\n  a: {}\n  a: {}", ':3: "a" appears twice.'],
  ["jobs:\n  a/b: {}", ":2: jobs.a/b is not a name of"],
  ["jobs:\n  a: { after: b }\n  b: { after: a }", "wait for each other: a after b after a"],
  ["jobs:\n  a: { was: b }\n  b: {}", ':2: jobs.a.was names "b", which is still in use.'],
  [
    "jobs:\n  a:\n    reads: [valt]\ndatasets:\n  vault: { notes: v }",
    ':3: jobs.a.reads names no dataset: "valt". Did you mean "vault"?',
  ],
  ["jobs:\n  a: { wake: constructor }", 'names no channel: "constructor"'],
  ["datasets:\n  d: { key: id }", ":2: datasets.d needs one of file,"],
  ["timezone: Berlin", ":1: timezone must be a time zone"],
  ["- a", ":1: The config must be a set of keys."],
  [`jobs: ${"[".repeat(20_000)}`, "stopgap.yaml:1: "],
])("%#: a mistake is named with its line", (text, message) => {
  expect(() => parse(text)).toThrow(message)
})

test("numbers that may be ids stay as written", () => {
  const { jobs } = parse("jobs: { 007: { run: [echo, 1.10, 0x1F], cursor: { order: text, version: 1.10 } } }")
  expect(jobs["007"]).toMatchObject({ run: ["echo", "1.10", "0x1F"], cursor: { version: "1.10" } })
})

test("a file as Windows saves it reads the same", () => {
  const text = "timezone: Europe/Berlin\njobs:\n  a:\n    once_per: Day\n    timeout: 1.5 Hours\n"
  expect(parse(`\uFEFF${text.replaceAll("\n", "\r\n")}`)).toEqual(parse(text))
  expect(parse(text.replaceAll("\n", "\r"))).toEqual(parse(text))
  expect(parse(text).jobs.a).toMatchObject({ oncePer: "day", timeout: 5_400_000, timezone: "Europe/Berlin" })
})

test("a copy implies what it reads and produces", () => {
  const { jobs } = parse(
    "jobs: { c: { copy: { from: a, to: b } } }\ndatasets: { a: { file: a.csv }, b: { file: b.csv } }",
  )
  expect(jobs.c).toMatchObject({ reads: ["a"], produces: ["b"] })
})

test("variables and written credentials are secrets; a key column and a command's variables are not", () => {
  const { secrets } = parse(`
jobs: { a: { run: 'echo \${REGION}' } }
datasets: { d: { url: 'https://me:hunter22@example.org/?api_key=abc123', key: path, headers: { Authorization: 'Bearer \${API}' } } }`)
  expect(secrets).toEqual({ names: ["API"], literals: ["hunter22", "abc123"] })
})

test("no time at all needs no unit, and a name may hold combining marks", () => {
  expect(parse("jobs: { हिन्दी: { grace: 0 } }").jobs).toMatchObject({ हिन्दी: { grace: 0 } })
})

test("a config at the top of a container's file system still has a project, and so a store of its own", () => {
  expect(planFromYaml("", { file: "/stopgap.yaml", dir: "/", hostZone: "UTC" }).project).toBe("root")
})
