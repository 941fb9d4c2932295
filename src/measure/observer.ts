import type { DatasetState } from "../core/dataset-state.ts"
import { StopgapError } from "../core/errors.ts"
import { shortHash } from "../core/hash.ts"
import { named } from "../core/names.ts"
import type { BrokenReference, Look, Observation, Problem } from "../core/observation.ts"
import { type DatasetPlan, neighboursOf, type Reference, referencesOf } from "../core/plan/dataset.ts"
import type { Duration, Instant } from "../core/time.ts"
import { shortened } from "../core/words.ts"
import { fingerprintOf, withDatasets } from "../datasets/open.ts"
import { BUILD } from "../package.ts"
import type { Project } from "../project.ts"
import { lookAt } from "./look.ts"
import { type Reading, step, timeoutOf } from "./reading.ts"
import { datasetMemories, type Memory } from "./states.ts"

const EXAMPLES_KEPT = 5
const LONGEST_EXAMPLE = 80

export interface Observed {
  readonly observation: Observation
  /** The parts of the dataset's memory to replace. */
  readonly memory?: Memory
}

/** Anything else, such as the reading being called off, is not the dataset's trouble. */
export function problemOf(error: unknown): Problem {
  if (error instanceof StopgapError) return { cause: error.message, next: error.next }
  throw error
}

/** Observes datasets within one reading, looking at each at most once. */
export class Observer {
  private readonly looks = new Map<string, Promise<Look>>()

  constructor(
    private readonly reading: Project & Reading,
    private readonly states: ReadonlyMap<string, DatasetState>,
    /** See `Occasion`. */
    private readonly ifUnknown?: Instant,
  ) {}

  /** Never throws for the dataset's own trouble. */
  async observe(dataset: DatasetPlan): Promise<Observed> {
    const at = this.reading.clock()
    const fingerprint = await this.fingerprint(dataset)
    const before = this.states.get(dataset.name)
    if (fingerprint && before?.fingerprint === fingerprint)
      return { observation: { at, fingerprint, look: before.look } }

    let look: Look | undefined
    try {
      look = await this.look(dataset)
      const { mirror, memory } = await this.mirror(dataset)
      const { brokenReferences, isWhole } = await this.references(dataset)
      const isSettled = isWhole && !mirror?.problem
      return {
        observation: { at, look, mirror, brokenReferences, fingerprint: isSettled ? fingerprint : undefined },
        memory,
      }
    } catch (error) {
      return { observation: { at, look, problem: problemOf(error) } }
    }
  }

  private planOf(name: string): DatasetPlan {
    return named("dataset", this.reading.plan.datasets, name)
  }

  /** Covers all that an observation depends on. It is taken first, so that a change during the look shows next time. */
  private async fingerprint(dataset: DatasetPlan): Promise<string | undefined> {
    const plans = [dataset, ...neighboursOf(this.reading.plan, dataset).map((name) => this.planOf(name))]
    const context = this.reading.session.context(this.reading.signal)
    const prints = await Promise.all(plans.map((plan) => fingerprintOf(plan, context)))
    return prints.includes(undefined) ? undefined : shortHash(JSON.stringify([BUILD, plans, prints]))
  }

  private look(dataset: DatasetPlan): Promise<Look> {
    const look = this.looks.get(dataset.name) ?? lookAt(this.reading, dataset)
    this.looks.set(dataset.name, look)
    return look
  }

  private async timeToCompare(...plans: readonly DatasetPlan[]): Promise<Duration> {
    const looks = plans.map(({ name }) => this.looks.get(name) ?? this.states.get(name)?.look)
    const sizes = (await Promise.all(looks)).map((look) => look?.rows ?? 0)
    return Math.max(...plans.map((plan) => timeoutOf(plan, Math.max(...sizes))))
  }

  /** A neighbour that cannot be read has its own finding. It is not this dataset's. */
  private async troubleOf(neighbour: DatasetPlan): Promise<Problem | undefined> {
    const before = this.states.get(neighbour.name)
    if (before?.fingerprint && before.fingerprint === (await this.fingerprint(neighbour))) return undefined
    return this.look(neighbour).then(() => undefined, problemOf)
  }

  private async mirror(copy: DatasetPlan): Promise<Pick<Observation, "mirror"> & Pick<Observed, "memory">> {
    if (!copy.mirrors) return {}
    const source = this.planOf(copy.mirrors)
    const trouble = await this.troubleOf(source)
    if (trouble) {
      const last = this.states.get(copy.name)?.mirror
      const kept =
        last?.source === source.name ? last : { source: source.name, sourceRows: 0, copyRows: 0, cohorts: [] }
      return { mirror: { ...kept, problem: trouble.cause } }
    }
    const { checkMirror } = await import("./mirror.ts")
    const before = (await datasetMemories.get(this.reading.store, copy.name)) ?? {}
    const occasion = { now: this.reading.clock, ifUnknown: this.ifUnknown }
    const { result, memory } = await step(this.reading, await this.timeToCompare(source, copy), (context) =>
      checkMirror([source, copy], before, context, occasion, this.reading.redact),
    )
    return { mirror: result, memory }
  }

  private async references(
    dataset: DatasetPlan,
  ): Promise<{ brokenReferences: BrokenReference[]; isWhole: boolean }> {
    const brokenReferences: BrokenReference[] = []
    let isWhole = true
    for (const reference of referencesOf(dataset, Object.keys(this.reading.plan.datasets))) {
      if (await this.troubleOf(this.planOf(reference.dataset))) {
        const last = this.states.get(dataset.name)?.brokenReferences ?? []
        brokenReferences.push(...last.filter(({ column }) => column === reference.column))
        isWhole = false
      } else {
        brokenReferences.push(...(await this.brokenBy(dataset, reference)))
      }
    }
    return { brokenReferences, isWhole }
  }

  private async brokenBy(dataset: DatasetPlan, reference: Reference): Promise<BrokenReference[]> {
    const { absentValues } = await import("../datasets/compare/absent.ts")
    const plans = [dataset, this.planOf(reference.dataset)] as const
    const { count, examples } = await step(this.reading, await this.timeToCompare(...plans), (context) =>
      withDatasets(plans, context, ([from, among]) =>
        absentValues([from, reference.column], [among, reference.target], context, EXAMPLES_KEPT),
      ),
    )
    return count
      ? [
          {
            ...reference,
            count,
            examples: examples.map((text) => shortened(this.reading.redact(text), LONGEST_EXAMPLE)),
          },
        ]
      : []
  }
}
