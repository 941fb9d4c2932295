import { StopgapError } from "../../core/errors.ts"
import { own, suggestion } from "../../core/names.ts"
import { listed, shortened } from "../../core/words.ts"
import { isList, isObject, type Json, type JsonObject, numberIn, stringifyExactly } from "./exact-json.ts"

const DEEPEST_LIST = 4
const FAILED_STATUS = /^([45]\d\d|error|fail)$/i
const USUAL_FOR_ROWS = /(^|\.)(data|items|results?|rows|records|values?|entries|issues|features|hits|nodes)$/i
const SELDOM_ROWS = /(^|\.)_?(links|included|columns|fields|meta(data)?|pagination)(\.|$)/i
const NEVER_ROWS = /^(errors?|warnings?)$/i
const NEXT_PAGE = [
  "next",
  "next_page",
  "next_page_url",
  "@odata.nextLink",
  "links.next",
  "paging.next",
  "_links.next.href",
]
const PAGING_PLACES = [
  "",
  "meta",
  "meta.pagination",
  "pagination",
  "paging",
  "page_info",
  "pageInfo",
  "response_metadata",
]
const HAS_MORE = /^(has_?more|has_?next(_?page)?|more)$/i
const NEXT_TOKEN = /^(next|next_?(cursor|page|offset|(page_?)?token)|continuation_?token)$/i
const TOTAL_ROWS = /^total_?(count|results|items|entries|records|size)$/i
/** Beside one of these, a bare `total` counts rows. Without, it may as well be a sum of money. */
const PAGE_SIZE = /^(limit|offset|page|per_?page|page_?size|start_?at|max_?results|skip)$/i
/** All that an API's refusal is made of. */
const COMPLAINT =
  /^(errors?|error_?\w+|message|detail|documentation_url|status(_?code)?|code|ok|success|data|title|type|instance|path|timestamp|(request|trace)_?id)$/i

/** Follows a dotted path, in which a key may itself hold dots. */
function valueAt(value: Json | undefined, path: string): Json | undefined {
  if (path === "") return value
  if (typeof value !== "object" || value === null) return undefined
  const [first = "", ...rest] = path.split(".")
  if (isList(value)) return valueAt(value[Number(first)], rest.join("."))
  return own(value, path) ?? valueAt(own(value, first), rest.join("."))
}

/** The paths of the lists that could be rows: those of records, of rows of cells, or of nothing. */
function listsIn(object: JsonObject, prefix = "", depth = 1): string[] {
  return Object.entries(object).flatMap(([key, value]) => {
    if (NEVER_ROWS.test(key)) return []
    if (isList(value)) {
      const holdsRows = value.every((item) => typeof item === "object") || USUAL_FOR_ROWS.test(key)
      return holdsRows ? [prefix + key] : []
    }
    return isObject(value) && depth < DEEPEST_LIST ? listsIn(value, `${prefix}${key}.`, depth + 1) : []
  })
}

/** `{ "a": {…}, "b": {…} }`, where the records have the same fields, is a table whose keys are a column. */
function keyedRecords(object: JsonObject): Json[] | undefined {
  const entries = Object.entries(object)
  const first = entries[0]?.[1]
  if (!isObject(first)) return entries.length ? undefined : []
  const isAlike = (value: Json): boolean => isObject(value) && Object.keys(value).some((key) => key in first)
  if (!entries.every(([, value]) => isAlike(value))) return undefined
  return entries.map(([key, value]) => ({ key, ...(value as JsonObject) }))
}

function refuseComplaint(document: JsonObject, label: string): void {
  const { error, errors, message, detail, data, status, ok, success } = document
  const hasFailed =
    ok === false || success === false || FAILED_STATUS.test(numberIn(status ?? null) ?? String(status))
  const isBare = "documentation_url" in document || Object.keys(document).length === 1
  const complaint = error || (isList(errors) && errors[0]) || ((hasFailed || isBare) && (message || detail))
  const hasData = isList(data) ? data.length > 0 : Boolean(data)
  if (!complaint || hasData || !Object.keys(document).every((key) => COMPLAINT.test(key))) return
  throw new StopgapError(
    `${label} is an error message, not data: ${shortened(stringifyExactly(complaint), 200)}.`,
    "Check the request that it answers.",
  )
}

function rowsAt(document: Json, path: string, label: string): readonly Json[] {
  const found = valueAt(document, path.replace(/^\$?\.?|\[\*?\]$/g, ""))
  if (isList(found)) return found
  if (isObject(found)) return keyedRecords(found) ?? [found]
  const lists = isObject(document) ? listsIn(document) : []
  throw new StopgapError(
    `${label} has no rows at "${path}".`,
    lists.length ? suggestion(path, lists) : "Correct rows_at (--rows-at), or remove it.",
  )
}

function obviousRows(document: JsonObject, label: string): readonly Json[] {
  const lists = listsIn(document)
  const usual = lists.filter((list) => USUAL_FOR_ROWS.test(list) && !SELDOM_ROWS.test(list))
  const keyed = usual.length === 1 ? undefined : keyedRecords(document)
  if (lists.length === 0 || (keyed && keyed.length > 1)) return keyed ?? [document]
  const likely = [usual, lists.filter((list) => !SELDOM_ROWS.test(list))].find(({ length }) => length > 0)
  const [only, rival] = likely ?? lists
  if (only !== undefined && rival === undefined) return rowsAt(document, only, label)
  throw new StopgapError(
    `${label} has several lists: ${listed(lists, 8)}.`,
    "Name the one with the rows in rows_at (--rows-at).",
  )
}

/** The rows of a document: those at `path`, its one obvious list, or else the document itself as one record. */
export function rowsOf(document: Json, path: string | undefined, label: string): readonly Json[] {
  if (isObject(document)) refuseComplaint(document, label)
  if (path !== undefined) return rowsAt(document, path, label)
  if (isList(document)) return document
  if (isObject(document)) return obviousRows(document, label)
  throw new StopgapError(
    `${label} holds only ${shortened(stringifyExactly(document), 60)}, not records.`,
    "Check what writes it.",
  )
}

/** Where a page says that the next one is. */
export function nextPageOf(document: Json): string | undefined {
  const links = NEXT_PAGE.map((path) => valueAt(document, path))
  return links.find((link): link is string => typeof link === "string" && /^(https?:\/)?\/|^\?/.test(link))
}

/** The field by which a page with no link to the next shows that there is one, after `rowsSoFar`. */
export function signOfMore(document: Json, rowsSoFar: number): string | undefined {
  const fields = PAGING_PLACES.map((path) => valueAt(document, path))
    .filter(isObject)
    .flatMap(Object.entries)
  if (fields.some(([name, value]) => HAS_MORE.test(name) && value === false)) return undefined
  const isPaged = fields.some(([name]) => PAGE_SIZE.test(name))
  const showsMore = ([name, value]: [string, Json]): boolean => {
    if (HAS_MORE.test(name)) return value === true
    if (NEXT_TOKEN.test(name)) return Boolean(value) && numberIn(value) !== "0"
    return (TOTAL_ROWS.test(name) || (isPaged && name === "total")) && Number(numberIn(value)) > rowsSoFar
  }
  return fields.find(showsMore)?.[0]
}
