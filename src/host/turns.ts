import type { Duration } from "../core/time.ts"
import { deadline } from "./deadline.ts"

/** Work that never overlaps itself. However often it is asked for while under way, it is done once more. */
export class Chore {
  private current: Promise<void> | undefined
  private isWanted = false

  /** `work` must not reject. */
  constructor(private readonly work: () => Promise<void>) {}

  get isBusy(): boolean {
    return this.current !== undefined
  }

  /** Resolves when there is nothing left to do. */
  request(): Promise<void> {
    this.isWanted = true
    this.current ??= this.repeat()
    return this.current
  }

  private async repeat(): Promise<void> {
    while (this.isWanted) {
      this.isWanted = false
      await this.work()
    }
    this.current = undefined
  }
}

/** Waits for `work`, but no longer than `patience`, or until `signal` aborts. Resolves to whether it has ended. */
export async function endsWithin(
  work: Promise<unknown>,
  patience: Duration,
  signal?: AbortSignal,
): Promise<boolean> {
  if (signal?.aborted) return false
  const limit = deadline(patience, signal)
  const gaveUp = new Promise<false>((resolve) => limit.signal.addEventListener("abort", () => resolve(false)))
  return Promise.race([work.then(() => true), gaveUp]).finally(limit.release)
}
