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
