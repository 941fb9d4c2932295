// What the systems say today. Unlike an archive, this needs an engine, so `lookup` loads it only when it must.
import type { Answer, Standing } from "../core/handover/answer.ts"
import { closingDay, isSameDay, samePerson } from "../core/handover/facts.ts"
import { nearestIds } from "../core/handover/ids.ts"
import type { HandoverPlan } from "../core/plan/handover.ts"
import { collect, literal } from "../datasets/sql.ts"
import { reading, step } from "../measure/reading.ts"
import type { Setting } from "../project.ts"
import { answersOf } from "./answers.ts"
import { liveSides, newSideAsItIs } from "./sides.ts"

export interface Today {
  /** False when the new system no longer has the record. */
  readonly isKnown: boolean
  /** Set when it disagrees with the frozen answer. */
  readonly live?: Standing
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
    return step(within, undefined, async (context) => {
      const sql = `SELECT state, closedOn, closedBy FROM ${side.table} WHERE new_id = ${literal(frozen.newId ?? "")}`
      const [row] = await (await context.duckdb()).all(sql, context.signal)
      if (!row) return { isKnown: false }
      const [known, closedOn = null, closedBy = null] = row
      const state = known === "open" || known === "closed" ? known : frozen.state
      const dating = await side.dating(context)
      const agrees =
        state === frozen.state &&
        (!closedOn || !frozen.closedOn || isSameDay(frozen.closedOn, dating, closedOn, dating)) &&
        (!closedBy || !frozen.closedBy || samePerson(handover.people)(frozen.closedBy, closedBy))
      const live: Standing = { state, closedOn: closedOn && closingDay(closedOn, dating), closedBy }
      return { isKnown: true, live: agrees ? undefined : live }
    })
  })
}

/** The answers of a handover that is not retired yet, for old or new ids; or, with none, the ids nearest to the first. */
export function askBothSystems(
  setting: Setting,
  handover: HandoverPlan,
  ids: readonly string[],
): Promise<{ answers: Answer[]; nearest: string[] }> {
  return reading(setting, undefined, async (within) => {
    const sides = await liveSides(within, handover)
    return step(within, undefined, async (context) => {
      const wanted = ids.map(literal)
      const answers: Answer[] = []
      for await (const batch of answersOf(
        sides,
        context,
        within.redact,
        `old_id IN (${wanted}) OR new_id IN (${wanted})`,
      ))
        answers.push(...batch)
      const known = `SELECT old_id FROM ${sides.old.table} WHERE old_id IS NOT NULL`
      const others = answers.length
        ? []
        : await collect((await context.duckdb()).stream(known, context.signal))
      const nearest = nearestIds(
        ids[0] ?? "",
        others.map(([id]) => String(id)),
      )
      return { answers, nearest }
    })
  })
}
