// Periods and cursors under any order of runs, failures, crashes, cutoffs, midnights and clock changes. The model
// knows the design's table and the wall clock, and nothing of how `apply` keeps its state.
import fc from "fast-check"
import { expect, test } from "vitest"
import { planFromObject } from "../../config/parse.ts"
import { SUCCESS } from "../ending.ts"
import { DAY, HOUR, MINUTE } from "../time.ts"
import { apply } from "./apply.ts"
import { NO_EVIDENCE } from "./evidence.ts"
import { currentPeriod } from "./period.ts"
import { judgeWork } from "./verdict.ts"

const STEP = 10 * MINUTE
const HOLDER = { wrapper: { host: "here", pidSpace: "", pid: 1, start: "" }, leaseUntil: 0 }
const HEALTHY = { work: "real", sync: "ok", crash: "never", handles: 1000, steps: 0, force: false }

/** Each is the day before its zone's clocks change. Santiago's change at midnight, Lord Howe's by half an hour. */
const BEGINNINGS = [
  ["Europe/Berlin", "2026-03-28T12:00Z"],
  ["Europe/Berlin", "2026-10-24T12:00Z"],
  ["America/Santiago", "2026-04-04T12:00Z"],
  ["America/Santiago", "2026-09-05T12:00Z"],
  ["Australia/Lord_Howe", "2026-04-04T00:00Z"],
]

const setups = fc.record({
  beginning: fc.constantFrom(...BEGINNINGS),
  cutoff: fc.constantFrom(undefined, "00:30", "02:30", "07:00", "23:30"),
  onMismatch: fc.constantFrom("stop", "reset"),
  versionIs: fc.constantFrom("declared", "reported"),
})

const runs = fc.record({
  work: fc.constantFrom("real", "real", "real", "placeholder", "failed", "unproven"),
  sync: fc.constantFrom("ok", "ok", "failed"),
  crash: fc.constantFrom("never", "never", "never", "in the work", "before the sync", "after the sync"),
  handles: fc.nat(4),
  steps: fc.constantFrom(0, 1, 9),
  force: fc.constantFrom(false, false, false, false, true),
})

const happenings = fc.oneof(
  { weight: 6, arbitrary: runs.map((run) => ({ run })) },
  { weight: 4, arbitrary: fc.oneof(fc.nat(12), fc.nat(150)).map((wait) => ({ wait })) },
  { weight: 2, arbitrary: fc.nat(5).map((posts) => ({ posts })) },
  { weight: 1, arbitrary: fc.constantFrom("v1", "v2", "v3").map((version) => ({ version })) },
  { weight: 1, arbitrary: fc.constantFrom("keep", "reset").map((resolve) => ({ resolve })) },
)

/** The design's table of states. */
function periodModel(timeZone, cutoff = "00:00") {
  const format = new Intl.DateTimeFormat("sv", { timeZone, dateStyle: "short", timeStyle: "short" })
  const dayOf = (at) => format.format(at).slice(0, 10)
  // A clock that has been put back has still been past the cutoff.
  const isLate = (at) =>
    [0, 1, 2, 3, 4, 5, 6].some((back) => format.format(at - back * STEP) >= `${dayOf(at)} ${cutoff}`)
  const model = {
    dayOf,
    isLate,
    pending: undefined,
    synced: new Map(),
    state(now) {
      if (model.pending?.day === dayOf(now)) return "unsynced"
      const work = model.synced.get(dayOf(now))
      if (!work) return "absent"
      if (work.isPlaceholder) return "placeholder"
      return work.isLate ? "final" : isLate(now) ? "stale" : "provisional"
    },
    next(now) {
      const { pending } = model
      if (!pending) return ["final", "provisional"].includes(model.state(now)) ? "skip" : "work"
      if (pending.isRefused) return "work"
      const isOutdated = pending.isPlaceholder || (!pending.isLate && isLate(now))
      return pending.day === dayOf(now) && isOutdated ? "work" : "sync"
    },
  }
  return model
}

/** A job, its source and its remote. `run` gives `apply` the events that the pipeline would. */
class World {
  state = {}
  outcomes = new Map()
  messageIds = []
  source = { version: "v1", newest: 0 }
  /** The work and the posts that have really been made durable. */
  remote = { works: [], posts: new Set() }

  constructor({ beginning: [timezone, time], cutoff, onMismatch, versionIs }) {
    const cursor = { order: "integer", on_mismatch: onMismatch }
    const jobs = { job: { timezone, once_per: "day", final_after: cutoff, cursor, wake: "agent" } }
    const channels = { agent: { command: "cat" } }
    this.job = planFromObject({ jobs, channels }, { dir: "/", hostZone: "UTC" }).jobs.job
    this.model = periodModel(timezone, cutoff)
    this.now = Date.parse(time)
    this.isDeclared = versionIs === "declared"
  }

  record(event) {
    const applied = apply(this.job, this.state, event, this.now, this.outcomes.get(event.run?.id))
    this.state = JSON.parse(JSON.stringify(applied.state))
    if (applied.run) this.outcomes.set(applied.run.id, applied.run.outcome)
    this.messageIds.push(...(applied.messages ?? []).map(({ id }) => id))
    if (applied.cursorDecision) this.model.pending = undefined
    // As a spool that is imported twice would.
    if (event.run && !applied.refused) expect(this.record(event).refused).toBe("repeat")
    return applied
  }

