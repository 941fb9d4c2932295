import type { Refusal } from "../core/copy.ts"
import type { ReportLine } from "../core/job/evidence.ts"
import type { JobPlan } from "../core/plan/job.ts"
import { asSentence, counted, figure, listed } from "../core/words.ts"
import { copyDataset, type Published } from "../measure/copy/copy.ts"
import { functionStep } from "./function-step.ts"
import type { Step, StepContext } from "./step.ts"

type Copy = NonNullable<JobPlan["copy"]>

const COLUMNS_NAMED = 10

function refusalLines({ reasons, acceptable }: Refusal, job: JobPlan): ReportLine[] {
  const next = acceptable ? ` (if that is right: stopgap accept ${job.name})` : ""
  return [{ kind: "fault", text: `nothing was published, because ${reasons.join("; ")}${next}` }]
}

/** Only declared counts are reported: the others would be learned from, and the target's size is watched already. */
function publishedLines(
  { counts, leftOut, unread }: Published,
  job: JobPlan,
  { from, to }: Copy,
): ReportLine[] {
  const known = Object.entries(counts).filter((entry): entry is [string, number] => entry[1] !== undefined)
  const effects = known.filter(([name]) => name !== "rows").map(([name, value]) => `${figure(value)} ${name}`)
  const notes = [
    `Published ${counted(counts.rows, "row")} to ${to}: ${effects.join(", ")}.`,
    leftOut.length > 0 && `Left out, because ${to} has no such column: ${listed(leftOut, COLUMNS_NAMED)}.`,
    unread && asSentence(`in ${from}, ${unread}`),
  ]
  return [
    ...notes.filter((text) => typeof text === "string").map((text) => ({ kind: "note", text }) as const),
    ...known
      .filter(([name]) => Object.hasOwn(job.counts, name))
      .map(([name, value]) => ({ kind: "count", name, value }) as const),
  ]
}

async function work(copy: Copy, context: StepContext): Promise<void> {
  const { project, job, signal, isStoreAway, confirmHold, report } = context
  const result = await copyDataset(project, { ...copy, signal, isStoreAway, confirm: confirmHold })
  const lines = "counts" in result ? publishedLines(result, job, copy) : refusalLines(result, job)
  for (const line of lines) report(line)
}

export function copyStep(copy: Copy): Step {
  return async (context) => {
    let working: Promise<void> | undefined
    const ending = await functionStep((own) => {
      working = work(copy, own)
      return working
    })(context)
    // One that was stopped still has its locks and its staged rows to give up.
    await working?.catch(() => {})
    // The cause becomes part of a sentence, which has its own full stop.
    return ending.kind === "threw" ? { ...ending, cause: ending.cause.replace(/\.$/, "") } : ending
  }
}
