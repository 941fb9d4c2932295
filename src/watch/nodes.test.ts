import { describe, expect, test } from "vitest"
import { sandbox } from "../../test/support/sandbox.ts"
import { sharedPostgres } from "../../test/support/stores.ts"
import { DAY, MINUTE } from "../core/time.ts"
import { hostName } from "../host/machine.ts"
import { nodeRecords } from "../store/nodes.ts"
import { appearAsNode, listNodes } from "./nodes.ts"

const postgres = sharedPostgres("the list of nodes")

describe.skipIf(!postgres.isInstalled)("a node", () => {
  test("is up, then silent, then stopped, and is forgotten a week later", async () => {
    const project = await sandbox({ "stopgap.yaml": `store: ${postgres.newStore()}` }).open()
    const later = (by: number) => ({ ...project, clock: () => project.clock() + by })
    const states = async (by = 0) => (await listNodes(later(by))).map(({ name, state }) => [name, state])
    const name = `${hostName()}:8080`
    const stop = new AbortController()
    const appearance = appearAsNode(project, 8080, stop.signal)

    await expect.poll(states, { timeout: 60_000 }).toEqual([[name, "up"]])
    expect(await states(MINUTE)).toEqual([[name, "silent"]])
    stop.abort()
    await appearance
    expect(await states(DAY)).toEqual([[name, "stopped"]])
    expect(await states(8 * DAY)).toEqual([])
    await appearAsNode(later(8 * DAY), 8081, stop.signal)
    expect([...(await nodeRecords.all(project.store)).keys()]).toEqual([`${hostName()}:8081`])
  })
})
