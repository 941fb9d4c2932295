// https://healthchecks.io/docs/http_api/
import { type Ending, SUCCESS } from "../../core/ending.ts"
import { UUID } from "../../core/ping.ts"
import { type PingRequest, type Protocol, type Reply, reply } from "./protocol.ts"

const BY_UUID = /^([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})(?:\/(start|fail|log|\d+)?)?$/
const BY_SLUG = /^([\w-]+)\/([\w-]+)(?:\/(start|fail|log|\d+))?$/

/** Clients such as runitor cut their output to `Ping-Body-Limit`. A longer body is still read whole. */
const ACCEPTED = { "Ping-Body-Limit": 10_000, "Access-Control-Allow-Origin": "*" }
const FAILED: Ending = { kind: "threw", cause: "it sent a fail ping" }

const text = (status: number, body: string): Reply => reply(status, "text/html", body)
const NOT_FOUND = text(404, "not found")
const BAD_URL = text(400, "invalid url format")
const BAD_RID = text(400, "invalid uuid format")

function saysOf(suffix: string | undefined): PingRequest["says"] {
  if (suffix === undefined) return SUCCESS
  if (suffix === "start" || suffix === "log") return suffix
  return suffix === "fail" ? FAILED : { kind: "exited", code: Number(suffix) }
}

function requestOf(
  secret: string,
  slug: string | undefined,
  suffix: string | undefined,
  query: URLSearchParams,
): PingRequest {
  const rid = query.get("rid") ?? undefined
  const fault = Number(suffix) > 255 ? BAD_URL : rid === undefined || UUID.test(rid) ? undefined : BAD_RID
  return { secret, slug, says: saysOf(suffix), rid, mayCreate: query.get("create") === "1", fault }
}

export const healthchecks: Protocol = {
  parse(path, query) {
    const [, uuid, uuidSuffix] = BY_UUID.exec(path) ?? []
    if (uuid) return requestOf(uuid, undefined, uuidSuffix, query)
    const [, key, slug, suffix] = BY_SLUG.exec(path) ?? []
    if (!key || !slug) return NOT_FOUND
    return slug === slug.toLowerCase() ? requestOf(key, slug, suffix, query) : BAD_URL
  },
  hasBody: true,
  ok: reply(200, "text/html", "OK", ACCEPTED),
  created: reply(201, "text/html", "Created", ACCEPTED),
  unknown: NOT_FOUND,
  refusal: text,
}
