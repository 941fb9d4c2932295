import { afterAll, beforeAll } from "vitest"
import { type PostgresServer, postgresPrograms, startPostgres } from "./postgres-server.ts"

/** One PostgreSQL for the tests of a file. Use `describe.skipIf(!postgres.isInstalled)`. */
export function sharedPostgres(suite: string, settings?: Record<string, string>) {
  const programs = postgresPrograms(suite)
  let server: PostgresServer
  let schemas = 0
  if (programs) {
    beforeAll(async () => {
      server = await startPostgres(programs, settings)
    })
    afterAll(() => server?.stop())
  }
  return {
    isInstalled: programs !== undefined,
    get server() {
      return server
    },
    /** The URL of a store that does not exist yet. */
    newStore: (url = server.url) => `${url}?schema=store_${++schemas}`,
  }
}
