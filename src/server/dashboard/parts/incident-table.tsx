import { isRemoved } from "../../../core/alerts/subject.ts"
import { groupBy } from "../../../core/group.ts"
import type { MessageState } from "../../../core/message.ts"
import type { Plan } from "../../../core/plan/plan.ts"
import { roughly } from "../../../core/time.ts"
import type { IncidentRecord } from "../../../watch/incidents.ts"
import { subjectPath } from "../links.ts"
import { type Tone, toneOf } from "../standing.ts"
import { Ago, Link, Pill, Table } from "./basics.tsx"
import type { JSX } from "./frame.ts"

export const MESSAGE_TONES: Readonly<Record<MessageState, Tone>> = {
  pending: "warn",
  delivered: "good",
  rejected: "bad",
  dropped: "quiet",
}
const TELLINGS: Readonly<Record<MessageState, string>> = {
  pending: "waiting for",
  delivered: "told",
  rejected: "rejected by",
  dropped: "dropped for",
}

/** How the newest notice to each channel stands. */
function Told({ incident: { notices, mutedUntil } }: { incident: IncidentRecord }): JSX.Element {
  const newest = [...groupBy(notices.toReversed(), ({ channel }) => channel).values()].map(
    ([notice]) => notice,
  )
  return (
    <span class="pills">
      {newest.map(({ channel, state }) => (
        <Pill tone={MESSAGE_TONES[state]}>
          {TELLINGS[state]} {channel}
        </Pill>
      ))}
      {mutedUntil !== undefined && <Pill tone="quiet">muted</Pill>}
      {newest.length === 0 && mutedUntil === undefined && <span class="muted">nobody was told</span>}
    </span>
  )
}

export function IncidentTable({
  plan,
  incidents,
}: {
  plan: Plan
  incidents: readonly IncidentRecord[]
}): JSX.Element {
  return (
    <Table look="incidents" head={["Subject", "Finding", "What was found", "Notice", ">Opened"]}>
      {incidents.map((incident) => {
        const { subjectKind, subject, code, state, sentence, openedAt, closedAt } = incident
        return (
          <tr>
            <th scope="row">
              <Link
                to={isRemoved(plan, incident) ? undefined : subjectPath(subjectKind, subject)}
                class="name"
              >
                {subject}
              </Link>
              {closedAt !== undefined && (
                <small>
                  {state} after {roughly(closedAt - openedAt)}
                </small>
              )}
            </th>
            <td class="state">
              <Pill tone={state === "open" ? toneOf(code) : "quiet"}>{code}</Pill>
            </td>
            <td class="wide">{sentence}</td>
            <td>
              <Told incident={incident} />
            </td>
            <td class="number muted">
              <Ago at={openedAt} />
            </td>
          </tr>
        )
      })}
    </Table>
  )
}
