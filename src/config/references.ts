import { own, suggestion } from "../core/names.ts"
import { referencesOf } from "../core/plan/dataset.ts"
import { datasetsOf } from "../core/plan/handover.ts"
import type { Plan } from "../core/plan/plan.ts"
import type { ConfigProblem, KeyPath } from "./problem.ts"
import { withArchives } from "./retirements.ts"

type Section = "jobs" | "datasets" | "channels"

function unknownNames(plan: Plan): ConfigProblem[] {
  const problems: ConfigProblem[] = []
  const expect = (section: Section, path: KeyPath, used: string | readonly string[] | undefined): void => {
    for (const name of [used ?? []].flat().filter((name) => !Object.hasOwn(plan[section], name))) {
      const hint = suggestion(name, Object.keys(plan[section]))
      problems.push({
        path,
        message: `${path.join(".")} names no ${section.slice(0, -1)}: "${name}". ${hint}`,
      })
    }
  }
  const ownChannels = (notify: readonly string[]): readonly string[] => (notify === plan.notify ? [] : notify)

  expect("channels", ["notify"], plan.notify)
  expect("channels", ["digest", "notify"], plan.digest?.notify)
  for (const job of Object.values(plan.jobs)) {
    const at = (key: string): KeyPath => ["jobs", job.name, key]
    const copied = job.copy ? [job.copy.from, job.copy.to] : []
    expect("datasets", at("copy"), copied)
    for (const key of ["reads", "produces"] as const) {
      expect(
        "datasets",
        at(key),
        job[key].filter((name) => !copied.includes(name)),
      )
    }
    expect("jobs", at("after"), job.after)
    expect("channels", at("wake"), job.wake)
    expect("channels", at("notify"), ownChannels(job.notify))
  }
  const datasetNames = Object.keys(plan.datasets)
  for (const dataset of Object.values(plan.datasets)) {
    const at = (...keys: string[]): KeyPath => ["datasets", dataset.name, ...keys]
    expect("datasets", at("mirrors"), dataset.mirrors)
    expect("channels", at("notify"), ownChannels(dataset.notify))
    for (const reference of referencesOf(dataset, datasetNames)) {
      expect("datasets", at("references", reference.column), reference.dataset)
    }
  }
  for (const reader of Object.values(plan.readers))
    expect("datasets", ["readers", reader.name, "reads"], reader.reads)
  // The registry may leave the config once it is retired.
  for (const handover of Object.values(withArchives(plan).handovers)) {
    for (const side of ["from", "to", "map"] as const) {
      const name = handover[side]?.dataset ?? ""
      if (datasetsOf(handover).includes(name))
        expect("datasets", ["handovers", handover.name, side, "dataset"], name)
    }
  }
  return problems
}

function clashingRenames(plan: Plan): ConfigProblem[] {
  return (["jobs", "datasets", "channels"] as const).flatMap((section) => {
    const taken = new Set(Object.keys(plan[section]))
    return Object.values<{ name: string; was: readonly string[] }>(plan[section]).flatMap(({ name, was }) =>
      was.flatMap((old) => {
        if (taken.size < taken.add(old).size) return []
        const path = [section, name, "was"]
        return [
          {
            path,
            message: `${path.join(".")} names "${old}", which is still in use. Remove one of the two.`,
          },
        ]
      }),
    )
  })
}

function sharedPingIds(plan: Plan): ConfigProblem[] {
  const owners = new Map<string, string>()
  return Object.values(plan.jobs).flatMap(({ name, pingId }) => {
    if (pingId === undefined) return []
    const other = owners.get(pingId)
    owners.set(pingId, name)
    const message = `jobs.${name}.ping_id is also that of ${other}. Give each job its own.`
    return other === undefined ? [] : [{ path: ["jobs", name, "ping_id"], message }]
  })
}

function afterLoops(plan: Plan): ConfigProblem[] {
  const cleared = new Set<string>()
  const loopFrom = (name: string, trail: readonly string[]): string[] | undefined => {
    if (trail.includes(name)) return [...trail.slice(trail.indexOf(name)), name]
    if (cleared.has(name)) return undefined
    for (const earlier of own(plan.jobs, name)?.after ?? []) {
      const loop = loopFrom(earlier, [...trail, name])
      if (loop) return loop
    }
    cleared.add(name)
    return undefined
  }
  for (const name of Object.keys(plan.jobs)) {
    const loop = loopFrom(name, [])
    if (loop)
      return [
        {
          path: ["jobs", loop[0] ?? name, "after"],
          message: `These jobs wait for each other: ${loop.join(" after ")}. Remove one link.`,
        },
      ]
  }
  return []
}

/** What the schema cannot see: names that must exist elsewhere in the config. */
export function referenceProblems(plan: Plan): ConfigProblem[] {
  return [...unknownNames(plan), ...clashingRenames(plan), ...sharedPingIds(plan), ...afterLoops(plan)]
}
