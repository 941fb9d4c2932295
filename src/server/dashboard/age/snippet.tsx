// The age line for a static site, which is built once and read for a long time.
import { raw } from "hono/html"
import { type AgeBasis, ageLine } from "../../../core/age-line.ts"
import { dayOf, spellDay } from "../../../core/calendar.ts"
import type { DatasetPlan } from "../../../core/plan/dataset.ts"
import type { Instant } from "../../../core/time.ts"
import type { AgeReport } from "../../../measure/age.ts"
import { asset } from "../assets.ts"

/** Text cannot go on counting, so it says which day it counted from. */
function asOf({ timezone }: AgeBasis, now: Instant): string {
  return `(As of ${spellDay(dayOf(now, timezone))}.)`
}

function ageMarkdown(basis: AgeBasis, now: Instant): string {
  const { sentence, warning } = ageLine(basis, now)
  return [sentence, warning && `**${warning}**`, asOf(basis, now)].filter(Boolean).join(" ")
}

/** It counts the days in the reader's browser, and needs no server. */
function ageHtml(basis: AgeBasis, now: Instant): string {
  const { state, sentence, warning } = ageLine(basis, now)
  return String(
    <>
      <stopgap-age basis={JSON.stringify(basis)} state={state}>
        {[sentence, warning, asOf(basis, now)].filter(Boolean).join(" ")}
      </stopgap-age>
      <script>{raw(asset("age.js").trim())}</script>
    </>,
  )
}

export function ageSnippet(
  format: "html" | "markdown",
  { rows, from, oldestAt, newestAt }: AgeReport,
  { timezone, maxAge }: DatasetPlan,
  now: Instant,
): string {
  const instantOf = (time: string | null): Instant | undefined =>
    time === null ? undefined : Date.parse(time)
  const basis = { rows, from, oldest: instantOf(oldestAt), newest: instantOf(newestAt), timezone, maxAge }
  return format === "html" ? ageHtml(basis, now) : ageMarkdown(basis, now)
}
