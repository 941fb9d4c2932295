import type { Plan } from "../core/plan/plan.ts"
import { credentialsIn, VARIABLE } from "../core/redaction.ts"
import { answer, listing, type Sides } from "../datasets/via/answers.ts"
import { greeting, lineOf, linesIn, type Part, type Request, requestIn } from "../datasets/via/exchange.ts"
import { secretsOf } from "../host/secrets.ts"
import { VERSION } from "../package.ts"
import type { Setting } from "../project.ts"
import { problemOf } from "./observer.ts"
import { type Reading, reading, step } from "./reading.ts"

/** A request that has not had its last reply. */
interface Call {
  readonly stop: AbortController
  parts?: AsyncGenerator<Part>
}

/** Answers the requests of a Stopgap on another machine. */
class FarSide {
  private readonly calls = new Map<number, Call>()
  private readonly sides: Sides = new Map()

  constructor(private readonly within: Reading) {}

  /** Resolves to the reply's value. */
  async take(request: Request): Promise<unknown> {
    const call = this.calls.get(request.id) ?? { stop: new AbortController() }
    const { signal } = call.stop
    this.calls.set(request.id, call)
    // The asker keeps the time, and cancels.
    return step(
      { ...this.within, redact: this.within.secrets.redactor(), signal },
      undefined,
      async (own) => {
        const context = { ...own, signal }
        if (request.kind === "ask")
          return answer(request, this.sides, context).finally(() => this.calls.delete(request.id))
        if (request.kind === "list") call.parts = listing(request, this.sides, context)
        return (await call.parts?.next())?.value ?? null
      },
    )
  }

  cancel(id: number): void {
    const call = this.calls.get(id)
    this.calls.delete(id)
    call?.stop.abort()
    call?.parts?.return(undefined).catch(() => {})
  }

  cancelAll(): void {
    for (const id of this.calls.keys()) this.cancel(id)
  }
}

/**
 * Serves `input` until it ends. Paths resolve from `dir`, and variables from this machine's environment and the
 * `env_file` of its own config. What they hold is hidden from every message that goes back.
 */
export function serveFarSide(
  setting: Setting,
  dir: string,
  input: AsyncIterable<string>,
  write: (text: string) => void,
): Promise<void> {
  const hidden = {
    names: [...setting.plan.secrets.names],
    literals: [...setting.plan.secrets.literals],
  } satisfies Plan["secrets"]
  const secrets = secretsOf({ ...setting.plan, secrets: hidden }, process.env)
  const noteSecretsIn = (written: string): void => {
    hidden.names.push(...Array.from(written.matchAll(VARIABLE), ([, name]) => String(name)))
    hidden.literals.push(...credentialsIn(written))
  }

  return reading({ ...setting, secrets, plan: { ...setting.plan, dir } }, undefined, async (within) => {
    const farSide = new FarSide(within)
    write(greeting(VERSION))
    try {
      for await (const line of linesIn(input)) {
        const request = requestIn(line)
        const { id } = request
        if (request.kind === "ask" && request.name === "describe") {
          for (const written of [request.plan.location, ...Object.values(request.plan.headers ?? {})])
            noteSecretsIn(String(written))
        }
        if (request.kind === "cancel") farSide.cancel(id)
        else
          farSide.take(request).then(
            (value) => write(lineOf({ id, value })),
            // Any other error is the cancelling of a request, whose reply nobody waits for.
            (error) => error.name === "AbortError" || write(lineOf({ id, problem: problemOf(error) })),
          )
      }
    } finally {
      farSide.cancelAll()
    }
  })
}
