import { ageBasisOf, ageLine } from "../../../core/age-line.ts"
import { spellDay } from "../../../core/calendar.ts"
import type { DatasetPlan } from "../../../core/plan/dataset.ts"
import { counted } from "../../../core/words.ts"
import type { Survey } from "../../../watch/survey.ts"
import { AgeSentence } from "./dataset-table.tsx"
import type { JSX } from "./frame.ts"

/** What every page of a dataset opens with: how old it is, and what span it covers. */
export function DatasetAge({ survey, dataset }: { survey: Survey; dataset: DatasetPlan }): JSX.Element {
  const basis = ageBasisOf(dataset, survey.datasets.get(dataset.name))
  const { oldest, newest, warning } = ageLine(basis, survey.now)
  const span =
    oldest && newest && oldest !== newest ? `, from ${spellDay(oldest)} to ${spellDay(newest)}` : ""
  return (
    <>
      <AgeSentence survey={survey} dataset={dataset} />{" "}
      {warning && <strong class="overdue">{warning}</strong>}{" "}
      {basis && basis.rows > 0 && `${counted(basis.rows, "row")}${span}.`}
    </>
  )
}
