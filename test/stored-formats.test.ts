// test/fixtures/format-N.db was made by the release that introduced format N, from the config below. It never changes.
import { readFileSync } from "node:fs"
import { expect, test } from "vitest"
import { FORMAT_VERSION } from "../src/store/migrations.ts"
import { sandbox } from "./support/sandbox.ts"

const CONFIG = readFileSync("test/fixtures/stopgap.yaml", "utf8")
const FORMATS = Array.from({ length: FORMAT_VERSION }, (_, index) => index + 1)

test.each(FORMATS)("a store of format %i opens whole, and work goes on from it", async (format) => {
  const box = sandbox({
    "stopgap.yaml": CONFIG,
    ".stopgap/stopgap.db": readFileSync(`test/fixtures/format-${format}.db`),
  })
  box.at("2026-10-16T12:05Z")

  const { jobs, datasets, findings } = await box.json("status")
  expect(jobs).toMatchObject([
    { name: "load", lastCounts: { rows: 492 } },
    { name: "daily", period: { id: "2026-10-16", state: "unsynced" } },
    { name: "inbox", cursor: { value: "9007199254740993", version: "v2" } },
    { name: "backup", schedule: ["0 3 * * *"] },
  ])
  expect(datasets).toMatchObject([{ name: "receipts", rows: 2, age: { newest: "2026-08-03" } }])
  expect(findings.map(({ code }) => code)).toEqual(["stale", "unsynced", "blocked", "swollen", "undelivered"])
  expect((await box.json("log", "load")).output.head).toBe("loaded 492\n")
  expect((await box.json("cursor", "inbox")).history).toMatchObject([{ action: "keep", by: "owner" }])
  expect((await box.json("mute")).mutes).toMatchObject([{ subject: "receipts" }])
  expect((await box.json("url", "backup")).url).toContain("6a14e441-551d-4b5b-8ee9-8ee6df2e25c2")

  box.write("remote/.keep", "")
  expect(await box.stopgap("run", "daily")).toMatchObject({ code: 0, stdout: "" })
  await box.stopgap("send", "posts", "--id", "reply-1", "A second body")
  await box.stopgap("send", "late", "--id", "reply-3", "Third")
  await box.stopgap("outbox", "--flush")
  expect(box.read("remote/late")).toBe("SecondThird")
  expect(
    (await box.json("outbox", "--channel", "posts")).messages.filter(({ kind }) => kind === "send"),
  ).toMatchObject([{ preview: "First" }])
})
