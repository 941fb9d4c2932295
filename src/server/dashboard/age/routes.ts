import { Hono } from "hono"
import { type AgeBasis, type AgeLine, ageBasisOf, ageLine } from "../../../core/age-line.ts"
import { own } from "../../../core/names.ts"
import { isoTime } from "../../../core/time.ts"
import { datasetStates } from "../../../measure/states.ts"
import type { Project } from "../../../project.ts"
import type { Live } from "../../live.ts"

interface PublicAge extends AgeLine {
  readonly name: string
  readonly rows: number | null
  readonly checkedAt: string | null
  /** What /age.js counts the days from. */
  readonly basis: AgeBasis | null
}

/** An age that is cached is an old answer. */
const HEADERS = {
  "Access-Control-Allow-Origin": "*",
  "Cross-Origin-Resource-Policy": "cross-origin",
  "Cache-Control": "no-store",
}

/** Undefined both for a private dataset and for none, so that no name is given away. */
async function publicAge({ plan, store, clock }: Project, name: string): Promise<PublicAge | undefined> {
  const dataset = own(plan.datasets, name)
  if (!dataset?.public) return undefined
  const state = await datasetStates.get(store, name)
  const basis = ageBasisOf(dataset, state) ?? null
  return {
    name,
    rows: basis?.rows ?? null,
    ...ageLine(basis, clock()),
    checkedAt: isoTime(state?.observedAt),
    basis,
  }
}

export function ageRoutes(live: Live): Hono {
  return new Hono().get("/age/:file", async (c) => {
    const [, name = "", format] = /^(.+)\.(json|svg)$/.exec(c.req.param("file")) ?? []
    const age = await publicAge(live.project(), name)
    if (!age) {
      const next = "Mark the dataset public: true, and ask for /age/NAME.json or /age/NAME.svg."
      return c.json({ error: "There is no public dataset of that name.", next }, 404, HEADERS)
    }
    if (format === "json") return c.json(age, 200, HEADERS)
    const { badgeOf } = await import("./badge.tsx")
    return c.body(badgeOf(name, age), 200, { ...HEADERS, "Content-Type": "image/svg+xml" })
  })
}
