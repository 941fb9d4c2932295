import { datasetPath, numberParam } from "../links.ts"

/** Which rows a page shows. */
export interface RowQuery {
  readonly search?: string
  /** Each is `column=value` or `column!=value`. */
  readonly where: readonly string[]
  readonly sort?: string
  readonly descending?: boolean
  readonly offset: number
  readonly limit: number
}

export function rowQueryOf(
  url: URL,
  limit: number,
  offset: number = numberParam(url, "offset") ?? 0,
): RowQuery {
  const { searchParams } = url
  return {
    search: searchParams.get("search")?.trim() || undefined,
    where: searchParams.getAll("where").filter(Boolean),
    sort: searchParams.get("sort") || undefined,
    descending: searchParams.has("descending"),
    offset,
    limit,
  }
}

function paramsOf({ search, where = [], sort, descending, offset }: Partial<RowQuery>): string {
  const params = new URLSearchParams(where.map((condition) => ["where", condition]))
  if (search) params.set("search", search)
  if (sort) params.set("sort", sort)
  if (descending) params.set("descending", "1")
  if (offset) params.set("offset", String(offset))
  return params.size > 0 ? `?${params}` : ""
}

/** The first page of the list. */
export function rowsPath(dataset: string, query: Partial<RowQuery> = {}): string {
  return `${datasetPath(dataset)}/rows${paramsOf({ ...query, offset: 0 })}`
}

/** The one row at the query's offset. */
export function rowPath(dataset: string, query: Partial<RowQuery>): string {
  return `${datasetPath(dataset)}/row${paramsOf(query)}`
}
