import { readdirSync, readFileSync, statSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { httpServer } from "./support/http-server.ts"
import { sandbox } from "./support/sandbox.ts"
import { eventually, serving } from "./support/serving.ts"

const PLANTED = "planted-7f3a9c"

function allFilesIn(folder: string): string {
  const paths = readdirSync(folder, { recursive: true }).map((name) => join(folder, name))
  return paths
    .filter((path) => statSync(path).isFile())
    .map((path) => readFileSync(path, "latin1"))
    .join("\n")
}

test("a secret that every part is made to repeat appears in no store, page, notice or error", async () => {
  const phone = await httpServer()
  const parrot = await httpServer(({ path, headers }, response) =>
    response.writeHead(500).end(`${path} ${headers.authorization}`),
  )
  const leak = 'echo "out $DB_PASS"; echo "err $DB_PASS" >&2'
  const box = sandbox({
    ".env": `DB_PASS=${PLANTED}\n`,
    "cells.csv": `id,day\n${PLANTED},${PLANTED}\n`,
    "other.csv": "id,day\n1,2026-01-01\n",
    "stopgap.yaml": JSON.stringify({
      env_file: ".env",
      notify: ["phone", "parrot"],
      heartbeat: `${parrot.url}/\${DB_PASS}`,
      jobs: {
        failing: { run: `${leak}; stopgap report note "$DB_PASS"; exit 1` },
        matching: { run: leak, fail_if: "out" },
        waking: { run: leak, wake: "phone" },
        syncing: { run: leak, sync: `${leak}; exit 1`, wake: "phone" },
        versioned: { run: "true", cursor: { order: "text", version_from: `${leak}; exit 1` } },
        pinged: {},
      },
      datasets: {
        postgres: {
          postgres: `postgres://me:\${DB_PASS}@${new URL(parrot.url).host}/db`,
          table: "t",
          timeout: "2s",
        },
        url: {
          url: `${parrot.url}/?key=\${DB_PASS}`,
          headers: { Authorization: "Bearer ${DB_PASS}" },
          public: true,
        },
        command: { command: `${leak}; exit 1`, format: "json" },
        cells: { file: "cells.csv", key: "id", date: "day", mirrors: "other", public: true },
        other: { file: "other.csv", key: "id" },
      },
      channels: { phone: { webhook: phone.url }, parrot: { webhook: `${parrot.url}/\${DB_PASS}` } },
    }),
  })

  for (const job of ["failing", "matching", "waking", "syncing", "versioned"]) await box.stopgap("run", job)
  await box.stopgap("send", "phone", "--id", "one", `The password is ${PLANTED}`)
  const server = await serving(box)
  await server.request((await box.json("url", "pinged")).url, { body: `note ${PLANTED}\n${PLANTED}` })
  await eventually(async () =>
    expect(await server.codes()).toEqual(expect.arrayContaining(["url unreadable", "cells diverged"])),
  )

  const said: Record<string, string> = {}
  for (const line of [
    "check",
    "status --json",
    "log failing",
    "log pinged",
    "runs matching",
    "outbox --flush",
    "doctor",
    "age url",
    "rows postgres",
  ]) {
    const { stdout, stderr } = await box.stopgap(...line.split(" "))
    said[line] = stdout + stderr
  }
  const paths = [
    "/",
    "/jobs/failing",
    "/jobs/syncing",
    "/datasets/cells",
    "/datasets/cells/rows",
    "/datasets/url",
    "/incidents",
    "/outbox",
  ]
  for (const path of [
    ...paths,
    "/api/status",
    "/api/incidents",
    "/api/outbox",
    "/metrics",
    "/age/cells.json",
  ]) {
    const { status, body } = await server.authorised(path)
    expect([path, status]).toEqual([path, 200])
    said[path] = body
  }
  await eventually(() =>
    expect(phone.requests.some(({ body }) => body.includes("err [redacted]"))).toBe(true),
  )
  said.notices = JSON.stringify([phone.requests, parrot.requests.map(({ body }) => body)])
  said.server = JSON.stringify(server.seen)
  said.store = allFilesIn(box.path(".stopgap"))
  said.home = allFilesIn(box.env.HOME)

  expect(Object.keys(said).filter((place) => said[place].includes(PLANTED))).toEqual([])
  expect(Object.keys(said).filter((place) => said[place].includes("[redacted]"))).toEqual(
    expect.arrayContaining(["check", "/", "store"]),
  )
})
