// The fields that a client can count on. Replies may have more.
import * as z from "zod"
import { FINDING_CODES } from "../../core/finding.ts"
import { MESSAGE_STATES } from "../../core/message.ts"

const time = z.iso.datetime()
const text = z.string()
const counts = z.record(text, z.number())
const outcome = z.enum(["ok", "skipped", "failed", "unproven", "unsynced", "blocked", "running", "lost"])
const period = z.looseObject({ id: text, state: text })
const cursorFields = { value: text.nullable(), version: text.nullable() }

const subjectFields = { subjectKind: z.enum(Object.keys(FINDING_CODES)), subject: text }
const findingFields = {
  ...subjectFields,
  code: z.enum([...new Set(Object.values(FINDING_CODES).flat())]),
  sentence: text,
  next: text,
}
const finding = z.looseObject(findingFields)

export const findings = z.looseObject({ findings: z.array(finding) })

export const status = z.looseObject({
  at: time,
  lastSweepAt: time.nullable(),
  jobs: z.array(
    z.looseObject({
      name: text,
      lastOutcome: outcome.nullable(),
      lastCounts: counts,
      lastStartedAt: time.nullable(),
      lastAnsweredAt: time.nullable(),
      lastOkAt: time.nullable(),
      nextDueAt: time.nullable(),
      period: period.nullable(),
      cursor: z.looseObject(cursorFields).nullable(),
    }),
  ),
  datasets: z.array(z.looseObject({ name: text, rows: z.number().nullish() })),
  findings: z.array(finding),
})

export const run = z.looseObject({
  id: text,
  job: text,
  outcome,
  reason: text.nullable(),
  exitCode: z.int().nullable(),
  startedAt: time,
  finishedAt: time.nullable(),
  counts,
  notes: z.array(text),
  trigger: text,
})
export const runs = z.looseObject({ runs: z.array(run) })
export const runLog = run.extend({ output: z.looseObject({ head: text, tail: text, bytes: z.int() }) })
export const notes = z.looseObject({ notes: z.array(z.looseObject({ at: time, text })) })

export const cursor = z.looseObject({
  ...cursorFields,
  job: text,
  blocked: z.looseObject({ version: text, since: time }).nullable(),
  history: z.array(z.looseObject({ at: time, action: text, by: text })),
})

export const incidents = z.looseObject({
  incidents: z.array(
    z.looseObject({
      ...findingFields,
      id: text,
      state: z.enum(["open", "recovered", "removed"]),
      openedAt: time,
      closedAt: time.nullable(),
    }),
  ),
})

export const mutes = z.looseObject({
  mutes: z.array(z.looseObject({ ...subjectFields, since: time, until: time, by: text.nullable() })),
})

const messageKey = z.looseObject({ id: text, channel: text })
export const messageKeys = z.looseObject({ messages: z.array(messageKey) })
export const messages = z.looseObject({
  messages: z.array(messageKey.extend({ state: z.enum(MESSAGE_STATES), attempts: z.int() })),
})

export const accepted = z.looseObject({ accepted: z.array(text) })
export const queued = z.looseObject({ queued: text })
export const problem = z.looseObject({ error: text, next: text.nullable() })
