import type { ContentfulStatusCode } from "hono/utils/http-status"
import { StopgapError } from "../core/errors.ts"

/** An error that knows its HTTP status. */
export class Refusal extends StopgapError {
  constructor(
    readonly status: ContentfulStatusCode,
    message: string,
    next?: string,
  ) {
    super(message, next)
  }
}

/** Whether a rule has said no. An error with a cause below it is the store's or the system's. */
export function isVerdict(error: unknown): error is StopgapError {
  return error instanceof StopgapError && error.cause === undefined
}
