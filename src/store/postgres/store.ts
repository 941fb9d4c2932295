import { shortHash } from "../../core/hash.ts"
import { FORMAT_VERSION, migrate, storedVersion } from "../migrations.ts"
import type { Sql, Store, Transaction } from "../port.ts"
import { connectionsTo } from "./connections.ts"
import { dialectOf } from "./schema.ts"
import { isDeadlock } from "./trouble.ts"
import { type Target, targetOf } from "./url.ts"

/** Names share this many locks in each scope, because the server's lock table has room for only a few thousand. */
const LOCKS_A_SCOPE = 256
const MOST_ATTEMPTS = 4

/** 28 bits, which fit an INTEGER. */
const numberFor = (text: string): number => Number.parseInt(shortHash(text).slice(-7), 16)

function locking(sql: Sql, schema: string): Transaction["lock"] {
  return async (scope, names) => {
    if (names.length === 0) return
    // Everybody takes them in ascending order, so no two can wait for each other.
    const locks = [...new Set(names.map((name) => numberFor(name) % LOCKS_A_SCOPE))].sort((a, b) => a - b)
    await sql.run("SELECT count(pg_advisory_xact_lock(?, lock)) FROM unnest(?::integer[]) AS lock", [
      numberFor(`${schema} ${scope}`),
      `{${locks}}`,
    ])
  }
}

function storeAt(target: Target): Store {
  const { time, borrow, close } = connectionsTo(target)

  async function inTransaction<Result>(
    mode: string,
    work: (tx: Transaction) => Promise<Result>,
    attemptsLeft: number,
  ): Promise<Result> {
    let isWorthRepeating = false
    try {
      return await borrow(async ({ all, run, begin, wasCut }) => {
        const result = await begin(mode)
          .then(() => work({ all, run, lock: locking({ all, run }, target.schema) }))
          .catch((error) => {
            isWorthRepeating = wasCut() || isDeadlock(error)
            throw error
          })
        // Never repeated: a commit whose answer was lost may have happened.
        await run("COMMIT")
        return result
      })
    } catch (error) {
      if (isWorthRepeating && attemptsLeft > 1) return inTransaction(mode, work, attemptsLeft - 1)
      throw error
    }
  }

  return {
    kind: "postgres",
    location: target.location,
    time,
    all: (statement, values) => borrow(({ all }) => all(statement, values)),
    run: (statement, values) => borrow(({ run }) => run(statement, values)),
    // At this level, what is read after a lock includes all that its last holder wrote.
    transaction: (work) => inTransaction("ISOLATION LEVEL READ COMMITTED", work, MOST_ATTEMPTS),
    snapshot: (work) => inTransaction("ISOLATION LEVEL REPEATABLE READ READ ONLY", work, 1),
    close,
  }
}

export async function openPostgresStore(url: string): Promise<Store> {
  const target = await targetOf(url)
  const store = storeAt(target)
  const dialect = dialectOf(target)
  try {
    if ((await storedVersion(store, dialect)) < FORMAT_VERSION) await migrate(store, dialect)
    return store
  } catch (error) {
    await store.close()
    throw error
  }
}
