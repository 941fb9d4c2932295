import { describe, expect, test, vi } from "vitest"
import { finding, watched } from "../../../test/support/watched.ts"
import { DAY, HOUR, MINUTE, WEEK } from "../../core/time.ts"
import { listMessages } from "../../outbox/manage.ts"
import { dossiers } from "../../store/alerts.ts"
import { saveRuns } from "../../store/runs.ts"
import { closedIncidents, openIncidents } from "../../watch/incidents.ts"
import { mute } from "../../watch/mutes.ts"
import { commit } from "../commit.ts"
import { notify } from "./notify.ts"

const JOBS = "jobs: { backup: {}, inbox: {} }"
const failed = [finding("backup", "failed")]
const backupOnly = [{ subjectKind: "job", subject: "backup" }] as const

describe("an incident", () => {
  test("is told once whatever its text, recovers once, and is new a week later", async () => {
    const { sweep, time, server, project } = await watched("datasets: { orders: { file: orders.csv } }")
    const stale = (hours: number) => [finding("orders", "stale", { sentence: `${hours} h old.` })]
    expect(await sweep(stale(26))).toEqual(["orders: stale"])
    time.now += HOUR
    expect(await sweep(stale(27))).toEqual([])
    expect(await sweep([])).toEqual(["orders: recovered"])
    expect(await sweep([])).toEqual([])
    time.now += WEEK
    expect(await sweep(stale(26))).toEqual(["orders: stale"])
    expect(new Set(server.requests.map(({ headers }) => headers["webhook-id"])).size).toBe(3)
    expect(await closedIncidents(project, 10)).toMatchObject([{ state: "recovered", sentence: "27 h old." }])
  })

  test("is told again for another version, and hides no other condition", async () => {
    const { sweep } = await watched(JOBS)
    const blocked = (variant: string) => finding("inbox", "blocked", { variant })
    expect(await sweep([blocked("v2")])).toEqual(["inbox: blocked"])
    expect(await sweep([blocked("v2")])).toEqual([])
    expect(await sweep([blocked("v2"), finding("inbox", "missed")])).toEqual(["inbox: missed"])
    expect(await sweep([blocked("v3"), finding("inbox", "missed")])).toEqual([
      "inbox: no longer blocked",
      "inbox: blocked",
    ])
  })

  test("is queued once when several processes notice it together", async () => {
    const { box, project, time } = await watched(JOBS)
    await Promise.all(Array.from({ length: 5 }, () => notify(project, failed)))
    await notify(await box.open(() => time.now + 1), failed)
    expect(await listMessages(project, {})).toHaveLength(1)
  })

  test("is not undone by a survey that began before it", async () => {
    const { sweep, time } = await watched(JOBS)
    const asOf = time.now++
    await sweep(failed, { only: backupOnly })
    expect(await sweep([], { asOf })).toEqual([])
    time.now += MINUTE
    await sweep([], { only: backupOnly })
    expect(await sweep(failed, { asOf: time.now - 1 })).toEqual([])
  })

  test("is left alone by a call about other subjects or codes", async () => {
    const { sweep, project } = await watched(JOBS)
    await sweep([...failed, finding("backup", "single-person"), finding("inbox", "missed")])
    await sweep([], { only: [{ ...backupOnly[0], codes: ["failed"] }] })
    expect((await openIncidents(project)).map(({ code }) => code).sort()).toEqual(["missed", "single-person"])
  })

  test("costs no write while it stands, and leaves no state once it has settled", async () => {
    const { sweep, project, time } = await watched(JOBS)
    await sweep(failed)
    const transaction = vi.spyOn(project.store, "transaction")
    await notify(project, [finding("backup", "failed", { withAges: "An hour ago." })])
    expect(transaction).not.toHaveBeenCalled()
    await sweep([])
    time.now += HOUR
    await sweep([])
    expect((await dossiers.all(project.store)).size).toBe(0)
  })
})

describe("while delivery is down", () => {
  test("a notice outlives a restart, and counts as told only once accepted", async () => {
    const watch = await watched(JOBS)
    const notices = async () => (await openIncidents(watch.project))[0]?.notices
    watch.answerWith(503)
    await watch.sweep(failed)
    expect(await notices()).toMatchObject([{ channel: "phone", state: "pending" }])
    await watch.reopen()
    watch.time.now += 2 * MINUTE
    watch.answerWith(200)
    expect(await watch.sweep(failed)).toEqual([])
    expect(await notices()).toMatchObject([{ channel: "phone", state: "delivered" }])
  })

  test("a failure and its recovery become one message with both times", async () => {
    const { sweep, time, answerWith, server } = await watched(JOBS)
    answerWith(503)
    await sweep(failed)
    time.now += 7 * MINUTE
    server.requests.length = 0
    answerWith(200)
    expect(await sweep([])).toEqual(["backup: failed, then recovered"])
    expect(server.requests.map(({ body }) => body)).toEqual([expect.stringMatching(/01:07 UTC.*01:00 UTC/)])
  })

  test("another channel hears of it after five minutes, and the broken one never", async () => {
    const { project, time } = await watched(
      "notify: [a, b]\nchannels: { a: { webhook: HOOK }, b: { webhook: HOOK } }",
    )
    const stuck = [finding("stopgap", "undelivered", { subjectKind: "stopgap", facts: { channel: "a" } })]
    expect(await notify(project, stuck)).toEqual([])
    time.now += 5 * MINUTE
    expect(await notify(project, stuck)).toMatchObject([{ channel: "b" }])
  })
})

