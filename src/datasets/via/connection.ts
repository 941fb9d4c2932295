import { messageOf, StopgapError } from "../../core/errors.ts"
import { type Duration, spellDuration } from "../../core/time.ts"
import { after } from "../../host/pause.ts"
import { VERSION } from "../../package.ts"
import { hearGreeting, lineOf, type Reply, type Request, replyIn } from "./exchange.ts"
import type { FarProcess } from "./far-process.ts"

/** Carries requests to a far side, any number at once, and brings each its reply. */
export class Connection {
  private lastId = 0
  private readonly waiting = new Map<number, (reply: Reply) => void>()
  /** Nothing is sent until it has greeted, for until then a shell may be listening. */
  private held: string[] | undefined = []
  private trouble?: Reply["problem"]

  constructor(
    private readonly far: FarProcess,
    /** The `via` command, for messages. */
    private readonly route: string,
    patience: Duration,
  ) {
    const silence = new StopgapError(
      `No answer came within ${spellDuration(patience)}.`,
      "Check that the machine is up, and that via logs in without asking anything.",
    )
    const stopWaiting = after(patience, () => this.fail(silence))
    this.listen(stopWaiting)
      .catch((error) => this.fail(error))
      .finally(stopWaiting)
  }

  newId(): number {
    return ++this.lastId
  }

  async request<Value>(request: Request, signal: AbortSignal): Promise<Value> {
    signal.throwIfAborted()
    const { id } = request
    const cancel = (): void => this.cancel(id)
    signal.addEventListener("abort", cancel)
    const { value, problem } = await new Promise<Reply>((settle) => {
      if (this.trouble) return settle({ id, problem: this.trouble })
      this.waiting.set(id, settle)
      this.send(request)
    })
    signal.removeEventListener("abort", cancel)
    signal.throwIfAborted()
    if (problem) throw new StopgapError(`Via ${this.route}: ${problem.cause}`, problem.next)
    return value as Value
  }

  cancel(id: number): void {
    this.settle({ id })
    if (!this.trouble) this.send({ id, kind: "cancel" })
  }

  close(): Promise<void> {
    this.fail(new StopgapError("The connection is closed."))
    return this.far.stop()
  }

  private send(request: Request): void {
    if (this.held) this.held.push(lineOf(request))
    else this.far.send(lineOf(request))
  }

  private settle(reply: Reply): void {
    this.waiting.get(reply.id)?.(reply)
    this.waiting.delete(reply.id)
  }

  private fail(error: unknown): void {
    this.trouble ??= { cause: messageOf(error), next: error instanceof StopgapError ? error.next : undefined }
    for (const id of this.waiting.keys()) this.settle({ id, problem: this.trouble })
  }

  private async listen(onGreeting: () => void): Promise<never> {
    const { version, banner } = await hearGreeting(this.far.lines)
    onGreeting()
    if (!version) throw await this.far.whyEnded(banner)
    if (version !== VERSION) {
      throw new StopgapError(
        `The far side has Stopgap ${version}, and this is ${VERSION}.`,
        "Install the same version on both.",
      )
    }
    if (!this.trouble) for (const line of this.held ?? []) this.far.send(line)
    this.held = undefined
    for await (const line of this.far.lines) this.settle(replyIn(line))
    throw await this.far.whyEnded()
  }
}
