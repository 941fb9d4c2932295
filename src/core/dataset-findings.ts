import { ageOf } from "./age.ts"
import { dayOf, spellDay } from "./calendar.ts"
import { type DatasetState, schemaChangesOf, shortfallOf } from "./dataset-state.ts"
import type { Concern } from "./finding.ts"
import { judgeMirror, type ProducerStanding } from "./mirror.ts"
import { type BrokenReference, spellUnread } from "./observation.ts"
import type { DatasetPlan } from "./plan/dataset.ts"
import { type Instant, roughly, spellDuration } from "./time.ts"
import { asSentence, counted, figure, listed } from "./words.ts"

export type { ProducerStanding }

type DatasetConcern = Concern<"dataset">
type Rule = (
  dataset: DatasetPlan,
  state: DatasetState,
  producer: ProducerStanding,
  now: Instant,
) => DatasetConcern | undefined

function askProducer({ names: [name] }: ProducerStanding): string {
  return name ? `See what its producer did: stopgap runs ${name}` : "Check whatever writes it."
}

const unreadable: Rule = ({ name }, { problem, look }) => {
  if (problem) {
    return {
      code: "unreadable",
      // It may start with a name, which must keep its letter case.
      sentence: problem.cause.replace(/(?<![.?!])$/, "."),
      next: problem.next ?? `Try it: stopgap rows ${name}`,
    }
  }
  if (!look?.unread) return undefined
  return {
    code: "unreadable",
    sentence: asSentence(`${counted(look.rows, "row")} read, but ${spellUnread(look.unread)}`),
    next: "Mend them, or leave them out with exclude.",
    facts: { unread: look.unread.count },
  }
}

const age: Rule = (dataset, { rows, age: facts, look }, producer, now) => {
  if (rows === null || !facts) return undefined
  const { state, sentence, timeless, newest, days } = ageOf(dataset, { rows, age: facts }, now)
  switch (state) {
    case "fresh":
      return undefined
    case "empty":
      if (dataset.rows.min === 0 || look?.unread) return undefined
      return {
        code: state,
        sentence,
        next: `${askProducer(producer).replace(/\.?$/, ".")} If no rows is fine, set rows: { min: 0 }.`,
      }
    case "undated":
      return { code: state, sentence, next: "Name the right column in date, or its spelling in date_format." }
    case "future-dated":
      return {
        code: state,
        sentence,
        next: "Mend those rows, or set the dataset's timezone or date_format.",
        facts: { newest },
      }
    case "stale": {
      const limit = `Its max_age is ${spellDuration(dataset.maxAge ?? 0)}.`
      return {
        code: state,
        sentence: `${timeless} ${limit}`,
        withAges: `${sentence} ${limit}`,
        next: askProducer(producer),
        since: (facts.newest ?? 0) + (dataset.maxAge ?? 0),
        facts: { newest, days },
      }
    }
  }
}

const volume: Rule = ({ name, rows: { min, max } }, { baseline: { flagged } }) => {
  if (!flagged) return undefined
  const { code, value, because, since } = flagged
  const isOutOfRange = value < (min ?? value) || value > (max ?? value)
  return {
    code,
    since,
    sentence: `It has ${counted(value, "row")}, ${because}.`,
    next: isOutOfRange
      ? "If that is right, change its rows in the config."
      : `If that is right: stopgap accept ${name}`,
    facts: { rows: value },
  }
}

const stuck: Rule = (dataset, state, producer, now) => {
  const { changesWithin, timezone } = dataset
  const { changedAt, rows, lastRun } = state
  const concern = { code: "stuck", next: askProducer(producer) } as const
  const added = shortfallOf(dataset, state)
  if (added !== undefined) {
    const least = figure(dataset.rows.minAdded ?? 0)
    const sentence = `The last run added ${counted(added, "row")}, below the min_added of ${least}.`
    return { ...concern, sentence, since: lastRun?.startedAt, facts: { added } }
  }
  if (rows === null || changesWithin === undefined || changedAt === undefined) return undefined
  if (now - changedAt <= changesWithin) return undefined
  const unchanged = `Its contents have not changed since ${spellDay(dayOf(changedAt, timezone))}`
  const limit = `They should within ${spellDuration(changesWithin)}.`
  return {
    ...concern,
    sentence: `${unchanged}. ${limit}`,
    withAges: `${unchanged}, ${roughly(now - changedAt)} ago. ${limit}`,
    since: changedAt + changesWithin,
  }
}

