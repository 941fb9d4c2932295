// Uptime Kuma's push monitor: server/routers/api-router.js
import { type Ending, SUCCESS } from "../../core/ending.ts"
import { shortened } from "../../core/words.ts"
import { type Protocol, type Reply, reply } from "./protocol.ts"

const LONGEST_PING_MS = 100_000_000_000
const LONGEST_REASON = 1000

const refusal = (status: number, msg: string): Reply =>
  reply(status, "application/json", JSON.stringify({ ok: false, msg }))
const OK = reply(200, "application/json", JSON.stringify({ ok: true }))
const NOT_FOUND = refusal(404, "Monitor not found or not active.")
const BAD_PING = refusal(404, `Invalid ping value. Must be between 0 and ${LONGEST_PING_MS} ms.`)

export const kuma: Protocol = {
  parse(secret, query) {
    if (!/^[\w.~-]+$/.test(secret)) return NOT_FOUND
    const ping = Number.parseFloat(query.get("ping") ?? "")
    if (ping < 0 || ping > LONGEST_PING_MS) return BAD_PING
    const written = query.get("msg")
    const message = written && written !== "OK" ? written : undefined
    const down: Ending = {
      kind: "threw",
      cause: shortened(message ?? "it reported itself down", LONGEST_REASON),
    }
    const notes = [message, ping ? `ping: ${ping} ms` : undefined].filter((note) => note !== undefined)
    return {
      secret,
      says: (query.get("status") || "up") === "up" ? SUCCESS : down,
      body: message === undefined ? undefined : Buffer.from(message),
      notes: notes.length > 0 ? notes : undefined,
    }
  },
  hasBody: false,
  ok: OK,
  created: OK,
  unknown: NOT_FOUND,
  refusal,
}
