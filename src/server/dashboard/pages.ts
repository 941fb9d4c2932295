import type { Page } from "./page.ts"
import { datasetPage } from "./pages/dataset.tsx"
import { differencesPage } from "./pages/differences.tsx"
import { handoversPage } from "./pages/handovers.tsx"
import { incidentsPage } from "./pages/incidents.tsx"
import { jobPage } from "./pages/job.tsx"
import { mapPage } from "./pages/map.tsx"
import { nodesPage } from "./pages/nodes.tsx"
import { outboxPage } from "./pages/outbox.tsx"
import { overviewPage } from "./pages/overview.tsx"
import { rowPage } from "./pages/row.tsx"
import { rowsPage } from "./pages/rows.tsx"
import { runPage } from "./pages/run.tsx"

/** Those with a tab, in the order of the navigation bar. */
export const PAGES: readonly Page[] = [
  overviewPage,
  mapPage,
  incidentsPage,
  outboxPage,
  handoversPage,
  nodesPage,
  jobPage,
  runPage,
  datasetPage,
  rowsPage,
  rowPage,
  differencesPage,
]
