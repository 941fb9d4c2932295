import { parse, parseBinary } from "plist"
import * as z from "zod"
import { SECOND, spellDuration } from "../../core/time.ts"
import type { Scheduled } from "../model.ts"
import { placesIn } from "../paths.ts"

const field = z.int().optional()
const calendar = z.object({ Minute: field, Hour: field, Day: field, Month: field, Weekday: field })

// The keys of launchd.plist(5) that say when and what.
const agent = z.object({
  Label: z.string().optional(),
  Disabled: z.boolean().optional(),
  UserName: z.string().optional(),
  Program: z.string().optional(),
  ProgramArguments: z.array(z.string()).default([]),
  WorkingDirectory: z.string().default(""),
  EnvironmentVariables: z.record(z.string(), z.string()).default({}),
  StartInterval: z.int().positive().optional(),
  StartCalendarInterval: z.union([z.array(calendar), calendar]).default([]),
})

function cronLine({ Minute, Hour, Day, Month, Weekday }: z.output<typeof calendar>): string {
  return [Minute, Hour, Day, Month, Weekday].map((value) => value ?? "*").join(" ")
}

/** The job of a property list that has a schedule. Throws when the list is malformed. */
export function launchdJob(file: string, bytes: Buffer): Scheduled | undefined {
  if (!bytes.includes("StartInterval") && !bytes.includes("StartCalendarInterval")) return undefined
  const text = bytes.toString()
  const { data: plist, error } = agent.safeParse(text.startsWith("bplist") ? parseBinary(bytes) : parse(text))
  if (!plist) throw new Error(`${error.issues[0]?.path.join(".")} has the wrong type`)
  const schedules = [
    ...[plist.StartCalendarInterval].flat().map(cronLine),
    ...(plist.StartInterval ? [`every ${spellDuration(plist.StartInterval * SECOND)}`] : []),
  ]
  if (plist.Disabled || !schedules.length) return undefined
  const at = placesIn(text, { file, line: 1 })
  const command = plist.Program ? [plist.Program, ...plist.ProgramArguments.slice(1)] : plist.ProgramArguments
  return {
    ...at(text.search(/<key>Start(Calendar)?Interval/)),
    scheduler: "launchd",
    label: plist.Label?.split(".").at(-1),
    schedules,
    user: plist.UserName,
    steps: [
      {
        ...at(text.indexOf("<key>Program")),
        command,
        cwd: plist.WorkingDirectory,
        variables: plist.EnvironmentVariables,
      },
    ],
    flaws: [],
  }
}
