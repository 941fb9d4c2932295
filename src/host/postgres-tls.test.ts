import { describe, expect, test } from "vitest"
import { sharedPostgres } from "../../test/support/stores.ts"
import { withLibpqTls } from "./postgres-tls.ts"

const postgres = sharedPostgres("TLS to PostgreSQL")

describe.skipIf(!postgres.isInstalled)("sslmode", () => {
  test("prefer falls back to plain text, and takes TLS once the server offers it", async () => {
    const { run, url } = postgres.server
    const isEncrypted = async (query: string) =>
      (
        await run("SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()", await withLibpqTls(url + query))
      )[0].ssl
    expect(await isEncrypted("?sslmode=prefer")).toBe(false)

    const selfSigned =
      "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -keyout server.key -out server.crt"
    await run(`COPY (SELECT 1 WHERE false) TO PROGRAM 'umask 077; ${selfSigned} 2>/dev/null'`)
    await run("ALTER SYSTEM SET ssl = on")
    await run("SELECT pg_reload_conf()")
    await expect.poll(() => isEncrypted("?sslmode=prefer"), { timeout: 60_000 }).toBe(true)
    expect(await Promise.all(["?sslmode=require", "?sslmode=disable", ""].map(isEncrypted))).toEqual([
      true,
      false,
      false,
    ])
    await expect(isEncrypted("?sslmode=verify-full")).rejects.toThrow(/self.signed/)
  })
})
