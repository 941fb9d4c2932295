import { dueNow, isSelfStarted, type Machine, nextDueAt } from "../core/job/due.ts"
import type { JobState } from "../core/job/state.ts"
import type { JobPlan } from "../core/plan/job.ts"
import type { Plan } from "../core/plan/plan.ts"
import type { Instant } from "../core/time.ts"
import { type DueRun, slotOf } from "./due-run.ts"

interface Appointment {
  readonly job: JobPlan
  readonly state: JobState
  readonly at: Instant
}

/** Knows when each job is next due, so that finding what to start needs no word with the store. */
export class Agenda {
  private appointments: Appointment[] = []
  /** Infinity when nothing will ever be due. */
  nextAt: Instant = Number.POSITIVE_INFINITY

  constructor(private readonly machine: Machine) {}

  /** Starts afresh from the store's word. A run that was taken, but is not yet claimed there, is due again. */
  review(plan: Plan, states: ReadonlyMap<string, JobState>, now: Instant): void {
    this.keep(
      Object.values(plan.jobs)
        .filter((job) => isSelfStarted(job, this.machine))
        .map((job) => this.appointment(job, states.get(job.name) ?? {}, now)),
    )
  }

  /** The runs that are due, the longest overdue first. */
  take(now: Instant): DueRun[] {
    if (now < this.nextAt) return []
    const runs: DueRun[] = []
    const following = this.appointments.filter(({ at }) => at > now)
    for (const { job, state } of this.appointments
      .filter(({ at }) => at <= now)
      .sort((a, b) => a.at - b.at)) {
      const due = dueNow(job, state, this.machine, now)
      if (due) runs.push({ job: job.name, host: job.host, ...due })
      const lastSlot = Math.max(state.lastSlot ?? 0, slotOf(due?.claim))
      following.push(this.appointment(job, { ...state, lastSlot, dueAfter: undefined }, now))
    }
    this.keep(following)
    return runs
  }

  private appointment(job: JobPlan, state: JobState, now: Instant): Appointment {
    return { job, state, at: nextDueAt(job, state, this.machine, now) ?? Number.POSITIVE_INFINITY }
  }

  private keep(appointments: Appointment[]): void {
    this.appointments = appointments
    this.nextAt = appointments.reduce((first, { at }) => Math.min(first, at), Number.POSITIVE_INFINITY)
  }
}