describe("holding back", () => {
  test("a failure during a mute is told when the mute ends, and one that came and went is not", async () => {
    const { sweep, project, time } = await watched(JOBS)
    for (const job of ["backup", "inbox"]) await mute(project, job, HOUR)
    time.now += 30 * MINUTE
    expect(await sweep([...failed, finding("inbox", "failed")])).toEqual([])
    time.now += 30 * MINUTE
    expect(await sweep(failed)).toEqual(["backup: failed"])
  })

  test("alert_after_failures waits for that many in a row, but not with a miss", async () => {
    const { sweep } = await watched(`alert_after_failures: 3\n${JOBS}`)
    const failing = (failuresInARow: number) => [finding("backup", "failed", { facts: { failuresInARow } })]
    for (const findings of [failing(1), failing(2), [], failing(1), failing(2)]) {
      expect(await sweep(findings)).toEqual([])
    }
    expect(await sweep(failing(3))).toEqual(["backup: failed"])
    expect(await sweep([...failing(3), finding("inbox", "missed")])).toEqual(["inbox: missed"])
  })

  test("reminders keep their interval, and do not pile up behind a broken channel", async () => {
    const { sweep, time, answerWith } = await watched(`remind_every: 1h\n${JOBS}`)
    await sweep(failed)
    time.now += 59 * MINUTE
    expect(await sweep(failed)).toEqual([])
    time.now += MINUTE
    answerWith(503)
    expect(await sweep(failed)).toEqual(["backup: still failed"])
    time.now += DAY
    expect(await sweep(failed)).toEqual([])
  })

  test.each([
    ["every 5m", 5 * MINUTE],
    ["0 * * * *", HOUR],
  ])(
    "a job that flaps on %s is called unstable once, and recovers when it is steady",
    async (expected, step) => {
      const { sweep, time } = await watched(`jobs: { backup: { expected: "${expected}" } }`)
      const titles = []
      for (let run = 0; run < 30; run++) {
        titles.push(...(await sweep(run < 20 && run % 2 === 0 ? failed : [], { only: backupOnly })))
        time.now += step
      }
      expect(titles).toEqual([
        "backup: failed",
        "backup: recovered",
        "backup: unstable, failed again",
        "backup: recovered",
      ])
    },
  )
})

describe("one cause", () => {
  const PIPELINE = `
jobs:
  import: { produces: runbooks }
  publish: { reads: runbooks, produces: live }
  backup: {}
datasets: { runbooks: { file: a.csv }, live: { file: b.csv } }
readers: { runbook-page: { kind: screen, reads: live } }`
  const effects = [finding("live", "stale"), finding("runbooks", "stale")]
  const cause = finding("import", "missed")

  test("travels in one notice with its effects, which is resolved with the last of them", async () => {
    const { project, sweep } = await watched(PIPELINE)
    const [notice, other] = await notify(project, [...effects, cause, ...failed])
    expect([notice?.details?.title, other?.details?.title]).toEqual([
      "import: missed (and 2 more)",
      "backup: failed",
    ])
    await sweep([...effects, cause, ...failed])
    const thread = { incident: notice?.id }
    expect(await notify(project, [...effects, ...failed])).toMatchObject([
      { details: { ...thread, recovery: false } },
    ])
    expect(await notify(project, failed)).toMatchObject([{ details: { ...thread, recovery: true } }])
  })

  test("covers data that goes bad right after it, until the data outlasts it", async () => {
    const { sweep, time } = await watched(PIPELINE)
    await sweep([cause])
    time.now += MINUTE
    expect(await sweep([cause, ...effects])).toEqual([])
    expect(await sweep(effects)).toEqual(["import: recovered", "runbooks: stale (and 1 more)"])
  })

  test("is named when data goes bad days later", async () => {
    const { project, sweep, time } = await watched(PIPELINE)
    await sweep([cause])
    time.now += 2 * DAY
    const bodies = (await notify(project, [cause, ...effects])).map(({ body }) => body)
    expect(bodies).toEqual([expect.stringContaining("cause is upstream. import (missed)")])
  })

  test("is the job, when it reads what it writes", async () => {
    const { sweep } = await watched(
      "jobs: { backup: { reads: a, produces: a } }\ndatasets: { a: { file: a.csv } }",
    )
    expect(await sweep([finding("a", "stale"), ...failed])).toEqual(["backup: failed (and 1 more)"])
  })

  test("says what, since when, who reads it, the last output and the next step, without secrets", async () => {
    const { project, time, box } = await watched(`timezone: Europe/Berlin\nenv_file: .env\n${PIPELINE}`)
    box.write(".env", "API_TOKEN=hunter2-hunter2")
    const run = {
      id: "r1",
      job: "import",
      place: 1,
      outcome: "failed",
      counts: {},
      trigger: "cron",
      startedAt: 1,
    } as const
    const head = "fetching\n\u001b[31mrefused hunter2-hunter2\u001b[0m\n"
    await saveRuns(project.store, [{ run, output: { head, tail: "", bytes: 40 } }])
    const more = { sentence: "hunter2-hunter2 is wrong.", since: time.now - HOUR, facts: { runId: "r1" } }
    const [notice] = await notify(project, [finding("import", "failed", more)])
    expect(notice?.body).toMatchInlineSnapshot(`
      "import (failed): [redacted] is wrong.
      Since 3 Aug 2026 02:00 Europe/Berlin (1 hour ago).

      Data affected: runbooks and live.
      Jobs affected: publish.
      Read by: runbook-page.

      Last output:
        fetching
        refused [redacted]

      Next: Mend import."
    `)
    expect(JSON.stringify([notice, await openIncidents(project)])).not.toContain("hunter2")
  })
})

