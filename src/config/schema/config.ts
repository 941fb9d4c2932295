import * as z from "zod"
import { isName, NAME_RULE } from "../../core/names.ts"
import { channel } from "./channel.ts"
import { dataset } from "./dataset.ts"
import { handover } from "./handover.ts"
import { job } from "./job.ts"
import { schedules } from "./schedule.ts"
import { camelKeys, choice, inheritedFields, names, positiveDuration, text, wholeNumber } from "./values.ts"

/** A heading with nothing under it is an empty section. */
function section<Entry extends z.ZodType>(entry: Entry) {
  const key = z.string().refine((name) => isName(name), `is not a name of ${NAME_RULE}`)
  return z
    .record(key, entry)
    .nullish()
    .transform((entries) => entries ?? ({} as Record<string, z.output<Entry>>))
}

const reader = z.strictObject({
  kind: choice(["screen", "script", "person"]).default("script").describe("What sort of reader it is."),
  reads: names.describe("The datasets that it depends on."),
})

export const config = z
  .strictObject({
    ...inheritedFields,
    project: text.optional().describe("Default: the name of the config's folder."),
    store: text.optional().describe("A path, or a postgres:// URL."),
    env_file: text.optional().describe("Variables for jobs and for ${NAME}."),
    retention: positiveDuration.prefault("90d").describe("How long runs and their output are kept."),
    heartbeat: text.optional().describe("A URL that is pinged after each good sweep."),
    ping_key: text.optional().describe("The project's ping key from Healthchecks, for slug URLs."),
    digest: z
      .strictObject({
        schedule: schedules.describe("When to send it."),
        notify: names.optional().describe("Default: the top-level notify."),
      })
      .optional()
      .describe("A regular summary of every job."),
    concurrency: wholeNumber(1).optional().describe("How many jobs the scheduler runs at once."),
    jobs: section(job.nullable().transform((entry) => entry ?? job.parse({}))),
    datasets: section(dataset),
    readers: section(reader),
    channels: section(channel),
    handovers: section(handover),
  })
  .transform(camelKeys)

export type ConfigInput = z.input<typeof config>
export type Config = z.output<typeof config>
