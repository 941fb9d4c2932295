import { groupBy } from "../group.ts"
import { shortHash } from "../hash.ts"
import { type Duration, type Instant, MINUTE } from "../time.ts"
import type { Incident, NoticeKind, Telling } from "./incident.ts"
import type { Circumstances, Owed } from "./owed.ts"
import { subjectKey } from "./subject.ts"

export const PACE_WINDOW: Duration = 10 * MINUTE
const MOST_IN_A_WINDOW = 20
/** Reminders cannot use up the room for news. */
const KEPT_FOR_NEWS = 5
const MOST_RAISED_SINGLY = 10
const EARLIER_NOTICES_KEPT = 19

/** How busy a channel has been. */
export interface Pace {
  readonly recent: readonly Instant[]
  /** Set while notices wait for room: when there will be some. */
  readonly holdsUntil?: Instant
}

type Items = readonly [Owed, ...Owed[]]

/** One message to be: all that one channel is owed about one cause or thread. */
export interface Notice {
  readonly id: string
  readonly channel: string
  readonly kind: NoticeKind
  readonly thread: string
  /** A cause comes before its effects. */
  readonly items: Items
  readonly cause?: Incident
  /** It stands for many unrelated notices. */
  readonly isSummary?: boolean
  /** It takes the last room in the window. */
  readonly isLast?: boolean
  /** How many incidents of its thread it leaves open. A reminder changes nothing, and has no figure. */
  readonly leavesOpen?: number
  /** Messages that are still waiting, and that this one makes needless. */
  readonly replaces?: readonly string[]
  /** Set on a closing notice when the channel never got the opening one. */
  readonly isFirstWord?: boolean
}

/** Bundles what one channel is owed into as many notices as it has room for. The rest stays owed. */
export function bundle(
  owed: readonly Owed[],
  pace: Pace | undefined,
  circumstances: Circumstances,
): { notices: Notice[]; pace: Pace } {
  const { now } = circumstances
  const recent = pace?.recent.filter((at) => at <= now && now < at + PACE_WINDOW) ?? []
  const room = MOST_IN_A_WINDOW - recent.length
  const closings = byThread(owed, "closed").map((items) => closing(items, circumstances))
  const news = raisings(owed, circumstances)
  const routine = [
    ...closings.filter((notice) => !endsThread(notice)),
    ...byThread(owed, "reminder").map((items) => noticeOf("reminder", items)),
  ]
  const raised = withinRoom(news, room)
  const paced = [...routine.slice(0, Math.max(0, room - raised.length - KEPT_FOR_NEWS)), ...raised]
  const isHolding = (news.length > 0 && room <= 0) || paced.length - raised.length < routine.length
  return {
    // The end of a thread never waits: there is only one for each notice that was let through.
    notices: [...closings.filter(endsThread), ...paced],
    pace: {
      recent: [...recent, ...paced.map(() => now)],
      holdsUntil: isHolding ? (recent[0] ?? now) + PACE_WINDOW : undefined,
    },
  }
}

export function endsThread({ leavesOpen }: Notice): boolean {
  return leavesOpen === 0
}

function noticeOf(kind: NoticeKind, items: Items): Notice {
  const [{ channel, telling }] = items
  const id = `${kind}-${shortHash(items.map((item) => `${channel} ${item.incident.id} ${item.telling?.last.id}`).join())}`
  const isRaising = kind === "opened" || kind === "unstable"
  if (telling && !isRaising) return { id, channel, kind, items, thread: telling.thread }
  return { id, channel, kind, items, thread: id, leavesOpen: items.length }
}

function byThread(owed: readonly Owed[], kind: NoticeKind): Items[] {
  const ofKind = owed.filter((item) => item.kind === kind)
  return [...groupBy(ofKind, ({ telling }) => telling?.thread ?? "").values()]
}

function closing(items: Items, { stateOf, threads }: Circumstances): Notice {
  const notice = noticeOf("closed", items)
  const leavesOpen = (threads.get(notice.thread) ?? 1) - items.length
  if (leavesOpen > 0) return { ...notice, leavesOpen }
  const tellings = items.flatMap(({ telling }) => telling ?? [])
  return {
    ...notice,
    leavesOpen: 0,
    replaces: [...new Set(tellings.filter((told) => stateOf(told) === "pending").map(({ last }) => last.id))],
    isFirstWord: tellings.every((told) => told.last.kind === "opened" && stateOf(told) !== "delivered"),
  }
}

/** One notice for each cause. */
function raisings(owed: readonly Owed[], { causes }: Circumstances): Notice[] {
  const news = owed
    .filter(({ kind }) => kind === "opened" || kind === "unstable")
    .map((item) => ({ ...item, cause: causes.rootOf(item.incident) }))
    .sort((a, b) => Number(a.cause !== undefined) - Number(b.cause !== undefined))
  const groups = groupBy(news, ({ cause, incident }) => subjectKey(cause ?? incident))
  return Array.from(groups.values(), (items) => ({
    ...noticeOf(items[0].kind, items),
    cause: items[0].cause,
  }))
}

function withinRoom(notices: readonly Notice[], room: number): Notice[] {
  const [first, ...rest] = notices.flatMap(({ items }) => items)
  if (!first || room <= 0) return []
  const fitting =
    notices.length <= Math.min(room, MOST_RAISED_SINGLY)
      ? notices
      : [{ ...noticeOf("opened", [first, ...rest]), isSummary: true }]
  return fitting.map((notice, index) => ({ ...notice, isLast: index === room - 1 }))
}

/** The telling that a notice leaves behind for one of its items. */
export function tellingAfter(
  { id, thread }: Notice,
  { channel, kind, telling }: Owed,
  now: Instant,
): Telling {
  return {
    channel,
    thread,
    isUnstable: kind === "unstable" || telling?.isUnstable === true,
    last: { id, kind, at: now },
    earlier: telling ? [...telling.earlier, telling.last].slice(-EARLIER_NOTICES_KEPT) : [],
  }
}
