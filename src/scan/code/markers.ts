import { earlyMarker, type Marker, type Work } from "../habits.ts"
import type { Flaw, Place } from "../model.ts"

/** Watches the order of markers and work in a program. Only lines of one block are known to run in their order. */
export class MarkerWatch {
  #marker: Marker | undefined
  #lastWork: Work | undefined
  #lines: string[] | undefined

  constructor(
    private readonly code: string,
    private readonly origin: Place,
  ) {}

  mark(path: string, place: Place): void {
    this.#marker = { ...place, path, follows: this.#lastWork }
  }

  work(work: Work | undefined): Flaw | undefined {
    if (!work) return undefined
    this.#lastWork = work
    const flaw =
      this.#marker && this.#leadsTo(this.#marker, work) ? earlyMarker(this.#marker, work) : undefined
    if (flaw) this.#marker = undefined
    return flaw
  }

  #leadsTo(from: Place, to: Place): boolean {
    this.#lines ??= this.code.split("\n")
    const lines = this.#lines.slice(from.line - this.origin.line, to.line - this.origin.line + 1)
    const [first = 0, ...rest] = lines.map((line) => line.search(/\S/)).filter((indent) => indent >= 0)
    return rest.every((indent) => indent >= first) && !lines.some((line) => /\b(def|function)\b/.test(line))
  }
}
