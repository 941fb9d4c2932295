import { renameSync } from "node:fs"
import { describe, expect, test } from "vitest"
import { example } from "./support/example.ts"
import { installed } from "./support/installed.ts"

async function standup() {
  const box = example("standup")
  expect(await box.sh("./setup.sh")).toMatchObject({ code: 0 })
  const git = async (line: string) => (await box.sh(`git ${line}`)).stdout
  return {
    box,
    commit: (subject: string) => git(`-C project commit --allow-empty -m '${subject}'`),
    pushed: () => git("-C remote.git show main:standup.md"),
    cutOff: () => renameSync(box.path("remote.git"), box.path("away.git")),
    reconnect: () => renameSync(box.path("away.git"), box.path("remote.git")),
    /** Runs it on Friday 16 October, unless told otherwise. */
    async runAt(clock: string, day = "16") {
      box.at(`2026-10-${day}T${clock}Z`)
      const { code, stdout } = await box.stopgap("run", "standup")
      const [{ period }] = (await box.json("status")).jobs
      return { code, worked: stdout.includes("Wrote"), state: period.state }
    },
    codes: async () => (await box.json("check", "standup")).findings.map(({ code }) => code),
  }
}

describe.skipIf(!installed("git", "the standup example"))("the standup example", () => {
  test("a 00:02 run does not suppress the 07:00 one", async () => {
    const { commit, runAt, pushed } = await standup()
    await commit("Before midnight")
    expect(await runAt("00:02")).toEqual({ code: 0, worked: true, state: "provisional" })
    await commit("Before breakfast")
    expect(await runAt("06:30")).toEqual({ code: 0, worked: false, state: "provisional" })
    expect(await runAt("07:00")).toEqual({ code: 0, worked: true, state: "final" })
    expect(await runAt("07:30")).toEqual({ code: 0, worked: false, state: "final" })
    expect(await pushed()).toBe("# Standup, 2026-10-16\n\n- Before midnight\n- Before breakfast\n")
  })

  test("a failed push leaves the day open, and the retry repeats only the push", async () => {
    const { box, commit, runAt, pushed, cutOff, reconnect, codes } = await standup()
    await commit("Fix the total")
    cutOff()
    expect(await runAt("07:00")).toEqual({ code: 75, worked: true, state: "unsynced" })
    expect(await codes()).toEqual(["unsynced"])
    expect((await box.stopgap("status", "standup")).stdout).toContain("retry only the sync")
    reconnect()
    expect(await runAt("07:05")).toEqual({ code: 0, worked: false, state: "final" })
    expect(await pushed()).toContain("Fix the total")
    expect(await codes()).toEqual([])
  })

  test("yesterday's failed push is still a finding after midnight, and goes first", async () => {
    const { box, commit, runAt, cutOff, reconnect, codes } = await standup()
    await commit("Fix the total")
    cutOff()
    await runAt("07:00", "15")
    expect(await runAt("00:02")).toEqual({ code: 75, worked: false, state: "absent" })
    expect(await codes()).toContain("unsynced")
    reconnect()
    expect(await runAt("07:00")).toEqual({ code: 0, worked: true, state: "final" })
    const { stdout } = await box.sh("git -C remote.git log --format=%s")
    expect(stdout).toBe("Standup, 2026-10-16\nStandup, 2026-10-15\nBegin\n")
  })

  test("already in sync counts as synced, with no push", async () => {
    const { commit, runAt, cutOff } = await standup()
    await commit("Fix the total")
    await runAt("00:02")
    cutOff()
    expect(await runAt("07:00")).toEqual({ code: 0, worked: true, state: "final" })
  })

  test("an untracked report is not synced, even though the push exits 0", async () => {
    const { box, commit, runAt } = await standup()
    await commit("Fix the total")
    box.write("commit-and-push.sh", "#!/bin/sh\ncd reports && git push -q\n")
    expect(await runAt("07:00")).toEqual({ code: 75, worked: true, state: "unsynced" })
  })

  test('"No activity in the last 24h" is replaced by a later real report', async () => {
    const { commit, runAt, pushed } = await standup()
    expect(await runAt("07:00")).toEqual({ code: 0, worked: true, state: "placeholder" })
    expect(await pushed()).toContain("No activity in the last 24h")
    await commit("Fix the total")
    expect(await runAt("11:00")).toEqual({ code: 0, worked: true, state: "final" })
    expect(await pushed()).toBe("# Standup, 2026-10-16\n\n- Fix the total\n")
  })
})
