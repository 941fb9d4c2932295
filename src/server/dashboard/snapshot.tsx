import type { Sql } from "../../store/port.ts"
import type { Survey } from "../../watch/survey.ts"
import { overview } from "./pages/overview.tsx"
import { Layout } from "./parts/layout.tsx"

/** The overview as one file that needs nothing else, and that goes on counting its ages when it is opened later. */
export async function snapshotOf(store: Sql, survey: Survey, only?: string): Promise<string> {
  const { title, body } = await overview(store, survey, { only })
  return String(
    <Layout title={title} survey={survey}>
      {body}
    </Layout>,
  )
}
