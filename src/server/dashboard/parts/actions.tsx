// Each action is a form that browser/actions.ts posts to the API as JSON.
import type { PropsWithChildren } from "hono/jsx"
import type { Finding } from "../../../core/finding.ts"
import type { Instant } from "../../../core/time.ts"
import type { Project } from "../../../project.ts"
import { listMutes } from "../../../watch/mutes.ts"
import { Ago } from "./basics.tsx"
import type { JSX } from "./frame.ts"

const MUTE_LENGTHS = { "1h": "For an hour", "8h": "For 8 hours", "1d": "For a day", "7d": "For a week" }

export function apiPath(...segments: readonly string[]): string {
  return `/api/${segments.map(encodeURIComponent).join("/")}`
}

interface ActionProps {
  readonly to: string
  /** What to say once it has worked. */
  readonly done: string
  /** A question to ask first. */
  readonly confirm?: string
}

export function Action({ to, done, confirm, children }: PropsWithChildren<ActionProps>): JSX.Element {
  return (
    <form class="action" method="post" action={to} data-done={done} data-confirm={confirm}>
      {children}
    </form>
  )
}

export function MuteAction({ name, until }: { name: string; until: Instant | undefined }): JSX.Element {
  if (until !== undefined) {
    return (
      <Action to={apiPath("unmute", name)} done={`${name} is no longer muted.`}>
        <span class="muted">
          Mute ends <Ago at={until} />
        </span>
        <button type="submit">Unmute</button>
      </Action>
    )
  }
  return (
    <details class="menu">
      <summary class="button">Mute</summary>
      <Action to={apiPath("mute", name)} done={`Notices about ${name} are held back.`}>
        {Object.entries(MUTE_LENGTHS).map(([length, label]) => (
          <button type="submit" name="for" value={length}>
            {label}
          </button>
        ))}
      </Action>
    </details>
  )
}

export async function muteActionOf(project: Project, name: string): Promise<JSX.Element> {
  const mute = (await listMutes(project)).find(({ subject }) => subject === name)
  return <MuteAction name={name} until={mute?.until} />
}

function CursorActions({ job }: { job: string }): JSX.Element {
  const to = apiPath("jobs", job, "cursor")
  return (
    <>
      <Action to={to} done="The cursor stands, under the new version.">
        <button type="submit" name="action" value="keep">
          Keep the cursor
        </button>
      </Action>
      <Action
        to={to}
        done="The cursor is reset."
        confirm={`Reset the cursor? The next run of ${job} starts from the beginning.`}
      >
        <button type="submit" name="action" value="reset">
          Reset it
        </button>
      </Action>
      <Action to={to} done="The cursor is set.">
        <input name="value" aria-label="New cursor value" placeholder="New value" required />
        <button type="submit" name="action" value="set">
          Set
        </button>
      </Action>
    </>
  )
}

/** The decision that ends a finding, where there is one. */
export function remedyFor({ code, subject, sentence, next }: Finding): JSX.Element | undefined {
  if (code === "blocked")
    return (
      <div class="actions">
        <CursorActions job={subject} />
      </div>
    )
  // Only its rule knows whether accepting would end it: a declared limit cannot be accepted away.
  if (!`${sentence} ${next}`.includes(`stopgap accept ${subject}`)) return undefined
  return (
    <div class="actions">
      <Action to={apiPath("accept", subject)} done="Accepted.">
        <button type="submit">Accept as normal</button>
      </Action>
    </div>
  )
}
