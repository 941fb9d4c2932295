import type { IncomingHttpHeaders } from "node:http"
import { StopgapError } from "../../core/errors.ts"
import type { DatasetPlan } from "../../core/plan/dataset.ts"
import type { Format } from "../../core/plan/reading.ts"
import { figure } from "../../core/words.ts"
import { headersFor, parseHttpUrl, streamHttp } from "../../host/http.ts"
import { formatByName, readInputs } from "../files/formats.ts"
import { type Input, spool } from "../files/input.ts"
import { locationOf } from "../files/listing.ts"
import type { Reading } from "../files/reading.ts"
import type { Context, Kind } from "../port.ts"

const MOST_PAGES = 10_000
const MOST_REDIRECTS = 10
const DEFAULT_HEADERS = { accept: "application/json, text/csv;q=0.9, */*;q=0.5", "accept-encoding": "gzip" }

const MEDIA_TYPES: readonly (readonly [RegExp, Format])[] = [
  [/ndjson|jsonl|json-?lines/i, "jsonl"],
  [/json/i, "json"],
  [/csv/i, "csv"],
  [/tab-separated/i, "tsv"],
]

/** The target of `rel="next"` in a Link header (RFC 8288). */
function nextLink({ link }: IncomingHttpHeaders): string | undefined {
  for (const [, target, parameters = ""] of String(link ?? "").matchAll(/<([^>]*)>((?:"[^"]*"|[^,"<])*)/g)) {
    const [, quoted, bare] = /;\s*rel\s*=\s*(?:"([^"]*)"|([^\s;]+))/i.exec(parameters) ?? []
    if ((quoted ?? bare)?.toLowerCase().split(/\s+/).includes("next")) return target
  }
  return undefined
}

/** A URL's path and query may hold secrets, so messages name only its host. */
function refusal(host: string, status: number, page: number): StopgapError {
  const isDenied = status === 401 || status === 403
  return new StopgapError(
    `${host} answered HTTP ${status}${page > 1 ? ` for page ${page}` : ""}.`,
    isDenied
      ? "Check the credentials in url and headers."
      : "Check the address, and that the service is well.",
  )
}

/** The user and password of the first URL go along to further pages, as its headers do, but only within its origin. */
function pageAt(link: string, from: string, first: URL): URL {
  const url = parseHttpUrl(link, from)
  if (url.origin === first.origin && !url.username) {
    url.username = first.username
    url.password = first.password
  }
  return url
}

async function* pages(plan: DatasetPlan, context: Context, reading: Reading): AsyncGenerator<Input> {
  const first = parseHttpUrl(locationOf(plan, context))
  const given = Object.entries(plan.headers ?? {}).map(([name, value]) => [
    name.toLowerCase(),
    context.secrets.expand(value),
  ])
  const headers = { ...DEFAULT_HEADERS, ...Object.fromEntries(given) }
  const visited = new Set<string>()

  for (let url: URL | undefined = first; url; ) {
    if (visited.has(url.href) || visited.size === MOST_PAGES) {
      const trouble = visited.has(url.href) ? "lead in a circle" : `number over ${figure(MOST_PAGES)}`
      throw new StopgapError(
        `The pages of ${first.host} ${trouble}.`,
        "Check its paging, or ask for larger pages.",
      )
    }
    const page = visited.add(url.href).size
    const reply = await streamHttp({
      url: url.href,
      headers: headersFor(url.href, first.href, headers),
      redirects: MOST_REDIRECTS,
      signal: context.signal,
    })
    if (reply.status < 200 || reply.status > 299) {
      for await (const _ of reply.body) break
      throw refusal(url.host, reply.status, page)
    }
    const label = `${page > 1 ? `Page ${page} of the` : "The"} reply of ${url.host}`
    const byType = MEDIA_TYPES.find(([type]) => type.test(reply.headers["content-type"] ?? ""))?.[1]
    reading.nextPage = undefined
    reading.signOfMore = undefined
    yield {
      path: await spool(reply.body, label, context),
      label,
      format: byType ?? formatByName(url.pathname),
    }
    if (plan.pages === "first") return
    const link: string | undefined = nextLink(reply.headers) ?? reading.nextPage
    if (link === undefined && reading.signOfMore) {
      throw new StopgapError(
        `${label} shows by its ${reading.signOfMore} that there are more rows, but has no link to them.`,
        "Ask for a larger page, fetch them all with a command, or set pages: first (--pages) if one is enough.",
      )
    }
    url = link === undefined ? undefined : pageAt(link, reply.url, first)
  }
}

export default {
  open: (plan, context) => readInputs((reading) => pages(plan, context, reading), plan, context),
} satisfies Kind