  work(plan, { id, startedAt }) {
    const from = Number(this.state.cursor?.value ?? 0)
    const to = Math.min(from + plan.handles, this.source.newest)
    const [day, isLate] = [this.model.dayOf(startedAt), this.model.isLate(startedAt)]
    const facts = { day, isLate, isPlaceholder: plan.work === "placeholder", from, to }
    const evidence = {
      ...NO_EVIDENCE,
      cursor: String(to),
      version: this.isDeclared ? undefined : this.source.version,
      placeholder: facts.isPlaceholder,
      faults: plan.work === "unproven" ? ["it is wrong"] : [],
    }
    const ending = plan.work === "failed" ? { kind: "exited", code: 1 } : SUCCESS
    const declaredVersion = this.isDeclared ? this.source.version : undefined
    return { facts, work: { startedAt, ending, evidence, declaredVersion, stdout: id } }
  }

  sync({ from, to, ...work }) {
    this.remote.works.push(work)
    for (let post = from + 1; post <= to; post++) this.remote.posts.add(post)
  }

  run(plan) {
    const { model } = this
    const run = { id: `run-${this.outcomes.size}`, startedAt: this.now, trigger: "cron" }
    const version = this.isDeclared ? this.source.version : undefined
    const gate = { force: plan.force, canSync: true }
    const { passage, run: row } = this.record({ kind: "started", run, holder: HOLDER, gate, version })
    if (row.outcome === "blocked") return
    expect(passage.action).toBe(plan.force ? "work" : model.next(this.now))
    if (passage.action === "skip") return

    const { pending } = passage
    const { facts, work } = pending ? { facts: model.pending, work: pending.work } : this.work(plan, run)
    const crash = () =>
      this.record({ kind: "lost", runId: run.id, leaseUntil: 0, reason: "its wrapper died" })
    const finish = (setback) =>
      this.record({ kind: "finished", run, finishedAt: this.now, work, setback, resumed: pending?.runId })
    this.now += plan.steps * STEP
    if (plan.crash === "in the work") return crash()
    const { outcome } = judgeWork(this.job, this.state, work)
    if (outcome === "unproven" && model.pending) model.pending = { ...model.pending, isRefused: true }
    if (outcome !== "ok") return finish()

    this.record({ kind: "worked", runId: run.id, work })
    model.pending = facts
    if (plan.crash === "before the sync") return crash()
    if (plan.sync === "failed") return finish({ outcome: "unsynced", reason: "the sync exited 1" })
    this.sync(facts)
    if (plan.crash === "after the sync") return crash()
    expect(finish().run.outcome).toBe("ok")
    model.synced.set(facts.day, facts)
    model.pending = undefined
    if (passage.isEarlier) this.run(plan)
  }

  resolve(action) {
    if (this.state.cursor?.blocked)
      this.record({ kind: "cursor-decided", choice: { action }, by: "operator" })
  }

  take({ run, wait = 0, posts = 0, version = this.source.version, resolve }) {
    this.now += wait * STEP
    this.source = { version, newest: this.source.newest + posts }
    if (resolve) this.resolve(resolve)
    if (run) this.run(run)
  }

  get period() {
    return currentPeriod(this.job, this.state, this.now)
  }
}

function always(check: (world: World, before: World["state"]) => void, atTheEnd = (_: World) => {}) {
  const property = fc.property(setups, fc.array(happenings, { maxLength: 50, size: "max" }), (setup, all) => {
    const world = new World(setup)
    for (const happening of all) {
      const before = world.state
      world.take(happening)
      check(world, before)
    }
    atTheEnd(world)
  })
  fc.assert(property, { numRuns: 150 })
}

test("the period is the one that the wall clock shows, in the state that the table gives", () =>
  always(({ period, model, now }) =>
    expect([period.id, period.state]).toEqual([model.dayOf(now), model.state(now)]),
  ))

test("a period is never final without a proven sync of real work begun after its cutoff", () =>
  always(({ period, remote }) => {
    if (period.state === "final")
      expect(remote.works).toContainEqual({ day: period.id, isLate: true, isPlaceholder: false })
  }))

test("a cursor is never past unhandled work, and never goes back within a version", () =>
  always(({ state: { cursor }, remote }, before) => {
    const position = Number(cursor?.value ?? 0)
    const passed = Array.from({ length: position }, (_, index) => index + 1)
    expect(passed.filter((post) => !remote.posts.has(post))).toEqual([])
    if (cursor?.version === before.cursor?.version)
      expect(position).toBeGreaterThanOrEqual(Number(before.cursor?.value ?? 0))
  }))

test("there are never two messages under one id, and only an ok run has one", () =>
  always(({ messageIds, outcomes }) => {
    expect(new Set(messageIds).size).toBe(messageIds.length)
    expect(messageIds.filter((id) => outcomes.get(id) !== "ok")).toEqual([])
  }))

test("a job is never wedged: healthy runs and one decision make the next day final", () =>
  always(
    ({ state }) => expect(state.open).toBeUndefined(),
    (world) => {
      world.now += DAY + HOUR
      while (!world.model.isLate(world.now)) world.now += STEP
      world.run(HEALTHY)
      world.resolve("keep")
      world.run(HEALTHY)
      expect(world.period.state).toBe("final")
      expect(world.state.cursor).toEqual({
        value: String(world.source.newest),
        version: world.source.version,
      })
    },
  ))
