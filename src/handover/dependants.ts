// What outside the old system still depends on it.
import { isRetired } from "../core/handover/retired.ts"
import type { Dependant } from "../core/handover/state.ts"
import { own } from "../core/names.ts"
import { neighboursOf } from "../core/plan/dataset.ts"
import { type HandoverPlan, newDatasetsOf } from "../core/plan/handover.ts"
import { byCodePoint } from "../core/words.ts"
import { distinct, type Use } from "../scan/model.ts"
import { shownPlace } from "../scan/paths.ts"
import type { Members } from "./members.ts"
import { covers, entryPath } from "./old-files.ts"
import { type ConfiguredJob, type Surroundings, touches } from "./uses.ts"

function otherJobs({ plan, configured }: Surroundings, { jobs }: Members): ConfiguredJob[] {
  return configured.filter(({ job: { name } }) => !jobs.includes(name) && !isRetired(plan, "job", name))
}

function declared(around: Surroundings, handover: HandoverPlan, members: Members): Dependant[] {
  const { plan } = around
  const among = (
    old: readonly string[],
    who: string,
    mode: Dependant["mode"],
    names: readonly string[],
  ): Dependant[] => names.filter((name) => old.includes(name)).map((what) => ({ who, mode, what }))
  const { jobs, datasets } = members
  const involved = [...datasets, ...newDatasetsOf(handover)]
  return [
    ...Object.values(plan.readers).flatMap(({ name, reads }) =>
      among(datasets, `the reader ${name}`, "reads", reads),
    ),
    ...otherJobs(around, members).flatMap(({ job: { name, reads, produces, after } }) => [
      ...among(datasets, `the job ${name}`, "reads", reads),
      ...among(datasets, `the job ${name}`, "writes", produces),
      ...among(jobs, `the job ${name}`, "comes after", after),
    ]),
    ...Object.values(plan.datasets)
      .filter(({ name }) => !involved.includes(name) && !isRetired(plan, "dataset", name))
      .flatMap((other) =>
        among(datasets, `the dataset ${other.name}`, "is held against", neighboursOf(plan, other)),
      ),
  ]
}

function found(around: Surroundings, members: Members): Dependant[] {
  const { plan, root, uses, scheduled } = around
  const { files, datasets } = members
  const using = (who: string, use: Use, script?: string): Dependant[] => {
    const what =
      use.path && covers(files, use.path)
        ? entryPath(root, use.path)
        : datasets.find((name) => touches(use, own(plan.datasets, name), root))
    return what && !covers(files, use.file) ? [{ who, mode: use.mode, what, script }] : []
  }
  const running = (who: string, scripts: readonly string[]): Dependant[] => {
    const script = scripts.find((script) => covers(files, script))
    return script ? [{ who, mode: "runs", what: entryPath(root, script) }] : []
  }
  const scriptOf = ({ by, file }: Use): string | undefined =>
    by.kind === "job" || by.kind === "config" ? undefined : entryPath(root, file)
  return [
    ...uses.flatMap((use) => using(shownPlace(root, use), use, scriptOf(use))),
    ...scheduled.flatMap((job) => running(shownPlace(root, job), job.scripts)),
    ...otherJobs(around, members).flatMap(({ job, scripts, uses }) => [
      ...running(`the job ${job.name}`, scripts),
      ...uses.flatMap((use) => using(`the job ${job.name}`, use)),
    ]),
  ]
}

export function dependantsOf(around: Surroundings, handover: HandoverPlan, members: Members): Dependant[] {
  const spelled = ({ who, what }: Dependant): string => `${who}\0${what}`
  const all = [...declared(around, handover, members), ...found(around, members)]
  return distinct(all, spelled).sort((a, b) => byCodePoint(spelled(a), spelled(b)))
}
