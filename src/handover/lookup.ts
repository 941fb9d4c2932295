import { join } from "node:path"
import { spellDay } from "../core/calendar.ts"
import { explain, StopgapError } from "../core/errors.ts"
import { type Answer, type Standing, spellAnswer, spellStanding } from "../core/handover/answer.ts"
import { FACT_WORDS } from "../core/handover/concerns.ts"
import { nearestIds } from "../core/handover/ids.ts"
import { ARCHIVES, isSameSystem } from "../core/handover/manifest.ts"
import { isRetired } from "../core/handover/retired.ts"
import { own } from "../core/names.ts"
import type { HandoverPlan } from "../core/plan/handover.ts"
import { type Duration, SECOND, spellDuration } from "../core/time.ts"
import type { Setting } from "../project.ts"
import { Archive, isArchive, namesIn } from "./archive.ts"
import type { Unfrozen } from "./live.ts"
import { exportChecksum, pathOf } from "./old-files.ts"

/** The frozen answer is ready, so a tracker that is slow or gone is not waited for long. */
const PATIENCE: Duration = 10 * SECOND

interface Match extends Answer {
  readonly handover: string
  /** "1.1 is TRK-42: closed on 4 Mar 2026, by owner." */
  readonly sentence: string
  /** The day on which the answer was frozen. Null for a handover that is still under way. */
  readonly frozenOn: string | null
  /** What the new system says today, where it disagrees. */
  readonly live: Standing | null
  /** Sentences on where the answer comes from, and on what contradicts it. */
  readonly notes: readonly string[]
}

export interface Lookup {
  readonly id: string
  /** A chain of handovers comes oldest first. */
  readonly matches: readonly Match[]
  /** When there is no match. */
  readonly nearest: readonly string[]
}

export interface LookupOptions {
  /** Answer from the archives alone, and read no dataset. */
  readonly frozen?: boolean
}

type Link = readonly [Archive, Answer]

/** `dir` holds `retired/`, or is that folder, or is one archive. */
function archivesAround(dir: string): Archive[] {
  const within = (parent: string): string[] =>
    namesIn(parent)
      .filter((name) => !name.startsWith("."))
      .map((name) => join(parent, name))
      .filter(isArchive)
  const usual = within(join(dir, ARCHIVES))
  const folders = usual.length ? usual : isArchive(dir) ? [dir] : within(dir)
  return folders.map((folder) => new Archive(folder))
}

/** Each answer that holds the id, between those that lead to it and those that follow from it. */
function chainsThrough(archives: readonly Archive[], id: string): Link[] {
  const linksIn = (among: readonly Archive[], field: "oldId" | "newId", id: string | null): Link[] =>
    among.flatMap((archive) =>
      id === null ? [] : archive.find(field, id).map((answer): Link => [archive, answer]),
    )
  const leadsTo = (a: Archive, b: Archive): boolean => a !== b && isSameSystem(a.manifest.to, b.manifest.from)
  const follow = ([archive, answer]: Link, way: "back" | "on", passed: readonly Archive[]): Link[] => {
    const rest = archives.filter((other) => !passed.includes(other))
    const trail = [...passed, archive]
    if (way === "on") {
      const next = linksIn(
        rest.filter((other) => leadsTo(archive, other)),
        "oldId",
        answer.newId,
      )
      return next.flatMap((link) => [link, ...follow(link, way, trail)])
    }
    const earlier = linksIn(
      rest.filter((other) => leadsTo(other, archive)),
      "newId",
      answer.oldId,
    )
    return earlier.flatMap((link) => [...follow(link, way, trail), link])
  }
  const direct = [...linksIn(archives, "oldId", id), ...linksIn(archives, "newId", id)]
  const links = direct.flatMap((link) => [...follow(link, "back", []), link, ...follow(link, "on", [])])
  return [...new Map(links.map((link) => [`${link[0].folder}\0${link[1].oldId}`, link])).values()]
}

function frozenMatch([{ manifest }, answer]: Link): Match {
  const notes = manifest.losses
    .filter(({ fact }) => answer.state === "closed" && answer[fact])
    .map(
      ({ fact, on, by }) =>
        `The ${FACT_WORDS[fact].noun} is from the frozen copy: ${manifest.to.dataset} does not hold it. ${by} accepted that loss on ${spellDay(on)}.`,
    )
  return {
    ...answer,
    handover: manifest.name,
    sentence: spellAnswer(answer),
    frozenOn: manifest.retiredOn,
    live: null,
    notes,
  }
}

