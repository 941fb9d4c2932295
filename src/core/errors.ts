/** Trouble that the user can act on: the cause, then the next step. Shown without a stack trace. */
export class StopgapError extends Error {
  override readonly name: string = "StopgapError"

  constructor(
    message: string,
    readonly next?: string,
    options?: ErrorOptions,
  ) {
    super(message, options)
  }

  /** The CLI's two bundles each hold a copy of this class, and errors pass between them. */
  static override [Symbol.hasInstance](value: unknown): boolean {
    // biome-ignore lint/complexity/noThisInStatic: a subclass must keep the ordinary test
    const { prototype } = this
    const isCopy =
      prototype === StopgapError.prototype && value instanceof Error && value.name === "StopgapError"
    return isCopy || Object.prototype.isPrototypeOf.call(prototype, value as object)
  }
}

export function messageOf(error: unknown): string {
  // A refused connection to a name with several addresses has its causes inside, and no message of its own.
  if (error instanceof AggregateError && !error.message) return messageOf(error.errors[0])
  return error instanceof Error ? error.message : String(error)
}

/** The cause and, where there is one, the next step, on one line. */
export function explain(error: unknown): string {
  return error instanceof StopgapError && error.next ? `${error.message} ${error.next}` : messageOf(error)
}

/** The `code` of a system or driver error, such as ENOENT. */
export function codeOf(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | undefined)?.code
  return typeof code === "string" ? code : undefined
}
