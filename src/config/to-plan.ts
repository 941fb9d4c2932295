import { basename } from "node:path"
import type { Zone } from "../core/calendar.ts"
import type { Plan } from "../core/plan/plan.ts"
import { type ConfigProblem, problemsOf } from "./problem.ts"
import { referenceProblems } from "./references.ts"
import { type Config, config } from "./schema/config.ts"
import { secretsIn } from "./secrets-in.ts"

export interface Origin {
  readonly dir: string
  readonly file?: string
  readonly hostZone: Zone
}

function withNames<Entry, Defaults>(
  entries: Readonly<Record<string, Entry>>,
  defaults: Defaults,
): Record<string, Defaults & Entry & { name: string }> {
  const defined = (entry: Entry): Entry =>
    Object.fromEntries(Object.entries(entry as object).filter(([, value]) => value !== undefined)) as Entry
  return Object.fromEntries(
    Object.entries(entries).map(([name, entry]) => [name, { name, ...defaults, ...defined(entry) }]),
  )
}

/** A copy writes no footer, so in its target a last row such as `Total,4` is a record. */
function datasetsOf({ datasets, jobs }: Config): Config["datasets"] {
  const targets = new Set(Object.values(jobs).map(({ copy }) => copy?.to))
  return Object.fromEntries(
    Object.entries(datasets).map(([name, entry]) => [
      name,
      targets.has(name) ? { ...entry, footer: "keep" } : entry,
    ]),
  )
}

function fillIn(parsed: Config, { dir, file, hostZone }: Origin): Plan {
  const inherited = {
    timezone: parsed.timezone ?? hostZone,
    notify: parsed.notify ?? [],
    remindEvery: parsed.remindEvery,
    alertAfterFailures: parsed.alertAfterFailures,
  }
  return {
    ...parsed,
    ...inherited,
    project: parsed.project ?? (basename(dir) || "root"),
    dir,
    file,
    jobs: withNames(parsed.jobs, { ...inherited, declaredZone: parsed.timezone }),
    datasets: withNames(datasetsOf(parsed), inherited),
    readers: withNames(parsed.readers, {}),
    channels: withNames(parsed.channels, {}),
    handovers: withNames(parsed.handovers, {}),
    secrets: secretsIn(parsed),
  }
}

/** Checks a config, from YAML or from code, and fills in its defaults. */
export function toPlan(input: unknown, origin: Origin): { plan: Plan } | { problems: ConfigProblem[] } {
  const parsed = config.safeParse(input, { reportInput: true })
  if (!parsed.success) return { problems: problemsOf(config, parsed.error.issues) }
  const plan = fillIn(parsed.data, origin)
  const problems = referenceProblems(plan)
  return problems.length ? { problems } : { plan }
}
