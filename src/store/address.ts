import { existsSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { StopgapError } from "../core/errors.ts"
import type { Template } from "../core/plan/common.ts"
import type { Plan } from "../core/plan/plan.ts"
import { makeFolder } from "../host/files.ts"
import { type Environment, resolvePath, userFolder } from "../host/paths.ts"
import type { Secrets } from "../host/secrets.ts"
import { documents } from "./documents.ts"
import type { Store } from "./port.ts"
import { openSqliteStore } from "./sqlite.ts"

export interface StoreAddress {
  /** An absolute path or a postgres:// URL; from the config, it may still hold `${NAME}`. */
  readonly written: Template
  readonly origin: "given" | "config" | "beside-config" | "user"
}

const facts = documents<string>("store")

const ANY_URL = /^[a-z][\w+]*:\/\//i
const POSTGRES_URL = /^postgres(ql)?:\/\//

function absolute(from: string, location: string): string {
  return ANY_URL.test(location) ? location : resolvePath(from, location)
}

export function storeAddress(
  plan: Plan,
  given: string | undefined,
  cwd: string,
  env: Environment,
): StoreAddress {
  const explicit = given ?? env.STOPGAP_STORE
  if (explicit) return { written: absolute(cwd, explicit), origin: "given" }
  if (plan.store)
    return {
      written: plan.store.startsWith("${") ? plan.store : absolute(plan.dir, plan.store),
      origin: "config",
    }
  if (plan.project) return { written: join(plan.dir, ".stopgap", "stopgap.db"), origin: "beside-config" }
  return { written: join(userFolder("STATE", env), "stopgap.db"), origin: "user" }
}

function ignoreInGit(folder: string): void {
  const path = join(folder, ".gitignore")
  if (existsSync(path)) return
  try {
    makeFolder(folder, 0o700)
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

/** The path or URL itself, which may hold a password. */
export function storeLocation({ written, origin }: StoreAddress, plan: Plan, secrets: Secrets): string {
  return origin === "config" ? absolute(plan.dir, secrets.expand(written)) : written
}

async function openStore(location: string): Promise<Store> {
  if (POSTGRES_URL.test(location)) return (await import("./postgres/store.ts")).openPostgresStore(location)
  const [scheme] = ANY_URL.exec(location) ?? []
  if (scheme)
    throw new StopgapError(`A store cannot be at a ${scheme} URL.`, "Name a file, or a postgres:// URL.")
  return openSqliteStore(location)
}

export async function openStoreAt(address: StoreAddress, plan: Plan, secrets: Secrets): Promise<Store> {
  const { origin } = address
  const location = storeLocation(address, plan, secrets)
  if (origin === "beside-config") ignoreInGit(dirname(location))
  const store = await openStore(location)
  try {
    if ((origin === "given" || origin === "config") && plan.project) await claimFor(store, plan.project)
    return store
  } catch (error) {
    await store.close()
    throw error
  }
}
