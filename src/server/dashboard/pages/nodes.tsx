import { listNodes, type NodeStatus } from "../../../watch/nodes.ts"
import type { Page, View, Visit } from "../page.ts"
import { Ago, Empty, Heading, Pill, Prose, Table } from "../parts/basics.tsx"
import type { Tone } from "../standing.ts"

const TONES: Readonly<Record<NodeStatus["state"], Tone>> = { up: "good", silent: "bad", stopped: "quiet" }

async function render({ project }: Visit): Promise<View> {
  const nodes = await listNodes(project)
  const body = (
    <>
      <Heading title="Nodes">
        The servers that share this store. A silent one has died, or cannot reach the store.
      </Heading>
      {nodes.length > 0 ? (
        <Table look="plain" head={["Node", "State", "Started", ">Last seen"]}>
          {nodes.map(({ name, version, state, startedAt, lastSeenAt }) => (
            <tr>
              <th scope="row">
                <span class="name">{name}</span>
                <small>Stopgap {version}</small>
              </th>
              <td class="state">
                <Pill tone={TONES[state]}>{state}</Pill>
              </td>
              <td data-label="Started">
                <Ago at={startedAt} />
              </td>
              <td class="number" data-label="Seen">
                <Ago at={lastSeenAt} />
              </td>
            </tr>
          ))}
        </Table>
      ) : (
        <Empty>
          <Prose text="This is the only one. Several can share the work with `store: postgres://…`." />
        </Empty>
      )}
    </>
  )
  return { title: "Nodes", body }
}

export const nodesPage: Page = {
  path: "/nodes",
  tab: "Nodes",
  hasTab: ({ project }) => project.store.kind === "postgres",
  render,
}
