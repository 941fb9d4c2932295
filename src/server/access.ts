import type { HttpBindings } from "@hono/node-server"
import { type Context, Hono, type MiddlewareHandler } from "hono"
import { getCookie, setCookie } from "hono/cookie"
import { DAY, SECOND } from "../core/time.ts"
import { REFUSAL_WINDOW, type Refusals } from "./limits.ts"
import { Refusal } from "./refusal.ts"
import type { Token } from "./token.ts"

export interface Gate {
  readonly token: Token
  readonly refusals: Refusals
  /** The address that the server listens on. */
  readonly host: string
  /** Where people reach it, when that is elsewhere: behind a proxy, or by a name. */
  readonly publicUrl?: URL
}

export type NodeApp = { Bindings: HttpBindings }

const LOGIN_LASTS = 90 * DAY

function isLoopback(host: string): boolean {
  return /^((.+\.)?localhost|127(\.\d+){3}|\[?::1\]?)$/i.test(host)
}

/** A page elsewhere can point a name of its own at loopback. On a network, any name may be the right one, unless one is given. */
function isOwnName(name: string, { host, publicUrl }: Gate): boolean {
  if (isLoopback(name) || name === publicUrl?.hostname) return true
  const isAddress = /^([\d.]+|\[.+\])$/.test(name)
  return !isLoopback(host) && (isAddress || !publicUrl || name === host)
}

export function checkHost(gate: Gate): MiddlewareHandler {
  return (c, next) => {
    const { hostname } = new URL(c.req.url)
    if (isOwnName(hostname, gate)) return next()
    throw new Refusal(
      403,
      `This server does not answer to the name ${hostname}.`,
      "If that is its name, start it with --url and its address.",
    )
  }
}

/** A browser sends its cookie along with requests that other sites make, also sites on other ports of this host. */
function checkOrigin(c: Context, { publicUrl }: Gate): void {
  const origin = c.req.header("origin")
  if (origin === undefined || origin === publicUrl?.origin) return
  if (URL.canParse(origin) && new URL(origin).host === new URL(c.req.url).host) return
  throw new Refusal(403, "A page of another site made this request.", "Use the dashboard, or send no Origin.")
}

/** Cookies are shared between the ports of a host. */
function cookieName(c: Context<NodeApp>): string {
  return `stopgap-${c.env.incoming.socket.localPort}`
}

function refusal(c: Context<NodeApp>, { refusals }: Gate, offered: string | undefined): Refusal {
  if (offered !== undefined && refusals.isTooMany(c.env.incoming.socket.remoteAddress)) {
    c.header("retry-after", String(REFUSAL_WINDOW / SECOND))
    return new Refusal(429, "Too many wrong tokens have come from this address.", "Wait, then try again.")
  }
  c.header("www-authenticate", 'Bearer realm="Stopgap"')
  return new Refusal(
    401,
    offered === undefined ? "This needs the access token." : "That is not the access token.",
    "Send it as Authorization: Bearer TOKEN, or open the link that `stopgap url --login` prints.",
  )
}

export function requireToken(gate: Gate): MiddlewareHandler<NodeApp> {
  return (c, next) => {
    const bearer = /^Bearer +(.+)$/i.exec(c.req.header("authorization") ?? "")?.[1]
    const offered = bearer ?? getCookie(c, cookieName(c))
    if (!gate.token.accepts(offered)) throw refusal(c, gate, offered)
    checkOrigin(c, gate)
    return next()
  }
}

/** Trades the token, from the link or the form, for a cookie, and takes it out of the address bar. */
export function loginRoutes(gate: Gate): Hono<NodeApp> {
  return new Hono<NodeApp>().on(["GET", "POST"], "/login", async (c) => {
    const typed = c.req.method === "POST" ? (await c.req.parseBody()).token : c.req.query("token")
    const offered = typeof typed === "string" ? typed.trim() : undefined
    if (!gate.token.accepts(offered)) throw refusal(c, gate, offered)
    checkOrigin(c, gate)
    setCookie(c, cookieName(c), gate.token.login, {
      httpOnly: true,
      sameSite: "Lax",
      secure: gate.publicUrl?.protocol === "https:" && gate.publicUrl.host === new URL(c.req.url).host,
      maxAge: LOGIN_LASTS / SECOND,
    })
    return c.redirect("/", 303)
  })
}
