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
/** Past this many, an id is weighed only if it has half of what was typed. */
const ALWAYS_WEIGHED = 300

function bare(id: string): string {
  return id.toLowerCase().replace(/^#|(?<!\d)0+(?=\d)/g, "")
}

function sharedStart(a: string, b: string): number {
  let length = 0
  while (length < a.length && a[length] === b[length]) length++
  return length
}

/** One edit leaves one half of an id whole, so this finds every id that is one edit away, and few others. */
function eitherHalf(wanted: string): RegExp {
  const middle = Math.ceil(wanted.length / 2)
  const [head, tail] = [wanted.slice(0, middle), wanted.slice(middle)].map((half) =>
    half.replace(/\W/g, "\\$&").replace(/\d+/g, "0*$&"),
  )
  return new RegExp(`${head}|${tail}$`, "i")
}

/** The ids that someone may have meant: first those that differ only in letter case, a # or leading zeros. */
export function nearestIds(typed: string, known: readonly string[]): string[] {
  const wanted = bare(typed)
  const half = eitherHalf(wanted)
  const nearest = new FirstFew<{ readonly id: string; readonly far: number }>(
    NEAREST_SHOWN,
    (a, b) => a.far - b.far || naturally(a.id, b.id),
  )
  for (const id of new Set(known.filter((id, at) => at < ALWAYS_WEIGHED || half.test(id)))) {
    const other = bare(id)
    // Of equally distant ids, those that start alike are the neighbours: 4.1 is nearer to 4.2 than 1.2 is.
    nearest.add({ id, far: distance(wanted, other) + 1 / (2 + sharedStart(wanted, other)) })
  }
  return nearest.list().map(({ id }) => id)
}
