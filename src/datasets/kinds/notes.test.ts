import { symlinkSync } from "node:fs"
import { expect, test } from "vitest"
import { readSource } from "../../../test/support/read-source.ts"
import { sandbox } from "../../../test/support/sandbox.ts"

const read = (box, options = {}) => readSource(box.dir, { kind: "notes", location: "vault", ...options })
const paths = ({ records }) => records.map(({ path }) => path).sort()

test("a note has its path, title, body, time and properties", async () => {
  const box = sandbox({
    "vault/ops/Disk full.md":
      "\ufeff---\ntype: runbook\ntags: [a, b]\npath: /var\non: { call: ada }\n---\nFree space.\n",
    "vault/z/b.md": "---\nType: help\nTitle: Help\nmodified: 2026-08-03\n---\n",
    "vault/picture.png": "",
  })
  expect((await read(box)).records).toEqual([
    {
      path: "ops/Disk full.md",
      title: "Disk full",
      body: "Free space.\n",
      modified: expect.stringMatching(/Z$/),
      type: "runbook",
      tags: '["a","b"]',
      "properties.path": "/var",
      "on.call": "ada",
    },
    { path: "z/b.md", title: "Help", body: "", modified: "2026-08-03", type: "help" },
  ])
})

test("nine good notes are read beside a template, which is named or excluded", async () => {
  const good = Array.from({ length: 9 }, (_, n) => [`vault/${n}.md`, "---\ntype: runbook\n---\n"])
  const box = sandbox({
    ...Object.fromEntries(good),
    "vault/meta/Templates/new.md": "---\nday: {{date}}\n---\n",
  })
  const all = await read(box)
  expect(all.records).toHaveLength(9)
  expect((await all.source.unread()).records).toEqual([
    {
      place: "meta/Templates/new.md",
      cause: "its front matter holds template code",
      key: { path: "meta/Templates/new.md" },
    },
  ])
  for (const pattern of ["Templates", "Templates/", "meta/Templates/**", "./meta", "new.*"])
    expect(await read(box, { exclude: [pattern] })).toMatchObject({ records: { length: 9 }, unread: [] })
})

test("a note in another encoding is named, or read with the option", async () => {
  const box = sandbox({ "vault/a.md": Buffer.from("5 \x80", "latin1") })
  expect((await read(box)).unread).toEqual(["a.md: it is not UTF-8 text (see encoding)"])
  expect((await read(box, { encoding: "windows-1252" })).records[0].body).toBe("5 €")
})

test("hidden folders are left out, and links are followed once", async () => {
  const box = sandbox({ "vault/a/note.md": "", "vault/.trash/old.md": "", "shared/team.md": "" })
  symlinkSync("..", box.path("vault/a/loop"))
  symlinkSync("..", box.path("vault/above"))
  symlinkSync("a", box.path("vault/again"))
  symlinkSync("../shared", box.path("vault/shared"))
  symlinkSync("../vault", box.path("shared/back"))
  symlinkSync("gone.md", box.path("vault/broken.md"))
  const notes = await read(box)
  expect(paths(notes)).toEqual(["a/note.md", "shared/team.md"])
  expect(notes.unread).toEqual(["broken.md: it cannot be opened: it does not exist"])
})

test("a vault that is not there is refused, not empty", async () => {
  await expect(read(sandbox())).rejects.toThrow("Cannot list vault: it does not exist.")
})

test("a folder has a row for each file of any kind", async () => {
  const box = sandbox({ "vault/a.md": "abc", "vault/b/c.png": "", "vault/.DS_Store": "" })
  expect((await read(box, { kind: "folder" })).records).toMatchObject([
    { path: "a.md", size: "3" },
    { path: "b/c.png", size: "0" },
  ])
})
