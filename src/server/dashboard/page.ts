import type { Child } from "hono/jsx"
import { StopgapError } from "../../core/errors.ts"
import type { Project } from "../../project.ts"
import type { Survey } from "../../watch/survey.ts"

/** One request for a page. */
export interface Visit {
  readonly project: Project
  readonly survey: Survey
  /** What `:name` stands for in the page's path. */
  readonly name: string
  readonly url: URL
  /** The browser shows this page already, and is only bringing it up to date. */
  readonly isRefresh: boolean
  readonly signal: AbortSignal
}

export interface View {
  readonly title: string
  readonly body: Child
}

/** A page is one file that exports one of these, and one line in pages.ts. */
export interface Page {
  readonly path: string
  /** Its name in the navigation bar, if it has a place there. */
  readonly tab?: string
  /** Default: the tab is always shown. */
  hasTab?(visit: Visit): boolean
  render(visit: Visit): View | Promise<View>
}

/** What a page throws when its address names nothing. */
export class NotFound extends StopgapError {}
