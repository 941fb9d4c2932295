const LARGEST_GROUP = 1024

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
    // Whatever else the event loop has ready joins this group.
    await new Promise((resume) => setImmediate(resume))
    if (this.open?.items === items) this.open = undefined
    return this.write(items)
  }
}
