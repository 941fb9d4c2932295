import type { Row } from "../core/column.ts"
import type { Answer } from "../core/handover/answer.ts"
import { closingDay } from "../core/handover/facts.ts"
import { SORTED_DIGITS } from "../core/handover/ids.ts"
import type { Redact } from "../core/redaction.ts"
import type { Context } from "../datasets/port.ts"
import type { Sides } from "./sides.ts"

/** The order of `naturally`, in SQL. */
const NATURAL_ORDER = `regexp_replace(regexp_replace(old_id, '(\\d+)', '${"0".repeat(SORTED_DIGITS)}\\1', 'g'),
  '0*(\\d{${SORTED_DIGITS}})', '\\1', 'g'), old_id`

/**
 * The id map, in natural order. An id's facts are the old system's where that closed it, and else the new one's.
 * `test` is SQL over `old_id` and `new_id`.
 */
export async function* answersOf(
  sides: Sides,
  context: Context,
  redact: Redact,
  test = "true",
): AsyncIterable<readonly Answer[]> {
  const [oldDating, newDating] = [await sides.old.dating(context), await sides.new.dating(context)]
  const sql = `SELECT json_array(old_id, new_id, title, a.state = 'closed' OR b.state = 'closed',
      a.closedOn, b.closedOn, coalesce(a.closedBy, b.closedBy))::VARCHAR
    FROM ${sides.old.table} a LEFT JOIN ${sides.new.table} b USING (old_id)
    WHERE old_id IS NOT NULL AND (${test}) ORDER BY ${NATURAL_ORDER}, new_id`
  const answerOf = ([json]: Row): Answer => {
    const [oldId, newId, written, isClosed, oldDay, newDay, closedBy] = JSON.parse(String(json))
    const title = written && redact(written)
    if (!isClosed) return { oldId, newId, state: "open", closedOn: null, closedBy: null, title }
    const closedOn = oldDay ? closingDay(oldDay, oldDating) : newDay && closingDay(newDay, newDating)
    return { oldId, newId, state: "closed", closedOn, closedBy, title }
  }
  for await (const batch of (await context.duckdb()).stream(sql, context.signal)) yield batch.map(answerOf)
}
