import { sandbox } from "./sandbox.ts"

export const REGISTRY = `id,status,closed,who,title
1,closed,2026-02-01,owner,Order flour
1.1,done,2026-03-04,owner,Ask for a discount
1.9,open,,,Fix the sign
1.10,closed,2026-03-05,@baker,=1+1
007,open,,,Renew the lease
`

export const TRACKER = `key,legacy_id,state,resolved_at,resolver
TRK-41,1,Done,2026-02-01T09:30:00Z,Owner
TRK-42,1.1,Done,2026-03-04T16:00:00Z,owner
TRK-43,1.9,To Do,,
TRK-44,1.10,Done,5 Mar 2026,baker
TRK-45,007,To Do,,
TRK-46,,To Do,,
`

export const FROM = "{ dataset: registry, id: id, state: status, closed_on: closed, closed_by: who }"
export const TO =
  "{ dataset: tracker, id: key, old_id: legacy_id, state: state, closed_on: resolved_at, closed_by: resolver }"

export interface Parts {
  registry?: string
  tracker?: string
  from?: string
  to?: string
  /** More keys of the handover, more datasets, and more sections. */
  handover?: string
  datasets?: string
  rest?: string
}

export function handoverConfig(parts: Parts = {}) {
  return `
datasets:
  registry: ${parts.registry ?? "{ file: registry.csv }"}
  tracker: ${parts.tracker ?? "{ file: tracker.csv }"}
  ${parts.datasets ?? ""}
handovers:
  task-numbers:
    from: ${parts.from ?? FROM}
    to: ${parts.to ?? TO}
    closed: [closed, done]
    files:
      tasks.sh: { was: handed out ids, now: the tracker's New button }
    ${parts.handover ?? ""}
${parts.rest ?? ""}
`
}

/** A handover that is ready to be retired, unless `files` or `parts` spoil it. */
export function handoverBox(files: Record<string, string | Uint8Array> = {}, parts: Parts = {}) {
  const box = sandbox({
    "stopgap.yaml": handoverConfig(parts),
    "registry.csv": REGISTRY,
    "tracker.csv": TRACKER,
    "tasks.sh": '#!/bin/sh\necho "$1,open,,," >> registry.csv\n',
    ...files,
  })
  return {
    ...box,
    edit: (path: string, from: string | RegExp, to: string) =>
      box.write(path, box.read(path).replace(from, to)),
    /** Each finding of `check`, as "code: sentence". */
    async findings(...names: string[]): Promise<string[]> {
      const { findings } = await box.json("check", ...names)
      return findings.map(({ code, sentence }) => `${code}: ${sentence}`)
    },
  }
}
