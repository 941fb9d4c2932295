import * as z from "zod"
import { linePattern } from "../../core/job/log-rules.ts"
import { DAY, type Duration, HOUR, MINUTE } from "../../core/time.ts"
import { schedules } from "./schedule.ts"
import {
  camelKeys,
  choice,
  command,
  duration,
  inheritedFields,
  name,
  names,
  parsedText,
  positiveDuration,
  text,
  volumeFields,
  was,
  wholeNumber,
} from "./values.ts"

const WEEKDAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
const CUTOFF_FORMS = { hour: '":45"', day: '"07:00"', week: '"Fri 17:00"', month: '"28 17:00"' }

/** ":45", "07:00", "Fri 17:00" or "28 17:00": how far into an hour, day, week or month. */
function parseCutoff(written: string): { offset: Duration; fits: readonly string[] } | undefined {
  const [match, day, hours, minutes] =
    /^(?:([a-z]+|\d+) +)?([01]?\d|2[0-3])?:([0-5]\d)(?::00)?$/i.exec(written) ?? []
  if (!match) return undefined
  const clock = Number(hours ?? 0) * HOUR + Number(minutes) * MINUTE
  if (day === undefined)
    return { offset: clock, fits: clock < HOUR ? Object.keys(CUTOFF_FORMS) : ["day", "week", "month"] }
  const weekday = WEEKDAYS.indexOf(day.slice(0, 3).toLowerCase())
  if (weekday >= 0) return { offset: weekday * DAY + clock, fits: ["week"] }
  // Every month has a 28th.
  return Number(day) >= 1 && Number(day) <= 28
    ? { offset: (Number(day) - 1) * DAY + clock, fits: ["month"] }
    : undefined
}

const logPattern = parsedText((written) => linePattern(written) && written, "a regular expression").refine(
  // JavaScript would take it for a list of characters, and quietly match nothing.
  (written) => !/\[:[a-z]+:\]/.test(written),
  "has a class in grep's spelling; write \\d, \\s, \\w or a range such as [a-z] instead",
)

const count = z
  .strictObject({
    ...volumeFields,
    from_log: logPattern
      .refine(
        (source) => linePattern(`${source}|`).exec("")?.length !== 1,
        "needs a group around the number, such as (\\d+)",
      )
      .optional()
      .describe("A regular expression over the job's output; its first group is the number."),
    take: choice(["last", "sum"]).default("last").describe("Which number counts when there are several."),
  })
  .refine(({ min, max }) => !(min !== undefined && max !== undefined && min > max), "has a min above its max")
  .transform(camelKeys)

const cursor = z
  .strictObject({
    order: choice(["integer", "timestamp", "text", "opaque"]).describe("How two cursors compare."),
    version: text.optional().describe("The version, where it is fixed."),
    version_from: command.optional().describe("A command that prints the version."),
    on_mismatch: choice(["stop", "reset"]).default("stop").describe("What to do when the version changes."),
  })
  .refine((rule) => !(rule.version && rule.version_from), "sets version and version_from; keep one")
  .transform(camelKeys)

const fields = z.strictObject({
  ...inheritedFields,
  was,
  run: command.optional().describe("A string goes to sh -c; a list is argv."),
  copy: z
    .strictObject({ from: name.describe("The source dataset."), to: name.describe("The dataset to write.") })
    .optional()
    .describe("Copy one dataset to another."),
  schedule: schedules.default([]).describe("When Stopgap starts it: cron, 'every 5m' or OnCalendar."),
  expected: schedules.default([]).describe("When something else starts it."),
  after: names.default([]).describe("Start it when this job ends ok."),
  grace: duration.optional().describe("How late a start may be. Default: 10m, at most one interval."),
  timeout: positiveDuration.optional().describe("End the job, and all that it started, after this long."),
  retries: wholeNumber(0).default(0).describe("Further attempts after failed work or a failed sync."),
  retry_delay: duration.optional().describe("The pause before each retry. Default: 1s."),
  retry_every: positiveDuration.optional().describe("Rerun it this often until its period is final."),
  reads: names.default([]).describe("Datasets that it reads."),
  produces: names.default([]).describe("Datasets that it writes. They are audited after each run."),
  counts: z
    .record(
      z.string().regex(/^\S{1,100}$/),
      count.nullable().transform((rule) => rule ?? count.parse({})),
    )
    .default({})
    .describe("Numbers that each run must report, by name."),
  log: text.optional().describe("A path or glob; what the job appends there is read like its output."),
  fail_if: logPattern.optional().describe("A line of output that makes the run unproven."),
  skip_if: logPattern.optional().describe("A line of output that makes the run a skip."),
  once_per: choice(["hour", "day", "week", "month"])
    .optional()
    .describe("Skip further runs once the period is final."),
  final_after: parsedText(parseCutoff, 'a time such as "07:00"')
    .optional()
    .describe("Work begun earlier is provisional."),
  placeholder: z
    .strictObject({
      file: text.describe("The file that the job writes."),
      contains: text.describe("Text that marks it as a placeholder."),
    })
    .optional()
    .describe("How to tell a result with nothing real in it."),
  sync: command.optional().describe("The durable step, run after the audit."),
  synced_if: command.optional().describe("Exits 0 when nothing needs syncing."),
  cursor: cursor.optional().describe("Keep a cursor for it, with the version that it was read under."),
  stamp: text.optional().describe("A JSON file, rewritten whenever the source answered."),
  wake: name.optional().describe("A channel that gets the output when there is something new."),
  by: text.optional().describe("The person who does this step."),
  stand_in: text.optional().describe("A second person who can do it."),
  host: text.optional().describe("The only machine that may run it."),
  ping_id: text.optional().describe("The UUID or push token that it had in Healthchecks or Uptime Kuma."),
})

type Fields = z.output<typeof fields>

const NEEDS: readonly (readonly [keyof Fields, keyof Fields])[] = [
  ["final_after", "once_per"],
  ["placeholder", "once_per"],
  ["retry_every", "once_per"],
  ["stand_in", "by"],
]

function checkCombinations(job: Fields, context: z.RefinementCtx): void {
  const refuse = (key: keyof Fields, message: string): void =>
    context.addIssue({ code: "custom", path: [key], message })
  for (const [key, needed] of NEEDS) if (job[key] && !job[needed]) refuse(key, `needs ${needed} beside it`)
  if (job.run && job.copy) refuse("copy", "cannot stand beside run; keep one")
  if (job.copy && job.copy.from === job.copy.to) refuse("copy", "has the same dataset on both sides")
  if (job.schedule.length && job.expected.length) refuse("expected", "cannot stand beside schedule; keep one")
  if (job.once_per && job.final_after?.fits.includes(job.once_per) === false) {
    refuse("final_after", `must look like ${CUTOFF_FORMS[job.once_per]} with once_per: ${job.once_per}`)
  }
}

export const job = fields.superRefine(checkCombinations).transform(({ final_after, ...entry }) => {
  const including = (datasets: readonly string[], implied?: string): string[] => [
    ...new Set(implied ? [implied, ...datasets] : datasets),
  ]
  return {
    ...camelKeys(entry),
    declaredZone: entry.timezone,
    finalAfter: final_after?.offset,
    reads: including(entry.reads, entry.copy?.from),
    produces: including(entry.produces, entry.copy?.to),
  }
})
