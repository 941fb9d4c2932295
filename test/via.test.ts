import { existsSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest"
import { VERSION } from "../src/package.ts"
import { ordersCsv } from "./support/copies.ts"
import { freePort } from "./support/database-server.ts"
import { runSqlite } from "./support/datasets.ts"
import { sandbox } from "./support/sandbox.ts"
import { type Sshd, sshdProgram, startSshd } from "./support/sshd.ts"

const program = sshdProgram("reading via ssh")

describe.skipIf(!program)("a dataset via ssh", () => {
  let nas: Sshd
  beforeAll(async () => {
    nas = await startSshd(program)
  })
  afterAll(() => nas?.stop())

  /** Puts a file in the far home for the length of the test. */
  function far(name: string, text: string) {
    const path = join(nas.home, name)
    mkdirSync(dirname(path), { recursive: true })
    writeFileSync(path, text, { mode: 0o755 })
    onTestFinished(() => rmSync(path))
    return path
  }

  const shop = (datasets: object, files = {}, more = {}) =>
    sandbox({ ...files, "stopgap.yaml": JSON.stringify({ datasets, ...more }) })

  async function troubleWith(options = {}) {
    const { code, stderr } = await shop({ there: { file: "orders.csv", via: nas.via, ...options } }).stopgap(
      "rows",
      "there",
    )
    expect(code).toBe(2)
    return stderr
  }

  test("has its paths and variables resolved there, over one login", async () => {
    far("data/orders.csv", ordersCsv(3))
    far(".config/stopgap/stopgap.yaml", "env_file: .env\n")
    far(".config/stopgap/.env", "FOLDER=data\n")
    const paths = ["data/orders.csv", "~/data/orders.csv", "${FOLDER}/orders.csv"]
    const datasets = paths.map((file, index) => [
      `d${index}`,
      { file, via: nas.via, external: true, rows: { min: 3, max: 3 } },
    ])
    const box = shop(Object.fromEntries(datasets), { "data/orders.csv": ordersCsv(9) })
    writeFileSync(nas.commandsFile, "")
    expect(await box.start(["check"], { env: { FOLDER: "here" } }).ended).toMatchObject({
      code: 0,
      stdout: "",
      stderr: "",
    })
    expect(readFileSync(nas.commandsFile, "utf8")).toBe("stopgap far-side\n")
  })

  test("sends its text as data, which no shell reads", async () => {
    const name = "it's $(touch made); `touch made`.csv"
    far(name, ordersCsv(2, "$HOME"))
    const box = shop({ there: { file: name, via: nas.via.split(" "), where: { item: "$HOME" } } })
    expect((await box.json("rows", "there")).total).toBe(2)
    expect([existsSync(join(nas.home, "made")), existsSync(box.path("made"))]).toEqual([false, false])
  })

  test("is compared by digests and differing rows, while the table stays there", async () => {
    const fill = `CREATE TABLE orders (id INTEGER PRIMARY KEY, body TEXT);
      WITH RECURSIVE n (id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM n WHERE id < 20000)
      INSERT INTO orders SELECT id, printf('%.600c', 'x') FROM n;`
    const there = far("shop.db", "")
    runSqlite(there, `${fill} UPDATE orders SET id = 0 WHERE id = 77`)
    const via = `sh -c '${nas.via} "$@" | tee travelled' --`
    const box = shop({
      here: { sqlite: "shop.db", table: "orders", key: "id" },
      there: { sqlite: "shop.db", table: "orders", via },
    })
    runSqlite(box.path("shop.db"), fill)
    expect(await box.json("diff", "here", "there")).toMatchObject({ missing: 1, extra: 1, changed: 0 })
    expect(statSync(box.path("travelled")).size).toBeLessThan(statSync(there).size / 10)
  })

  test("can be copied from, in many parts, with a line that cannot be read", async () => {
    far("orders.csv", `${ordersCsv(40_000, "x".repeat(60))}1,2,3\n40001,glue\n`)
    const box = shop(
      { there: { file: "orders.csv", via: nas.via, key: "id" }, here: { file: "orders.parquet" } },
      {},
      { jobs: { fetch: { copy: { from: "there", to: "here" } } } },
    )
    expect((await box.stopgap("run", "fetch")).code).toBe(0)
    expect((await box.stopgap("log", "fetch")).stdout).toMatch(
      /Published 40,001 rows[\s\S]*orders.csv line 40002/,
    )
  })

  test("is read past a login banner", async () => {
    far("orders.csv", ordersCsv(3))
    far(".login", `echo '{"id": 1, "value": 0}'; echo 'Mind the disks' >&2; printf 'Welcome to the NAS'`)
    const { code, stdout, stderr } = await shop({ there: { file: "orders.csv", via: nas.via } }).stopgap(
      "rows",
      "there",
      "--format",
      "csv",
    )
    expect([code, stdout, stderr]).toEqual([0, ordersCsv(3), ""])
  })

  test("says that the far side has no stopgap, and finds one by its full path", async () => {
    far("orders.csv", ordersCsv(3))
    far(".login", "PATH=/nowhere")
    expect(await troubleWith()).toMatch(
      /Via ssh .* nas: There is no stopgap on the far side .* Install version/,
    )
    far("opt/stopgap", `#!/bin/sh\nPATH="$HOME/bin" exec stopgap "$@"\n`)
    expect(
      (await shop({ there: { file: "orders.csv", via: `${nas.via} opt/stopgap` } }).json("rows", "there"))
        .total,
    ).toBe(3)
  })

  test.each([
    [
      "echo; echo stopgap far-side 0.0.1; cat",
      `The far side has Stopgap 0.0.1, and this is ${VERSION}. Install the same version on both.`,
    ],
    [
      `echo "error: unknown command 'far-side'" >&2; exit 2`,
      `did not answer as Stopgap ${VERSION} does (it exited 2: error: unknown command`,
    ],
    ["echo This account is not available.; exit 1", "(it exited 1: This account is not available)"],
    [
      `echo stopgap far-side ${VERSION}; read request; echo You have mail.; cat`,
      'Other output got into the exchange: "You have mail."',
    ],
    [
      `echo stopgap far-side ${VERSION}; read request; printf '{"id":1,"val'; echo Killed >&2; exit 137`,
      "The connection was lost (it exited 137: Killed)",
    ],
  ])("names a far side that does this: %s", async (script, message) => {
    far(".login", `${script}\nexit`)
    expect(await troubleWith()).toContain(message)
  })

  test("gives up on a far side that never answers, and has sent it nothing", async () => {
    far(".login", "cat >> heard; exit")
    const heard = far("heard", "")
    expect(await troubleWith({ timeout: "3s" })).toContain("No answer came within")
    expect(readFileSync(heard, "utf8")).toBe("")
  })

  test("is unreadable on its own when its machine refuses, or its source does, and shows no far secret", async () => {
    far("orders.csv", ordersCsv(0))
    far(".login", "export PLACE=far-s3cret-place")
    const box = shop({
      down: { file: "orders.csv", via: `${nas.via} -p ${await freePort()}`, external: true },
      empty: { file: "orders.csv", via: nas.via, external: true },
      secret: { sqlite: "${PLACE}.db", table: "orders", via: nas.via, external: true },
      unset: { file: "${NOWHERE}.csv", via: nas.via, external: true },
    })
    const { findings } = await box.json("check")
    expect(findings.map(({ subject, code, sentence }) => [subject, code, sentence])).toEqual([
      ["down", "unreadable", expect.stringMatching(/Cannot reach the far side .*Connection refused/)],
      ["empty", "empty", expect.any(String)],
      ["secret", "unreadable", expect.stringContaining("There is no database at")],
      ["unset", "unreadable", expect.stringContaining("nas: ${NOWHERE} is not set.")],
    ])
    expect(JSON.stringify(findings)).not.toContain("s3cret")
  })

  test("has a far secret in its rows compared whole, and never shown", async () => {
    far(".login", "export API_TOKEN=far-s3cret")
    far("a.csv", "id,v,at\n1,far-s3cret,\n2,use far-s3cret,far-s3cret\nfar-s3cret,x,\n")
    const box = shop(
      {
        here: { file: "a.csv", key: "id" },
        there: { file: "a.csv", via: nas.via, date: "at", mirrors: "here", ignore: "at" },
      },
      { "a.csv": "id,v\n1,far-s3cret\n2,other\n" },
    )
    const report = await box.json("diff", "here", "there")
    expect(report.samples).toMatchObject([
      { kind: "extra", key: "[redacted]" },
      { kind: "changed", key: "2", changes: [{ a: "other", b: "use [redacted]" }] },
    ])
    const { stdout } = await box.stopgap("check")
    expect(stdout).toMatch(/diverged.*\[redacted\].*\nundated.*\[redacted\]/)
    expect(stdout).not.toContain("s3cret")
  })
})
