import { execFileSync } from "node:child_process"
import { existsSync, readdirSync, realpathSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import pg from "pg"
import { freePort, serverHome, startServer } from "./database-server.ts"
import { installed } from "./installed.ts"

const DEBIAN = "/usr/lib/postgresql"
const PASSWORD = "pg-s3cret-word"

export type PostgresServer = Awaited<ReturnType<typeof startPostgres>>

/** The folder of PostgreSQL's programs, for `describe.skipIf(!folder)`. */
export function postgresPrograms(suite: string): string | undefined {
  const versions = existsSync(DEBIAN) ? readdirSync(DEBIAN).sort((a, b) => Number(b) - Number(a)) : []
  const initdb = installed(
    "initdb",
    suite,
    versions.map((version) => join(DEBIAN, version, "bin")),
  )
  return initdb && dirname(realpathSync(initdb))
}

/** A throwaway PostgreSQL on loopback, which asks for a password. It is not durable, unless `settings` say so. */
export async function startPostgres(programs: string, settings: Record<string, string> = {}) {
  const home = serverHome("postgres")
  const data = join(home.dir, "data")
  writeFileSync(join(home.dir, "password"), PASSWORD, { mode: 0o644 })
  execFileSync(
    join(programs, "initdb"),
    ["-D", data, "-U", "stopgap", "--pwfile=password", "--auth=scram-sha-256", "-E", "UTF8", "--no-sync"],
    home.options,
  )
  const port = await freePort()
  const urlOf = (database: string) => `postgres://stopgap:${PASSWORD}@127.0.0.1:${port}/${database}`

  /** Runs any number of statements, and resolves to the rows of the last. */
  const run = async (sql: string, url = urlOf("postgres")) => {
    const client = new pg.Client(url)
    await client.connect()
    return client
      .query(sql)
      .then((results) => [results].flat().at(-1).rows)
      .finally(() => client.end())
  }

  const all = { listen_addresses: "127.0.0.1", unix_socket_directories: "", port, fsync: "off", ...settings }
  const argv = [
    join(programs, "postgres"),
    "-D",
    data,
    ...Object.entries(all).map(([key, value]) => `--${key}=${value}`),
  ]
  const start = () => startServer(argv, home.options, () => run("SELECT 1"), "SIGINT")
  let halt = await start()
  let databases = 0

  return {
    url: urlOf("postgres"),
    password: PASSWORD,
    run,
    /** Resolves to the URL of a new, empty database. */
    async newDatabase() {
      const name = `test_${++databases}`
      await run(`CREATE DATABASE ${name}`)
      return urlOf(name)
    },
    /** Stops the server for the length of `work`, and starts it again with its data. */
    async whileDown<Result>(work: () => Promise<Result>) {
      await halt()
      try {
        return await work()
      } finally {
        halt = await start()
      }
    },
    async stop() {
      await halt()
      home.remove()
    },
  }
}
