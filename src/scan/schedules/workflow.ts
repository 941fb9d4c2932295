import { dirname, join, parse } from "node:path"
import { isScalar, parseDocument } from "yaml"
import * as z from "zod"
import { isZone } from "../../core/calendar.ts"
import type { Place, Scheduled, Step } from "../model.ts"
import { placesIn, UNKNOWN } from "../paths.ts"

const env = z.record(z.string(), z.coerce.string()).catch({})
const runOptions = z.object({ shell: z.string().optional(), "working-directory": z.string().optional() })
const defaults = z.object({ run: runOptions.optional() }).optional()
const step = runOptions.extend({ env, run: z.coerce.string().optional(), uses: z.string().optional() })

const workflow = z.object({
  on: z.object({ schedule: z.array(z.object({ cron: z.string(), timezone: z.string().optional() })).min(1) }),
  env,
  defaults,
  jobs: z.record(z.string(), z.object({ env, defaults, steps: z.array(step).default([]) })),
})

const COMMITTING_ACTION = /commit|github-push|gh-pages|pages-deploy|githubocto\/flat|keepalive/

function withoutExpressions(text: string): string {
  return text.replace(/\$\{\{.*?\}\}/g, UNKNOWN)
}

/** A GitHub Actions workflow that has a schedule, as one job. Throws when its YAML is malformed. */
export function workflowJob(file: string, text: string): Scheduled | undefined {
  if (!/\bcron["']?\s*:/.test(text)) return undefined
  const document = parseDocument(text, { prettyErrors: false })
  if (document.errors[0]) throw document.errors[0]
  const { data } = workflow.safeParse(document.toJS())
  if (!data) return undefined

  const at = placesIn(text, { file, line: 1 })
  const placeOf = (...path: readonly (string | number)[]): Place => {
    const node = document.getIn(path, true)
    if (!isScalar(node)) return at(0)
    const { line } = at(node.range?.[0] ?? 0)
    return { file, line: node.type?.startsWith("BLOCK") ? line + 1 : line }
  }
  const checkout = join(dirname(file), "../..")
  const steps = Object.entries(data.jobs).flatMap(([id, job]) =>
    job.steps.flatMap((step, index): Step[] => {
      const { shell, "working-directory": folder = "." } = {
        ...data.defaults?.run,
        ...job.defaults?.run,
        ...step,
      }
      const place = placeOf("jobs", id, "steps", index, step.run ? "run" : "uses")
      if (COMMITTING_ACTION.test(step.uses ?? ""))
        return [{ ...place, command: "git push", cwd: checkout, variables: {} }]
      if (!step.run || (shell && !/^(ba)?sh\b/.test(shell))) return []
      const settings = Object.entries({ ...data.env, ...job.env, ...step.env })
      const variables = {
        ...Object.fromEntries(settings.map(([name, value]) => [name, withoutExpressions(value)])),
        GITHUB_WORKSPACE: checkout,
        // GitHub adds pipefail only when the shell is named.
        SHELLOPTS: shell === "bash" || shell?.includes("pipefail") ? "pipefail" : "",
      }
      return [
        {
          ...place,
          command: withoutExpressions(step.run),
          cwd: join(checkout, withoutExpressions(folder)),
          variables,
        },
      ]
    }),
  )
  const zone = data.on.schedule[0]?.timezone
  return {
    ...placeOf("on", "schedule", 0, "cron"),
    scheduler: "github",
    label: parse(file).name,
    schedules: data.on.schedule.map(({ cron }) => cron),
    timezone: zone && isZone(zone) ? zone : "UTC",
    steps,
    flaws: [],
  }
}
