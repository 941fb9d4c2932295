import { distance } from "fastest-levenshtein"
import { byCodePoint } from "../words.ts"

/** Longer runs of digits than this sort as text. */
export const SORTED_DIGITS = 20

function naturalKey(id: string): string {
  return id.replace(/\d+/g, (digits) => digits.padStart(SORTED_DIGITS, "0"))
}

/** 1.9 before 1.10. Ids are text all the same: 007 and 7 are neighbours, not equals. */
export function naturally(a: string, b: string): number {
  return byCodePoint(naturalKey(a), naturalKey(b)) || byCodePoint(a, b)
}

/** Keeps the first few of any number of items, in bounded memory. */
export class FirstFew<Item> {
  private items: Item[] = []
  private last: Item | undefined

  constructor(
    private readonly most: number,
    private readonly order: (a: Item, b: Item) => number,
  ) {}

  add(item: Item): void {
    if (this.last !== undefined && this.order(item, this.last) >= 0) return
    if (this.items.push(item) >= 2 * this.most) this.last = this.list().at(-1)
  }

  list(): Item[] {
    this.items = this.items.sort(this.order).slice(0, this.most)
    return this.items
  }
}

const NEAREST_SHOWN = 5

function bare(id: string): string {
  return id.toLowerCase().replace(/^[\s#]+|(?<!\d)0+(?=\d)|\s+$/g, "")
}

function sharedStart(a: string, b: string): number {
  let length = 0
  while (length < a.length && a[length] === b[length]) length++
  return length
}

/** The ids that someone may have meant: first those that differ only in letter case, a # or leading zeros. */
export function nearestIds(typed: string, known: readonly string[]): string[] {
  const wanted = bare(typed)
  const nearest = new FirstFew<{ readonly id: string; readonly far: number }>(
    NEAREST_SHOWN,
    (a, b) => a.far - b.far || naturally(a.id, b.id),
  )
  let farthest = Number.POSITIVE_INFINITY
  for (const id of new Set(known)) {
    const other = bare(id)
    if (Math.abs(other.length - wanted.length) >= farthest) continue
    // Of equally distant ids, those that start alike are the neighbours: 4.1 is nearer to 4.2 than 1.2 is.
    const far = distance(wanted, other) + 1 / (2 + sharedStart(wanted, other))
    if (far > farthest) continue
    nearest.add({ id, far })
    farthest = nearest.list()[NEAREST_SHOWN - 1]?.far ?? farthest
  }
  return nearest.list().map(({ id }) => id)
}