const diverged: Rule = ({ name, mirrors }, { mirror }, producer) => {
  if (!mirror || mirror.source !== mirrors) return undefined
  const { state, clause, diverged: counts } = judgeMirror(name, mirror, producer)
  if (state !== "diverged") return undefined
  return {
    code: "diverged",
    sentence: `${clause}.`,
    next: `See the rows: stopgap diff ${mirror.source} ${name}`,
    facts: { source: mirror.source, ...counts },
  }
}

function spellBroken({ column, dataset, target, count, examples }: BrokenReference): string {
  const more = count > examples.length ? [`${figure(count - examples.length)} more`] : []
  return `${dataset}.${target} lacks ${counted(count, "value")} of ${column}: ${listed([...examples, ...more])}.`
}

const brokenReference: Rule = ({ references }, state) => {
  const broken = state.brokenReferences.filter(({ column }) => Object.hasOwn(references, column))
  if (broken.length === 0) return undefined
  return {
    code: "broken-reference",
    sentence: broken.map(spellBroken).join(" "),
    next: `Add them to ${listed([...new Set(broken.map(({ dataset }) => dataset))])}, or mend the rows that use them.`,
    facts: { references: broken },
  }
}

const schemaChanged: Rule = (dataset, state) => {
  const changes = schemaChangesOf(dataset, state)
  if (changes.length === 0) return undefined
  return {
    code: "schema-changed",
    sentence: `Its schema changed: ${changes.join("; ")}.`,
    next: `If its readers are ready for that: stopgap accept ${dataset.name}`,
  }
}

const RULES: readonly Rule[] = [unreadable, age, volume, stuck, diverged, brokenReference, schemaChanged]

/** Every dataset finding but those about its producers. A dataset that nobody has looked at yet has none. */
export function datasetConcerns(
  dataset: DatasetPlan,
  state: DatasetState | undefined,
  producer: ProducerStanding,
  now: Instant,
): DatasetConcern[] {
  return state ? RULES.flatMap((rule) => rule(dataset, state, producer, now) ?? []) : []
}

/** Why the run that began at `startedAt` has not proven this dataset, as lower-case clauses. Age rules play no part. */
export function auditFailures(dataset: DatasetPlan, state: DatasetState, startedAt: Instant): string[] {
  const { name } = dataset
  const { problem, look, mirror, baseline } = state
  const withoutStop = (sentence: string): string => sentence.replace(/\.$/, "")
  if (problem || !look) return [`${name} is unreadable: ${withoutStop(problem?.cause ?? "")}`]

  const added = shortfallOf(dataset, state)
  const verdict = mirror && judgeMirror(name, mirror, { isKeepingUp: true, lastRunStartedAt: startedAt })
  return [
    look.unread && `in ${name}, ${spellUnread(look.unread)}`,
    look.rows === 0 && dataset.rows.min !== 0 && `${name} has no rows`,
    baseline.flagged?.declared && `${name} has ${counted(look.rows, "row")}, ${baseline.flagged.because}`,
    added !== undefined &&
      `${name} gained ${counted(added, "row")}, below the min_added of ${figure(dataset.rows.minAdded ?? 0)}`,
    mirror?.problem
      ? `${name} cannot be compared with ${mirror.source}: ${withoutStop(mirror.problem)}`
      : verdict?.state === "diverged" && verdict.clause,
  ].filter((clause) => typeof clause === "string")
}
