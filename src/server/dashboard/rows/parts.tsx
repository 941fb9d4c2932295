import type { Child } from "hono/jsx"
import type { DatasetState } from "../../../core/dataset-state.ts"
import { explain, StopgapError } from "../../../core/errors.ts"
import type { DatasetPlan } from "../../../core/plan/dataset.ts"
import type { Visit } from "../page.ts"
import { Notice, Prose } from "../parts/basics.tsx"
import type { JSX } from "../parts/frame.ts"

/** Columns that hold a whole document. It is left out of lists, and shown as Markdown in an open row. */
export function isDocument(column: string): boolean {
  return /^(body|markdown)$/i.test(column)
}

/** The columns that tell one row from another, if any do. */
export function keyOf({ key, kind }: DatasetPlan): readonly string[] {
  return key.length === 0 && (kind === "notes" || kind === "folder") ? ["path"] : key
}

interface SlotProps {
  /** The page whose slot holds what belongs in this one. */
  readonly from: string
  readonly state: DatasetState | undefined
  readonly content?: Child
}

/**
 * Reading rows is costly, so a live update leaves this part alone until the dataset's contents change.
 * Without `content`, the browser fetches it once the page is shown.
 */
export function RowsSlot({ from, state, content }: SlotProps): JSX.Element {
  return (
    <div
      id="rows"
      data-from={from}
      data-version={state?.look?.digest ?? "unknown"}
      aria-busy={content ? undefined : "true"}
    >
      {content ?? (
        <p class="card empty">
          <a href={from}>Reading the rows…</a>
        </p>
      )}
    </div>
  )
}

/** The slot of the page that was asked for, filled. A dataset's trouble is shown in place of its rows. */
export async function filledSlot(
  { project, survey, name, url, isRefresh }: Visit,
  fill: () => Promise<Child>,
): Promise<JSX.Element> {
  const content = isRefresh
    ? undefined
    : await fill().catch((error: unknown) => {
        if (!(error instanceof StopgapError)) throw error
        return (
          <Notice tone="bad">
            <Prose text={project.secrets.redactor()(explain(error))} />
          </Notice>
        )
      })
  return <RowsSlot from={url.pathname + url.search} state={survey.datasets.get(name)} content={content} />
}
