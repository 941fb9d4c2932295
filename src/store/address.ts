import { existsSync, mkdirSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { StopgapError } from "../core/errors.ts"
import type { Plan } from "../core/plan/plan.ts"
import { type Environment, resolvePath, userFolder } from "../host/paths.ts"
import type { Secrets } from "../host/secrets.ts"
import { documents } from "./documents.ts"
import type { Store } from "./port.ts"
import { openSqliteStore } from "./sqlite.ts"

export interface StoreAddress {
  /** An absolute path, or a postgres:// URL. */
  readonly location: string
  readonly origin: "named" | "beside-config" | "user"
}

const facts = documents<string>("store")

export function storeAddress(
  plan: Plan,
  secrets: Secrets,
  { store, cwd = process.cwd(), env = process.env }: { store?: string; cwd?: string; env?: Environment },
): StoreAddress {
  const named = (from: string, written: string): StoreAddress => ({
    location: /^postgres(ql)?:\/\//.test(written) ? written : resolvePath(from, written),
    origin: "named",
  })
  const given = store ?? env.STOPGAP_STORE
  if (given) return named(cwd, given)
  if (plan.store) return named(plan.dir, secrets.expand(plan.store))
  if (plan.project) return { location: join(plan.dir, ".stopgap", "stopgap.db"), origin: "beside-config" }
  return { location: join(userFolder("STATE", env), "stopgap.db"), origin: "user" }
}

function ignoreInGit(folder: string): void {
  const path = join(folder, ".gitignore")
  if (existsSync(path)) return
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 })
    writeFileSync(path, "*\n")
  } catch {
    // Opening the store fails next, with the better message.
  }
}

/** Two projects in one store would take each other's jobs for removed ones. */
async function claimFor(store: Store, project: string): Promise<void> {
  const owner =
    (await facts.get(store, "project")) ??
    (await store.transaction(async (tx) => {
      const first = (await facts.lock(tx, ["project"])).get("project") ?? project
      await facts.put(tx, [["project", first]])
      return first
    }))
  if (owner === project) return
  throw new StopgapError(
    `The store ${store.location} belongs to the project "${owner}", not "${project}".`,
    `Name another store, or set "project: ${owner}" if this is the same project.`,
  )
}

export async function openProjectStore({ location, origin }: StoreAddress, plan: Plan): Promise<Store> {
  if (origin === "beside-config") ignoreInGit(dirname(location))
  const store = await openSqliteStore(location)
  try {
    if (origin === "named" && plan.project) await claimFor(store, plan.project)
    return store
  } catch (error) {
    await store.close()
    throw error
  }
}
