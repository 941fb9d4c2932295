// The package as a consumer meets it: its built code, its declarations, and the examples in its manual.
import { execFile } from "node:child_process"
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { afterAll, beforeAll, expect, test } from "vitest"
import { PACKAGE_ROOT } from "../src/package.ts"
import { httpServer } from "./support/http-server.ts"
import { installPackage } from "./support/installed-package.ts"
import { sandbox } from "./support/sandbox.ts"

const manual = readFileSync(join(PACKAGE_ROOT, "docs/library.md"), "utf8")
const examples = [...manual.matchAll(/^```ts\n(.*?)^```\n(?:\n```text\n(.*?)^```)?/gms)].map(
  ([, code, output], index) => ({ name: `example-${index + 1}`, code, output }),
)

const TYPOS = `
import { type Config, open, type RunResult } from "stopgap"

const datasets = { vault: { notes: "vault" } }
const channels = { phone: { ntfy: "\${NTFY_URL}" } }
const stopgap = await open({
  notify: "phone",
  jobs: {
    inbox: { cursor: { order: "integer" }, wake: "phone", reads: ["vault"] },
    publish: { after: "inbox", produces: "vault", sync: async (run) => run.print(run.id) },
  },
  readers: { page: { kind: "screen", reads: "vault" } },
  datasets,
  channels,
})
await stopgap.check("inbox", "vault")
// @ts-expect-error
await stopgap.run("inbux")
// @ts-expect-error
await stopgap.send("phome", { id: "1", body: "" })
// @ts-expect-error
await stopgap.diff("vault", "inbox")
// @ts-expect-error
await stopgap.run("inbox", async (run) => (await run.cursor()).advance(new Date()))
// @ts-expect-error
await open({ jobs: { a: { expectd: "every 3m" } } })
// @ts-expect-error
await open({ jobs: { a: { once_per: "fortnight" } } })
// @ts-expect-error
await open({ jobs: { a: { after: "b" } } })
// @ts-expect-error
await open({ datasets, jobs: { a: { produces: ["vaults"] } } })
// @ts-expect-error
await open({ datasets, readers: { page: { reads: "vaults" } } })
// @ts-expect-error
await open({ datasets: { copy: { file: "copy.csv", mirrors: "vault" } } })
// @ts-expect-error
await open({ channels, jobs: { a: { wake: "phome" } } })
// @ts-expect-error
await open({ channels, notify: ["phome"] })

const kept = { jobs: { daily: { once_per: "day" } } } satisfies Config
// @ts-expect-error
await (await open(kept)).run("weekly")
await (await open({ cwd: "." })).run("any name")
// @ts-expect-error
await (await open<"inbox">()).run("inbux")

export function why(result: RunResult): string {
  // @ts-expect-error
  result.error
  return result.outcome === "ok" ? "" : result.outcome === "failed" ? String(result.error) : result.reason
}
`

const consumer = mkdtempSync(join(tmpdir(), "stopgap-consumer-"))

/** Resolves to the compiler's complaints. */
function tsc(cwd: string, ...args: string[]) {
  const compiler = join(PACKAGE_ROOT, "node_modules/typescript/bin/tsc")
  return new Promise((resolve) =>
    execFile(process.execPath, [compiler, ...args], { cwd }, (error, stdout) =>
      resolve(stdout || error || ""),
    ),
  )
}
const strictly = (...args: string[]) => tsc(consumer, "--strict", "--target", "es2022", ...args)
let complaints: unknown

beforeAll(async () => {
  const types = join(installPackage(consumer), "dist/types")
  rmSync(types, { recursive: true, force: true })
  expect(await tsc(PACKAGE_ROOT, "-p", "tsconfig.types.json", "--outDir", types)).toBe("")
  writeFileSync(join(consumer, "package.json"), '{ "type": "module" }')
  writeFileSync(join(consumer, "typos.ts"), TYPOS)
  for (const { name, code } of examples) writeFileSync(join(consumer, `${name}.ts`), code)
  complaints = await strictly(
    ...["--module", "nodenext", "--lib", "es2022", "--skipLibCheck"],
    ...["--types", "node", "--typeRoots", join(PACKAGE_ROOT, "node_modules/@types")],
    ...["typos.ts", ...examples.map(({ name }) => `${name}.ts`)],
  )
})
afterAll(() => rmSync(consumer, { recursive: true, force: true }))

test("the manual's examples compile under strict, and each typo does not", () => {
  expect(examples.length).toBeGreaterThan(3)
  expect(complaints).toBe("")
})

test("the declarations hold without skipLibCheck, and need no types of Node's", async () => {
  expect(await strictly("--module", "preserve", "--noEmit", "typos.ts")).toBe("")
})

test.each(examples)("the manual's $name prints what the manual says", async ({ name, output }) => {
  const env = { REPLIES_URL: (await httpServer()).url }
  const ended = await sandbox().sh(`node "${join(consumer, name)}.js"`, { env })
  expect(ended).toMatchObject({ code: 0, stderr: "", stdout: output })
})
