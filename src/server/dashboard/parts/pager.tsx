import { figure } from "../../../core/words.ts"
import { numberParam, withParams } from "../links.ts"
import type { JSX } from "./frame.ts"

/** One page of a long list. `param` holds its number in the address, and is also the id of its section. */
export interface Paging {
  readonly url: URL
  readonly param: string
  readonly size: number
  readonly page: number
  readonly total: number
}

export function paged<Item>(
  all: readonly Item[],
  url: URL,
  param: string,
  size: number,
): { items: Item[]; paging: Paging } {
  const page = Math.min(numberParam(url, param) ?? 1, Math.max(1, Math.ceil(all.length / size)))
  return {
    items: all.slice((page - 1) * size, page * size),
    paging: { url, param, size, page, total: all.length },
  }
}

export function Pager({ paging }: { paging: Paging | undefined }): JSX.Element | null {
  if (!paging || (paging.page === 1 && paging.total <= paging.size)) return null
  const { url, param, size, page, total } = paging
  const to = (other: number): string => `${withParams(url, { [param]: other })}#${param}`
  return (
    <div class="pager">
      <span>
        {figure(Math.min(total, (page - 1) * size + 1))}–{figure(Math.min(total, page * size))} of{" "}
        {figure(total)}
      </span>
      {page > 1 && (
        <a class="button" href={to(page - 1)}>
          Previous
        </a>
      )}
      {page * size < total && (
        <a class="button" href={to(page + 1)}>
          Next
        </a>
      )}
    </div>
  )
}
