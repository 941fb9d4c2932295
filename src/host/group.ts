const LARGEST_GROUP = 1024
const MOST_GATHERING_TURNS = 5

const endOfTurn = (): Promise<void> => new Promise((resume) => setImmediate(resume))

/** Lets the event loop turn until a whole turn has added nothing. Those just answered are often back by then. */
async function gathered(items: readonly unknown[]): Promise<void> {
  await endOfTurn()
  for (let turns = 0, seen = 0; turns < MOST_GATHERING_TURNS && items.length > seen; turns++) {
    seen = items.length
    await endOfTurn()
  }
}

/** Group commit: all that is added while one group is being written goes in the next, and shares its one flush to disk. */
export class GroupWriter<Item, Result> {
  /** The group that is still gathering. */
  private open: { readonly items: Item[]; readonly written: Promise<Result> } | undefined
  private last: Promise<unknown> = Promise.resolve()

  constructor(private readonly write: (items: readonly Item[]) => Promise<Result>) {}

  /** `written` is the outcome for the whole group, in which the item has the place `index`. */
  add(item: Item): { readonly written: Promise<Result>; readonly index: number } {
    if (!this.open || this.open.items.length >= LARGEST_GROUP) {
      const items: Item[] = []
      this.open = { items, written: this.writeInTurn(items, this.last) }
      this.last = this.open.written.catch(() => {})
    }
    return { written: this.open.written, index: this.open.items.push(item) - 1 }
  }

  async idle(): Promise<void> {
    await this.last
  }

  private async writeInTurn(items: readonly Item[], before: Promise<unknown>): Promise<Result> {
    await before
    await gathered(items)
    if (this.open?.items === items) this.open = undefined
    return this.write(items)
  }
}
