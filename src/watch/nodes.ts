import { type Duration, isoTime, SECOND, WEEK } from "../core/time.ts"
import { byCodePoint } from "../core/words.ts"
import { hostName } from "../host/machine.ts"
import { pause } from "../host/pause.ts"
import { VERSION } from "../package.ts"
import type { Project } from "../project.ts"
import { type NodeRecord, nodeRecords } from "../store/nodes.ts"

const SEEN_EVERY: Duration = 5 * SECOND
const SILENT_AFTER: Duration = 30 * SECOND
const FORGOTTEN_AFTER: Duration = WEEK

/** One `serve` process on a shared store. */
export interface NodeStatus {
  /** `host:port`. */
  readonly name: string
  readonly host: string
  readonly version: string
  /** `stopped` took its leave; `silent` died, or cannot reach the store. */
  readonly state: "up" | "silent" | "stopped"
  readonly startedAt: string
  readonly lastSeenAt: string
}

/** By name. There are none on SQLite. */
export async function listNodes({ store, clock }: Project): Promise<NodeStatus[]> {
  if (store.kind === "sqlite") return []
  const records = await nodeRecords.all(store)
  const now = clock()
  return [...records]
    .filter(([, { lastSeenAt }]) => now - lastSeenAt < FORGOTTEN_AFTER)
    .sort(([a], [b]) => byCodePoint(a, b))
    .map(([name, { host, version, startedAt, lastSeenAt, isStopped }]) => ({
      name,
      host,
      version,
      state: isStopped ? "stopped" : now - lastSeenAt < SILENT_AFTER ? "up" : "silent",
      startedAt: isoTime(startedAt),
      lastSeenAt: isoTime(lastSeenAt),
    }))
}

async function forgetOldNodes({ store, clock }: Project): Promise<void> {
  const old = [...(await nodeRecords.all(store))].filter(
    ([, { lastSeenAt }]) => clock() - lastSeenAt >= FORGOTTEN_AFTER,
  )
  await nodeRecords.remove(
    store,
    old.map(([name]) => name),
  )
}

/** Keeps this process on the list until `signal` aborts. It never rejects: a store that is away only misses a sighting. */
export async function appearAsNode(project: Project, port: number, signal: AbortSignal): Promise<void> {
  const { store, clock } = project
  if (store.kind === "sqlite") return
  const host = hostName()
  const startedAt = clock()
  const report = (more?: Pick<NodeRecord, "isStopped">): Promise<void> =>
    nodeRecords
      .put(store, [[`${host}:${port}`, { host, version: VERSION, startedAt, lastSeenAt: clock(), ...more }]])
      .catch(() => {})

  await forgetOldNodes(project).catch(() => {})
  while (!signal.aborted) {
    await report()
    await pause(SEEN_EVERY, signal)
  }
  await report({ isStopped: true })
}
