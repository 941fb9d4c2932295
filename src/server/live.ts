import type { Project } from "../project.ts"
import type { Watcher } from "../watch/watcher.ts"

/** What the routes are handed. */
export interface Live {
  /** As the config now stands. Ask again for each request. */
  project(): Project
  /** Differs soon after anything has changed that a page shows, whichever process changed it. */
  revision(): string
  /** Says that a request has changed something. */
  changed(): void
  readonly watcher: Watcher
  readonly warn: (message: string) => void
}
