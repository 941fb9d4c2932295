import { explain, StopgapError } from "../core/errors.ts"
import { connect } from "../open.ts"
import { deliverDue } from "../outbox/deliver.ts"
import type { Project, Setting } from "../project.ts"
import { unreachableStore } from "../store/unreachable.ts"

/** The store of a long-lived program: opened again for as long as that fails, and closed only once nothing uses it. */
export class Connection {
  private opening: Promise<Project> | undefined
  private closing: Promise<void> | undefined
  private isClosed = false
  private readonly underWay = new Set<Promise<unknown>>()

  constructor(
    readonly setting: Setting,
    readonly warn: (message: string) => void,
  ) {}

  /** While the store is out of reach, `work` is still called, and every query of its fails with the cause. */
  use<Result>(work: (project: Project) => Promise<Result>): Promise<Result> {
    if (this.isClosed)
      return Promise.reject(new StopgapError("Stopgap has been closed.", "Call open() again."))
    const result = this.project().then(work)
    const settled: Promise<unknown> = result.catch(() => {}).then(() => this.underWay.delete(settled))
    this.underWay.add(settled)
    return result
  }

  /** Starts on whatever is due, without waiting for it. What fails stays in the outbox, where `undelivered` shows it. */
  deliverSoon(): void {
    if (Object.keys(this.setting.plan.channels).length === 0) return
    this.use(deliverDue).catch((error) => this.warn(explain(error)))
  }

  /** A run under way may still send, and its end sets off a delivery: this waits for those too. */
  async idle(): Promise<void> {
    while (this.underWay.size > 0) await Promise.all(this.underWay)
  }

  close(): Promise<void> {
    this.closing ??= this.finish()
    return this.closing
  }

  private project(): Promise<Project> {
    this.opening ??= connect(this.setting).catch((error) => {
      this.opening = undefined
      return { ...this.setting, store: unreachableStore(error) }
    })
    return this.opening
  }

  private async finish(): Promise<void> {
    if (this.opening) this.deliverSoon()
    await this.idle()
    this.isClosed = true
    await (await this.opening)?.store.close()
  }
}
