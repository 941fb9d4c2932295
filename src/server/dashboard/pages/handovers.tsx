import { spellDay } from "../../../core/calendar.ts"
import { currentState, FACT_WORDS } from "../../../core/handover/concerns.ts"
import {
  type FaultKind,
  type HandoverState,
  openAbsences,
  openReopenings,
} from "../../../core/handover/state.ts"
import type { HandoverPlan } from "../../../core/plan/handover.ts"
import { counted, figure, listed } from "../../../core/words.ts"
import type { Lookup } from "../../../handover/lookup.ts"
import type { Survey } from "../../../watch/survey.ts"
import type { Page, View, Visit } from "../page.ts"
import { Ago, Empty, Heading, Notice, Pill, Prose, Section, Table } from "../parts/basics.tsx"
import { FindingList } from "../parts/findings.tsx"
import type { JSX } from "../parts/frame.ts"
import { filledSlot } from "../rows/parts.tsx"
import { readLookup } from "../rows/read.ts"

const PATH = "/handovers"

const FAULT_NAMES: Readonly<Record<FaultKind, string>> = {
  missing: "missing",
  ambiguous: "ambiguous",
  reopened: "reopened",
  state: `${FACT_WORDS.state.noun} lost`,
  closedOn: `${FACT_WORDS.closedOn.noun} lost`,
  closedBy: `${FACT_WORDS.closedBy.noun} lost`,
}

const lookupPath = (id: string): string => `${PATH}?${new URLSearchParams({ id })}`

function Answers({ found: { id, matches, nearest } }: { found: Lookup }): JSX.Element {
  if (matches.length === 0) {
    return (
      <Empty>
        No handover knows the id “{id}”. {nearest.length > 0 && "The nearest:"}
        {nearest.map((other) => (
          <>
            {" "}
            <a href={lookupPath(other)}>{other}</a>
          </>
        ))}
      </Empty>
    )
  }
  return (
    <div class="card padded mirror">
      {matches.map(({ sentence, title, handover, notes }) => (
        <>
          <p>
            <strong>{sentence}</strong>{" "}
            <span class="muted">{[title, handover].filter(Boolean).join(" · ")}</span>
          </p>
          {notes.map((note) => (
            <Notice tone="warn">{note}</Notice>
          ))}
        </>
      ))}
    </div>
  )
}

function Progress({ handover, state }: { handover: HandoverPlan; state: HandoverState }): JSX.Element | null {
  const { name, from, to, retirement } = handover
  const { comparison, undescribed, observedAt } = state
  if (!comparison) return null
  const { ids, closed, faulty } = comparison
  return (
    <div class="card padded mirror">
      <p class="chips">
        <strong>
          {figure(ids - faulty)} of {figure(ids)}
        </strong>{" "}
        ids of {from.dataset} have the right answer in {to.dataset}
      </p>
      <div class="meter">
        <i style={`width:${((100 * (ids - faulty)) / ids).toFixed(1)}%`} />
      </div>
      <p>
        {figure(closed)} closed and {figure(ids - closed)} open
        {retirement && ` when it was retired, on ${spellDay(retirement.retiredOn)}`}. Compared{" "}
        <Ago at={observedAt} />.
      </p>
      {undescribed.length > 0 && (
        <Notice tone="warn">
          {listed(undescribed, 5)} still {undescribed.length > 1 ? "need" : "needs"} an entry in{" "}
          <code>files</code>. <code>stopgap retire {name}</code> prints a draft.
        </Notice>
      )}
    </div>
  )
}

/** A column that is absent is one finding, and no fault of each id. */
function Faults({ state }: { state: HandoverState }): JSX.Element | null {
  const { faults, absent = [] } = state.comparison ?? {}
  const listable = Object.entries({
    ...faults,
    missing: openAbsences(state),
    reopened: openReopenings(state),
  }).flatMap(([kind, fault]) =>
    fault && !absent.some((fact) => fact === kind)
      ? [{ name: FAULT_NAMES[kind as FaultKind], ...fault }]
      : [],
  )
  if (listable.length === 0) return null
  const unlisted = listable.reduce((total, { count, ids }) => total + count - ids.length, 0)
  return (
    <>
      <Table look="plain" head={["Old id", "Fault", "Detail"]}>
        {listable.flatMap(({ name, ids }) =>
          ids.map(({ id, detail }) => (
            <tr>
              <th scope="row">
                <a class="name" href={lookupPath(id)}>
                  {id}
                </a>
              </th>
              <td class="state">
                <Pill tone="bad">{name}</Pill>
              </td>
              <td class="wide">{detail}</td>
            </tr>
          )),
        )}
      </Table>
      {unlisted > 0 && <p class="muted">And {counted(unlisted, "more fault")}.</p>}
    </>
  )
}

function Handover({ survey, handover }: { survey: Survey; handover: HandoverPlan }): JSX.Element {
  const { name, retirement } = handover
  const state = currentState(handover, survey.handovers?.get(name))
  const findings = survey.findings.filter(
    ({ subjectKind, subject }) => subjectKind === "handover" && subject === name,
  )
  const isReady = state?.comparison && findings.length + state.undescribed.length === 0
  const standing = retirement ? "retired" : isReady ? "ready to retire" : "under way"
  return (
    <Section
      title={name}
      id={name}
      aside={<Pill tone={retirement ? "quiet" : isReady ? "good" : "busy"}>{standing}</Pill>}
    >
      {state ? (
        <Progress handover={handover} state={state} />
      ) : (
        <Empty>
          <Prose text="Its ids have not been compared yet. The next sweep does that, and so does `stopgap check`." />
        </Empty>
      )}
      <FindingList plan={survey.plan} findings={findings} remedy={() => undefined} />
      {state && <Faults state={state} />}
    </Section>
  )
}

async function render(visit: Visit): Promise<View> {
  const { project, survey, url, signal } = visit
  const id = url.searchParams.get("id")?.trim()
  const answers =
    id && (await filledSlot(visit, async () => <Answers found={await readLookup(project, id, signal)} />))
  const body = (
    <>
      <Heading title="Handovers">
        An id has moved only when its state, date and person have moved with it.
      </Heading>
      <Section title="Look up an id">
        <form class="row-controls" action={PATH}>
          <input
            type="search"
            name="id"
            value={id ?? ""}
            placeholder="An old id, or a new one"
            aria-label="An old id, or a new one"
            required
          />
          <button type="submit">Look up</button>
        </form>
        {answers}
      </Section>
      {Object.values(survey.plan.handovers).map((handover) => (
        <Handover survey={survey} handover={handover} />
      ))}
    </>
  )
  return { title: "Handovers", body }
}

export const handoversPage: Page = {
  path: PATH,
  tab: "Handovers",
  hasTab: ({ project }) => Object.keys(project.plan.handovers).length > 0,
  render,
}
