import { setMaxListeners } from "node:events"
import { explain } from "../core/errors.ts"

/** The work that a server does in the background. A failure is a warning, and the end waits for all of it. */
export class Tasks {
  private readonly stopping = new AbortController()
  private readonly underWay = new Set<Promise<void>>()
  readonly signal: AbortSignal = this.stopping.signal

  constructor(private readonly warn: (message: string) => void) {
    setMaxListeners(0, this.signal)
  }

  /** Never rejects. `failure` leads the warning. */
  watch(failure: string, work: Promise<unknown>): Promise<void> {
    const ended: Promise<void> = work
      .catch((error) => this.signal.aborted || this.warn(`${failure}: ${explain(error)}`))
      .then(() => void this.underWay.delete(ended))
    this.underWay.add(ended)
    return ended
  }

  stop(): void {
    this.stopping.abort()
  }

  async idle(): Promise<void> {
    while (this.underWay.size > 0) await Promise.all(this.underWay)
  }
}