describe("when the config changes", () => {
  test("a removed job closes as removed, not recovered", async () => {
    const watch = await watched(JOBS)
    await watch.sweep(failed)
    await watch.reopen("jobs: { inbox: {} }")
    expect(await watch.sweep([])).toEqual(["backup: removed"])
    expect(watch.server.requests[1]?.body).not.toContain("recovered")
    expect(await closedIncidents(watch.project, 10)).toMatchObject([{ subject: "backup", state: "removed" }])
  })

  test("a job that only the store remembers is not taken for removed", async () => {
    const { sweep, project } = await watched(JOBS)
    await commit(project, { ...project.plan.jobs.backup, name: "adhoc" }, { kind: "remembered", flags: "" })
    await sweep([finding("adhoc", "failed")])
    expect(await sweep([])).toEqual(["adhoc: recovered"])
  })

  test("incidents and mutes follow a renamed job and channel", async () => {
    const watch = await watched(JOBS)
    await watch.sweep(failed)
    await mute(watch.project, "inbox", HOUR)
    const renamed = `notify: pager
channels: { pager: { webhook: HOOK, was: phone } }
jobs: { dump: { was: backup }, mail: { was: inbox } }`
    const mail = finding("mail", "failed")
    await watch.reopen(renamed)
    expect(await watch.sweep([finding("dump", "failed"), mail])).toEqual([])
    await watch.reopen(renamed.replace(/(, )?was: \w+/g, ""))
    expect(await watch.sweep([mail])).toEqual(["dump: recovered"])
  })

  test("a new channel is told of what is open", async () => {
    const watch = await watched(JOBS)
    await watch.sweep(failed)
    await watch.reopen(
      `notify: [phone, mail]\nchannels: { phone: { webhook: HOOK }, mail: { webhook: HOOK } }\n${JOBS}`,
    )
    expect(await notify(watch.project, failed)).toMatchObject([{ channel: "mail" }])
  })
})

describe("a storm", () => {
  const names = Array.from({ length: 1000 }, (_, index) => `job-${index}`)
  const config = `jobs: { ${names.map((name) => `${name}: {}`).join(", ")} }`
  const missed = names.map((name) => finding(name, "missed"))

  test("that comes at once is one short notice, and so is its end", async () => {
    const { sweep, server } = await watched(config)
    expect(await sweep(missed)).toEqual(["shop: 1,000 new findings"])
    expect(await sweep([])).toEqual(["job-0: recovered (and 999 more)"])
    for (const { body } of server.requests) expect(body.length).toBeLessThan(20_000)
  })

  test("that ends job by job is resolved with its last job", async () => {
    const { sweep, server } = await watched(config)
    const struck = missed.slice(0, 40)
    await sweep(struck)
    for (const one of struck.slice(0, 10)) await sweep([], { only: [one] })
    await sweep([], { only: struck.slice(10) })
    const types = server.requests.map(({ body }) => JSON.parse(body).type)
    expect(types).toEqual([...Array(11).fill("stopgap.notice"), "stopgap.recovery"])
  })

  test("that trickles in is paced, and the rest is told by whichever run comes next", async () => {
    const { sweep, time, server } = await watched(config)
    for (const one of missed.slice(0, 50)) await sweep([one], { only: [one] })
    expect(server.requests).toHaveLength(20)
    expect(server.requests[19]?.body).toContain("Further ones wait")
    time.now += 10 * MINUTE
    expect(await sweep([], { only: missed.slice(-1) })).toEqual(["shop: 30 new findings"])
  })
})
