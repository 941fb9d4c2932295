import type { Child } from "hono/jsx"
import { nodeOf } from "../../../core/alerts/subject.ts"
import type { Finding } from "../../../core/finding.ts"
import { graphOf } from "../../../core/graph.ts"
import type { Plan, ReaderPlan } from "../../../core/plan/plan.ts"
import { figure } from "../../../core/words.ts"
import { subjectPath } from "../links.ts"
import { toneOf } from "../standing.ts"
import { Ago, Chip, Link, Pill, Prose } from "./basics.tsx"
import { type JSX, useFrame } from "./frame.ts"

const READERS_SHOWN = 3

export function readersAffected(plan: Plan, finding: Finding): ReaderPlan[] {
  const node = nodeOf(finding)
  return node ? graphOf(plan).readersOf(node) : []
}

export function FindingPills({ findings }: { findings: readonly Finding[] }): JSX.Element {
  return (
    <>
      {findings.map(({ code }) => (
        <Pill tone={toneOf(code)}>{code}</Pill>
      ))}
    </>
  )
}

function Affected({ readers }: { readers: readonly ReaderPlan[] }): JSX.Element | null {
  if (readers.length === 0) return null
  return (
    <p class="chips">
      Affects
      {readers.slice(0, READERS_SHOWN).map(({ kind, name }) => (
        <Chip kind={kind} name={name} />
      ))}
      {readers.length > READERS_SHOWN && `and ${figure(readers.length - READERS_SHOWN)} more`}
    </p>
  )
}

interface Props {
  readonly plan: Plan
  readonly findings: readonly Finding[]
  /** On a subject's own page, its name goes without saying, and a finding may offer its remedy. */
  readonly remedy?: (finding: Finding) => Child
}

export function FindingList({ plan, findings, remedy }: Props): JSX.Element | null {
  const { isSnapshot } = useFrame()
  if (findings.length === 0) return null
  return (
    <ul class="card findings">
      {findings.map((finding) => (
        <li>
          <div class="what">
            {!remedy && (
              <Link to={subjectPath(finding.subjectKind, finding.subject)} class="name">
                {finding.subject}
              </Link>
            )}
            <FindingPills findings={[finding]} />
          </div>
          <div class="why">
            <p>{isSnapshot ? finding.sentence : (finding.withAges ?? finding.sentence)}</p>
            <p class="next">
              <Prose text={finding.next} />
            </p>
            {remedy?.(finding)}
          </div>
          <div class="stake">
            {finding.since !== undefined && (
              <p>
                Began <Ago at={finding.since} />
              </p>
            )}
            <Affected readers={readersAffected(plan, finding)} />
          </div>
        </li>
      ))}
    </ul>
  )
}
