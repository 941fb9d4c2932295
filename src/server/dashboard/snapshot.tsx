import type { Sql } from "../../store/port.ts"
import { findingsAbout } from "../../watch/status.ts"
import type { Survey } from "../../watch/survey.ts"
import { overview } from "./pages/overview.tsx"
import { Layout } from "./parts/layout.tsx"

/** The overview as one file that needs nothing else, and that goes on counting its ages when it is opened later. */
export async function snapshotOf(store: Sql, whole: Survey, only?: string): Promise<string> {
  const survey = { ...whole, findings: findingsAbout(whole.findings, only ? [only] : []) }
  const { title, body } = await overview(store, survey, { only })
  return String(
    <Layout title={title} survey={survey}>
      {body}
    </Layout>,
  )
}
