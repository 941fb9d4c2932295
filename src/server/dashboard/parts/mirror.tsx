import { DIFFERENCE_KINDS, type DifferenceKind } from "../../../core/comparison.ts"
import { type MirrorResult, mergeCohorts } from "../../../core/mirror.ts"
import { figure, listed } from "../../../core/words.ts"
import type { DatasetStatus } from "../../../watch/status.ts"
import { datasetPath } from "../links.ts"
import { Chip, Notice } from "./basics.tsx"
import type { JSX } from "./frame.ts"

const STATES = {
  same: "The two are the same.",
  behind: "It is behind, until its producer next runs.",
  diverged: "It has diverged.",
}

interface Props {
  readonly status: DatasetStatus
  readonly mirror: MirrorResult
}

function Differences({
  kind,
  count,
  keys,
}: {
  kind: DifferenceKind
  count: number
  keys: readonly string[]
}): JSX.Element {
  return (
    <div>
      <dt>
        {figure(count)} {kind}
      </dt>
      <dd class="chips">
        {keys.map((key) => (
          <code data-tip={key}>{key}</code>
        ))}
        {keys.length > 0 && count > keys.length && `and ${figure(count - keys.length)} more`}
      </dd>
    </div>
  )
}

/** The source against the copy: "69 of 110", and which keys differ. */
export function MirrorCard({ status: { name, mirror: verdict }, mirror }: Props): JSX.Element {
  const { source, sourceRows, copyRows, cohorts, problem } = mirror
  const { counts, examples, changedColumns } = mergeCohorts(cohorts)
  const kinds = DIFFERENCE_KINDS.filter((kind) => counts[kind] > 0)
  const share = sourceRows === 0 ? 1 : Math.max(0, sourceRows - counts.missing - counts.changed) / sourceRows
  return (
    <div class={`card padded mirror ${verdict?.state ?? ""}`}>
      <p class="chips">
        <strong>
          {figure(copyRows)} of {figure(sourceRows)}
        </strong>{" "}
        rows in <Chip kind="dataset" name={source} />
      </p>
      <div class="meter">
        <i style={`width:${(share * 100).toFixed(1)}%`} />
      </div>
      {problem && <Notice tone="warn">This is an earlier comparison. {problem}</Notice>}
      <p>
        {verdict && STATES[verdict.state]}{" "}
        {changedColumns.length > 0 && `The changes are in ${listed(changedColumns, 5)}.`}
      </p>
      {kinds.length > 0 && (
        <>
          <dl>
            {kinds.map((kind) => (
              <Differences kind={kind} count={counts[kind]} keys={examples[kind] ?? []} />
            ))}
          </dl>
          <p>
            <a class="button" href={`${datasetPath(name)}/differences`}>
              List the differences
            </a>
          </p>
        </>
      )}
    </div>
  )
}
