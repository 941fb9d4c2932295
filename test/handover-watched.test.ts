import { expect, test, vi } from "vitest"
import { open } from "../src/index.ts"
import { handoverBox, TRACKER } from "./support/handover.ts"

const WITHOUT_007 = TRACKER.replace(/TRK-45.*\n/, "")

test("sweeps find a fault after check_every, and a deleted handover closes as removed", async () => {
  const box = handoverBox({}, { rest: "notify: [log]\nchannels: { log: { command: cat >> notices.txt } }" })
  const tickAt = async (clock: string) => {
    box.at(`2026-06-01T${clock}:00Z`)
    return (await box.json("tick")).findings.map(({ code }) => code)
  }
  expect(await tickAt("12:00")).toEqual([])
  box.write("tracker.csv", WITHOUT_007)
  expect(await tickAt("12:03")).toEqual([])
  expect(await tickAt("12:06")).toEqual(["id-missing"])

  box.edit("stopgap.yaml", /^handovers:.*(?=^notify)/ms, "")
  expect(await tickAt("12:07")).toEqual([])
  expect(box.read("notices.txt")).toMatch(/does not know 1 of 5 old ids: 007.*removed/is)
})

test("the dashboard shows progress and faults, looks an id up as text, and follows a retirement", async () => {
  const box = handoverBox({ "tracker.csv": WITHOUT_007 })
  const { seen } = box.start(["serve", "--port", "0"], {
    env: { STOPGAP_TOKEN: "a-token-for-this-test-only" },
  })
  const origin = await vi.waitFor(() => /http:\/\/[\w.]+:\d+/.exec(seen.stdout + seen.stderr)[0], 30_000)
  const headers = { authorization: "Bearer a-token-for-this-test-only" }
  const page = async (query = "") => (await fetch(`${origin}/handovers${query}`, { headers })).text()

  await vi.waitFor(async () => expect(await page()).toContain("<strong>4 of 5</strong>"), {
    timeout: 30_000,
    interval: 300,
  })
  expect(await page()).toContain('href="/handovers?id=007"')
  expect(await page("?id=1.1")).toContain("1.1 is TRK-42: closed on 4 Mar 2026, by owner.")
  expect(await page("?id=--<b>")).toContain("No handover knows the id “--&lt;b&gt;”")

  box.write("tracker.csv", TRACKER)
  await box.stopgap("retire", "task-numbers")
  expect(await page()).toMatch(/5 of 5.*when it was retired/)
  await vi.waitFor(() => expect(seen.stdout + seen.stderr).toContain("Reloaded"), 30_000)

  box.write("tracker.csv", WITHOUT_007)
  await box.stopgap("check")
  expect(await page()).toContain('href="/handovers?id=007"')
  await box.stopgap("accept", "task-numbers")
  expect(await page()).not.toContain('href="/handovers?id=007"')
})

test("the library looks an id up, and refuses a number", async () => {
  const box = handoverBox()
  await box.stopgap("retire", "task-numbers")
  const stopgap = await open({ cwd: box.dir, env: box.env })
  expect((await stopgap.lookup("1.10")).matches).toMatchObject([{ newId: "TRK-44" }])
  await expect(stopgap.lookup(1.1 as never)).rejects.toThrow("An id is text.")
  await stopgap.close()
})
