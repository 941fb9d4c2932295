import { spellDay } from "../calendar.ts"
import type { Concern } from "../finding.ts"
import { FACTS, type Fact, type HandoverPlan } from "../plan/handover.ts"
import { asSentence, counted, figure, listed } from "../words.ts"
import {
  type Fault,
  type HandoverState,
  openAbsences,
  openLosses,
  openReopenings,
  openRewrites,
} from "./state.ts"

type Found = Concern<"handover"> | undefined

const IDS_NAMED = 10
const DEPENDANTS_NAMED = 5

export const FACT_WORDS: Readonly<Record<Fact, { readonly key: string; readonly noun: string }>> = {
  state: { key: "state", noun: "state" },
  closedOn: { key: "closed_on", noun: "closing date" },
  closedBy: { key: "closed_by", noun: "closer" },
}

/** "1.1 (TRK-4), 2 (TRK-9) and 20 more". */
function spellIds({ count, ids }: Fault): string {
  const shown = ids.slice(0, IDS_NAMED).map(({ id, detail }) => (detail ? `${id} (${detail})` : id))
  const more = count > shown.length ? [`${figure(count - shown.length)} more`] : []
  return shown.length ? `: ${listed([...shown, ...more])}` : ""
}

function aboutIds(
  code: Concern<"handover">["code"],
  fault: Fault | undefined,
  clause: (count: number) => string,
  next: string,
): Found {
  return fault && { code, sentence: `${clause(fault.count)}${spellIds(fault)}.`, next, facts: { ...fault } }
}

function idConcerns({ name, from, to, map, retirement }: HandoverPlan, state: HandoverState): Found[] {
  const { faults = {}, keyless = 0, ids = 0 } = state.comparison ?? {}
  return [
    aboutIds(
      "id-missing",
      openAbsences(state),
      (count) => `${to.dataset} does not know ${figure(count)} of ${counted(ids, "old id")}`,
      retirement
        ? `Restore each or, to leave them to the archive, run: stopgap accept ${name}`
        : `Move each one, with its old id in ${map?.dataset ?? to.oldId[0] ?? to.id}.`,
    ),
    aboutIds(
      "id-ambiguous",
      faults.ambiguous,
      (count) => `${counted(count, "old id has", "old ids have")} more than one answer`,
      "Leave each id on one record of each system.",
    ),
    keyless === 0
      ? undefined
      : {
          code: "id-ambiguous",
          variant: "keyless",
          sentence: `${from.dataset} has ${counted(keyless, "row")} without an id.`,
          next: "Give each an id, or leave them out with the dataset's where.",
        },
    aboutIds(
      "id-reopened",
      openReopenings(state),
      (count) =>
        `${counted(count, "id that was closed is", "ids that were closed are")} open in ${to.dataset}`,
      retirement
        ? `Close each again or, if it was meant, run: stopgap accept ${name}`
        : "Close each there, with its date and person.",
    ),
  ]
}

function historyConcern({ name, to }: HandoverPlan, state: HandoverState, fact: Fact): Found {
  const { key, noun } = FACT_WORDS[fact]
  const fault = state.comparison?.faults[fact]
  if (!fault) return undefined
  const closed = counted(fault.count, "closed id")
  const concern = { code: "history-lost", variant: key } as const
  if (!state.comparison?.absent.includes(fact)) {
    const renaming = fact === "closedBy" ? " List a person who has another name now under people." : ""
    return {
      ...concern,
      sentence: `${to.dataset} lacks or contradicts the ${noun} of ${closed}${spellIds(fault)}.`,
      next: `Set it there.${renaming} If it cannot be set, remove to.${key} and accept the loss.`,
      facts: { fact: key, ...fault },
    }
  }
  if (!openLosses(state).includes(fact)) return undefined
  const column = to[fact] ? `"${to[fact]}"` : key
  return {
    ...concern,
    sentence: `${to.dataset} has no ${column} column, so the ${noun} of ${closed} is lost.`,
    next: `Export it and name it in to.${key}, or record the loss with: stopgap accept ${name}`,
    facts: { fact: key, count: fault.count },
  }
}

function useConcerns({ name, retirement }: HandoverPlan, state: HandoverState): Found[] {
  const { dependants } = state
  const uses = dependants.map(({ who, mode, what }) => `${who} ${mode} ${what}`)
  const rewritten = openRewrites(state)
  const orList = retirement ? "" : " A script that is part of the old system belongs under files."
  return [
    uses.length === 0
      ? undefined
      : {
          code: "still-in-use",
          sentence: asSentence(`The old system is still in use: ${listed(uses, DEPENDANTS_NAMED)}`),
          next: `Point each at the new system, or remove it.${orList}`,
          facts: { dependants },
        },
    retirement && rewritten.length > 0
      ? {
          code: "still-in-use",
          variant: "written",
          sentence: `Something has written to ${listed(rewritten, DEPENDANTS_NAMED)} since the retirement on ${spellDay(retirement.retiredOn)}.`,
          next: `Stop it, and move what it wrote to the new system. Then run: stopgap accept ${name}`,
          facts: { files: rewritten },
        }
      : undefined,
  ]
}

/** A look from before the retirement says nothing of the time after it. */
export function currentState(
  handover: HandoverPlan,
  state: HandoverState | undefined,
): HandoverState | undefined {
  return handover.retirement && !state?.isRetired ? undefined : state
}

export function handoverConcerns(handover: HandoverPlan, stored: HandoverState | undefined): Found[] {
  const state = currentState(handover, stored)
  if (!state) return []
  const { problem } = state
  return [
    problem && {
      code: "unreadable",
      sentence: `Its ids cannot be checked. ${problem.cause}`,
      next: problem.next ?? "Check its datasets.",
    },
    ...idConcerns(handover, state),
    ...FACTS.map((fact) => historyConcern(handover, state, fact)),
    ...useConcerns(handover, state),
  ]
}
