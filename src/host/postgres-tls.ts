import { connect } from "node:net"
import pg from "pg"
import { type Duration, SECOND } from "../core/time.ts"

/** The protocol's SSLRequest: its length, then the code 80877103. The server answers with one byte, S or N. */
const SSL_REQUEST = Buffer.from("0000000804d2162f", "hex")
const PATIENCE: Duration = 3 * SECOND
const LOOPBACK = /^(localhost$|127\.[\d.]+$|\[?::1\]?$)/

/** No answer is not a no: the real connection then asks for TLS, and names what is wrong. */
function declinesTls(host: string, port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect({ host, port, timeout: PATIENCE }, () => socket.write(SSL_REQUEST))
    const settle = (answer?: unknown): void => {
      resolve(String(answer) === "N")
      socket.destroy()
    }
    for (const event of ["data", "error", "timeout", "close"]) socket.on(event, settle)
  })
}

/**
 * The URL with `sslmode` as libpq understands it. Left alone, the driver never tries TLS unasked, takes every mode
 * for verify-full, and warns of that in every process.
 */
export async function withLibpqTls(url: string): Promise<string> {
  const [base = "", query = ""] = url.split(/\?(.*)/s)
  const options = new URLSearchParams(query)
  const asked = options.get("sslmode") ?? process.env.PGSSLMODE
  const others = query.split("&").filter((option) => option && !/^(sslmode|uselibpqcompat)=/.test(option))
  const withMode = (mode: string): string =>
    `${base}?${[...others, `sslmode=${mode}`, "uselibpqcompat=true"].join("&")}`
  if (asked && asked !== "prefer") return /^(require|verify-ca)$/.test(asked) ? withMode(asked) : url
  if (options.has("ssl")) return url

  const { host, port } = new pg.Client({ connectionString: withMode("disable") })
  const isPlain = host.startsWith("/") || (!asked && LOOPBACK.test(host)) || (await declinesTls(host, port))
  return withMode(isPlain ? "disable" : "require")
}
