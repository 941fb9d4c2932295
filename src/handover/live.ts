// What the systems say today. Unlike an archive, this needs an engine, so `lookup` loads it only when it must.
import type { Answer, Standing } from "../core/handover/answer.ts"
import { closingDay, isSameDay, samePerson } from "../core/handover/facts.ts"
import { nearestIds } from "../core/handover/ids.ts"
import type { HandoverPlan } from "../core/plan/handover.ts"
import type { Context } from "../datasets/port.ts"
import { collect, literal } from "../datasets/sql.ts"
import { reading, step } from "../measure/reading.ts"
import type { Setting } from "../project.ts"
import { answersOf } from "./answers.ts"
import { liveSides, newSideAsItIs, type Side } from "./sides.ts"

export interface Today {
  /** False when the new system no longer has the record. */
  readonly isKnown: boolean
  /** Set when it disagrees with the frozen answer. */
  readonly live?: Standing
}

/** What `side` says of an answer's record. */
async function todayIn(
  side: Side,
  { people }: HandoverPlan,
  answer: Answer,
  context: Context,
): Promise<Today> {
  const sql = `SELECT state, closedOn, closedBy FROM ${side.table} WHERE new_id = ${literal(answer.newId ?? "")}`
  const [row] = await (await context.duckdb()).all(sql, context.signal)
  if (!row) return { isKnown: false }
  const [known, closedOn = null, closedBy = null] = row
  const state = known === "open" || known === "closed" ? known : answer.state
  const dating = await side.dating(context)
  const agrees =
    state === answer.state &&
    (!closedOn || !answer.closedOn || isSameDay(answer.closedOn, dating, closedOn, dating)) &&
    (!closedBy || !answer.closedBy || samePerson(people)(answer.closedBy, closedBy))
  const live: Standing = { state, closedOn: closedOn && closingDay(closedOn, dating), closedBy }
  return { isKnown: true, live: agrees ? undefined : live }
}

/** Asks the new system about an answer that was frozen. */
export function askAgain(
  setting: Setting,
  handover: HandoverPlan,
  frozen: Answer,
  signal: AbortSignal,
): Promise<Today> {
  return reading(setting, signal, async (within) => {
    const side = await newSideAsItIs(within, handover)
    return step(within, undefined, (context) => todayIn(side, handover, frozen, context))
  })
}

export interface Unfrozen {
  readonly answers: readonly (Answer & Pick<Today, "live">)[]
  /** The old ids that are nearest to the first one asked for, when there is no answer. */
  readonly nearest: readonly string[]
}

/** Answers for old or new ids of a handover that is not retired yet. */
export function askBothSystems(
  setting: Setting,
  handover: HandoverPlan,
  ids: readonly string[],
): Promise<Unfrozen> {
  const isWanted = `old_id IN (${ids.map(literal)}) OR new_id IN (${ids.map(literal)})`
  return reading(setting, undefined, async (within) => {
    const sides = await liveSides(within, handover)
    return step(within, undefined, async (context) => {
      const answers: Unfrozen["answers"][number][] = []
      for await (const batch of answersOf(sides, context, within.redact, isWanted))
        for (const answer of batch)
          answers.push({ ...answer, live: (await todayIn(sides.new, handover, answer, context)).live })
      if (answers.length > 0) return { answers, nearest: [] }
      const all = `SELECT old_id FROM ${sides.old.table} WHERE old_id IS NOT NULL`
      const known = await collect((await context.duckdb()).stream(all, context.signal))
      return { answers, nearest: nearestIds(ids[0] ?? "", known.map(String)) }
    })
  })
}