/** The handover whose new system may by now say something else than its archive. */
function worthAsking({ plan }: Setting, { manifest }: Archive): HandoverPlan | undefined {
  const handover = own(plan.handovers, manifest.name)
  const tracker = handover && own(plan.datasets, handover.to.dataset)
  if (!tracker || isRetired(plan, "dataset", tracker.name)) return undefined
  if (tracker.kind !== "file" || !pathOf(tracker, plan.dir)) return handover
  const sha256 = exportChecksum(tracker, plan.dir)
  return sha256 === undefined || sha256 === manifest.to.sha256 ? undefined : handover
}

async function withToday(setting: Setting, link: Link): Promise<Match> {
  const match = frozenMatch(link)
  const handover = worthAsking(setting, link[0])
  if (!handover) return match
  const tracker = handover.to.dataset
  const noting = (note: string): Match => ({ ...match, notes: [...match.notes, note] })
  const frozen = `That is the frozen copy of ${spellDay(link[0].manifest.retiredOn)}`
  const signal = AbortSignal.timeout(PATIENCE)
  try {
    const { askAgain } = await import("./live.ts")
    const { isKnown, live } = await askAgain(setting, handover, match, signal)
    if (live)
      return { ...noting(`${frozen}. In ${tracker}, ${match.newId} is now ${spellStanding(live)}.`), live }
    return isKnown ? match : noting(`${frozen}. ${tracker} no longer has ${match.newId}.`)
  } catch (error) {
    const cause = signal.aborted ? `It took over ${spellDuration(PATIENCE)}.` : explain(error)
    return noting(`${frozen}; ${tracker} could not be asked. ${cause}`)
  }
}

function unfrozenMatch({ name, to }: HandoverPlan, { live, ...answer }: Unfrozen["answers"][number]): Match {
  const notes = [
    `${name} is not retired yet, so this answer may change.`,
    ...(live ? [`In ${to.dataset}, ${answer.newId} is ${spellStanding(live)}.`] : []),
  ]
  return {
    ...answer,
    handover: name,
    sentence: spellAnswer(answer),
    frozenOn: null,
    live: live ?? null,
    notes,
  }
}

/**
 * Asks a handover that is under way. Once an archive knows the id, it is asked only to carry the chain on:
 * reading unrelated systems would make every lookup slow, and their trouble must not cost the frozen answer.
 */
async function underWayIn(
  setting: Setting,
  handover: HandoverPlan,
  id: string,
  links: readonly Link[],
): Promise<Omit<Lookup, "id">> {
  const onward = links.flatMap(
    ([{ manifest }, { newId }]) => (manifest.to.dataset === handover.from.dataset && newId) || [],
  )
  if (links.length > 0 && onward.length === 0) return { matches: [], nearest: [] }
  const { askBothSystems } = await import("./live.ts")
  const { answers, nearest } = links.length
    ? await askBothSystems(setting, handover, onward).catch((): Unfrozen => ({ answers: [], nearest: [] }))
    : await askBothSystems(setting, handover, [id])
  const fitting = answers.filter(({ oldId }) => links.length === 0 || onward.includes(oldId))
  return { matches: fitting.map((answer) => unfrozenMatch(handover, answer)), nearest }
}

/** Answers for an old or a new id. It needs only the archives beside the config, and never a store. */
export async function lookup(
  setting: Setting,
  typed: string,
  { frozen }: LookupOptions = {},
): Promise<Lookup> {
  const id = typed.trim()
  const { dir, handovers } = setting.plan
  const archives = archivesAround(dir)
  const isUnderWay = ({ name }: HandoverPlan): boolean =>
    !archives.some(({ manifest }) => manifest.name === name)
  const underWay = frozen ? [] : Object.values(handovers).filter(isUnderWay)
  if (archives.length + underWay.length === 0)
    throw new StopgapError(
      `There is no retired system in ${dir}.`,
      `Run this beside the ${ARCHIVES} folder, or name a folder with --archive.`,
    )

  const links = chainsThrough(archives, id)
  const matches: Match[] = []
  const near: string[] = []
  for (const link of links) matches.push(frozen ? frozenMatch(link) : await withToday(setting, link))
  for (const handover of underWay) {
    const found = await underWayIn(setting, handover, id, links)
    matches.push(...found.matches)
    near.push(...found.nearest)
  }
  const known = matches.length ? [] : near.concat(...archives.map((archive) => archive.ids()))
  return { id, matches, nearest: nearestIds(id, known) }
}
