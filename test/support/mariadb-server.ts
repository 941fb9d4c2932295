import { execFileSync } from "node:child_process"
import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { createConnection } from "mysql2/promise"
import { freePort, serverHome, startServer } from "./database-server.ts"
import { installed } from "./installed.ts"

const PASSWORD = "my-s3cret-word"

export type MariadbServer = Awaited<ReturnType<typeof startMariadb>>

/** MariaDB's server and its installer, for `describe.skipIf(!programs)`. */
export function mariadbPrograms(suite: string): { server: string; installer: string } | undefined {
  const server = installed("mariadbd", suite)
  const installer = server && installed("mariadb-install-db", suite)
  return installer ? { server, installer } : undefined
}

/** A throwaway MariaDB on loopback, with one empty database. */
export async function startMariadb(programs: { server: string; installer: string }) {
  const home = serverHome("mariadb")
  const shared = [
    "--no-defaults",
    `--datadir=${join(home.dir, "data")}`,
    `--tmpdir=${home.dir}`,
    "--innodb-log-file-size=32M",
  ]
  execFileSync(programs.installer, [...shared, "--skip-test-db"], { ...home.options, stdio: "pipe" })
  const setup = join(home.dir, "setup.sql")
  writeFileSync(
    setup,
    `CREATE DATABASE shop CHARACTER SET utf8mb4;\nGRANT ALL ON *.* TO stopgap@'127.0.0.1' IDENTIFIED BY '${PASSWORD}';\n`,
    { mode: 0o644 },
  )
  const port = await freePort()
  const url = `mysql://stopgap:${PASSWORD}@127.0.0.1:${port}/shop`

  /** Runs any number of statements. */
  const run = async (sql: string) => {
    const connection = await createConnection({ uri: url, multipleStatements: true, charset: "utf8mb4" })
    return connection
      .query(sql)
      .then(([rows]) => rows)
      .finally(() => connection.end())
  }

  const network = [
    "--bind-address=127.0.0.1",
    `--port=${port}`,
    `--socket=${join(home.dir, "socket")}`,
    "--skip-name-resolve",
  ]
  const argv = [
    programs.server,
    ...shared,
    ...network,
    `--init-file=${setup}`,
    "--innodb-flush-log-at-trx-commit=0",
  ]
  const halt = await startServer(argv, home.options, () => run("SELECT 1"), "SIGKILL")
  return {
    url,
    password: PASSWORD,
    run,
    async stop() {
      await halt()
      home.remove()
    },
  }
}
