import type { Child } from "hono/jsx"
import { nodeOf, subjectKey } from "../../../core/alerts/subject.ts"
import type { Finding } from "../../../core/finding.ts"
import { graphOf } from "../../../core/graph.ts"
import { groupBy } from "../../../core/group.ts"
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
    <p class="chips stake">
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

function Explanation({ finding, remedy }: { finding: Finding; remedy: Child }): JSX.Element {
  const { code, sentence, withAges = sentence, next, since } = finding
  return (
    <>
      <div class="what">
        <Pill tone={toneOf(code)}>{code}</Pill>
        {since !== undefined && (
          <small>
            <Ago at={since} />
          </small>
        )}
      </div>
      <div class="why">
        <p>{useFrame().isSnapshot ? sentence : withAges}</p>
        <p class="next">
          <Prose text={next} />
        </p>
        {remedy}
      </div>
    </>
  )
}

/** One entry for each subject, in the order of their first findings. */
export function FindingList({ plan, findings, remedy }: Props): JSX.Element | null {
  if (findings.length === 0) return null
  return (
    <ul class="card findings">
      {Array.from(groupBy(findings, subjectKey).values(), ([first, ...others]) => (
        <li>
          {!remedy && (
            <Link to={subjectPath(first.subjectKind, first.subject)} class="name">
              {first.subject}
            </Link>
          )}
          <div class="explanations">
            {[first, ...others].map((finding) => (
              <Explanation finding={finding} remedy={remedy?.(finding)} />
            ))}
          </div>
          <Affected readers={readersAffected(plan, first)} />
        </li>
      ))}
    </ul>
  )
}
