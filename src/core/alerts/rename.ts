import { own } from "../names.ts"
import type { Plan } from "../plan/plan.ts"
import type { Dossier, Incident } from "./incident.ts"
import { isRemoved, subjectKey } from "./subject.ts"

/** The dossiers under the present names of their jobs, datasets and channels. */
export function underPresentNames(plan: Plan, stored: ReadonlyMap<string, Dossier>): Map<string, Dossier> {
  const dossiers = new Map(stored)
  for (const [key, dossier] of stored) {
    const subject = isRemoved(plan, dossier) ? successorsOf(plan).get(key) : undefined
    if (subject === undefined) continue
    const ref = { subjectKind: dossier.subjectKind, subject }
    const present = dossiers.get(subjectKey(ref))
    const moved = dossier.incidents.map((incident) => ({ ...incident, subject }))
    dossiers.delete(key)
    dossiers.set(subjectKey(ref), {
      ...ref,
      incidents: [...moved, ...(present?.incidents ?? [])],
      mute: present?.mute ?? dossier.mute,
    })
  }
  for (const [key, dossier] of dossiers) {
    dossiers.set(key, { ...dossier, incidents: dossier.incidents.map((one) => onPresentChannels(plan, one)) })
  }
  return dossiers
}

function onPresentChannels(plan: Plan, incident: Incident): Incident {
  const successor = (channel: string): string | undefined =>
    own(plan.channels, channel) ? undefined : successorsOf(plan).get(`channel:${channel}`)
  if (!incident.tellings.some(({ channel }) => successor(channel))) return incident
  const tellings = incident.tellings.map((told) => ({
    ...told,
    channel: successor(told.channel) ?? told.channel,
  }))
  return { ...incident, tellings }
}

const successors = new WeakMap<Plan, ReadonlyMap<string, string>>()

/** "kind:earlier name" → present name. */
function successorsOf(plan: Plan): ReadonlyMap<string, string> {
  const known = successors.get(plan)
  if (known) return known
  const found = new Map<string, string>()
  for (const [kind, table] of Object.entries({
    job: plan.jobs,
    dataset: plan.datasets,
    channel: plan.channels,
  })) {
    for (const { name, was } of Object.values(table)) for (const old of was) found.set(`${kind}:${old}`, name)
  }
  successors.set(plan, found)
  return found
}
