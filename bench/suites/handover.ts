import { match, strictEqual } from "node:assert"
import { mkdirSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { DuckDBInstance } from "@duckdb/node-api"
import { figure } from "../../src/core/words.ts"
import { SELF } from "../../src/package.ts"
import { type Bench, type Comparison, execute, race } from "../harness.ts"

const REOPENED = 100
const LOOKUP_IDS = 10_000

const CONFIG = `
datasets:
  registry: { file: registry.csv, key: id }
  tracker: { file: tracker.csv, key: id }
handovers:
  tasks:
    from: { dataset: registry, id: id, state: state, closed_on: closed_on, closed_by: closed_by }
    to: { dataset: tracker, id: key, old_id: id, state: state, closed_on: closed_on, closed_by: closed_by }
    files: { registry.csv: { was: the registry, now: the tracker } }
`

type Stopgap = (...args: string[]) => string

/** Two thirds of the ids are closed. The columns have the same names on both sides, so that `diff` does the same work. */
async function project({ dir, env }: Bench, name: string, ids: number, reopened: number): Promise<Stopgap> {
  const cwd = join(dir, name)
  mkdirSync(cwd)
  writeFileSync(join(cwd, "stopgap.yaml"), CONFIG)
  const records = (
    isClosed: string,
  ): string => `(n // 10) || '.' || (n % 10 + 1) AS id, 'Task ' || n AS title,
    if(${isClosed}, 'closed', 'open') AS state, if(${isClosed}, DATE '2020-01-01' + (n % 2000)::INT, NULL) AS closed_on,
    if(${isClosed}, 'person-' || n % 40, NULL) AS closed_by FROM range(${ids}) AS numbers (n)`
  const duckdb = await DuckDBInstance.create()
  await (await duckdb.connect()).run(`
    COPY (SELECT ${records("n % 3 > 0")}) TO '${cwd}/registry.csv';
    COPY (SELECT 'TRK-' || n AS key, ${records(`n % 3 > 0 AND n >= ${reopened * 1.5}`)}) TO '${cwd}/tracker.csv'`)
  duckdb.closeSync()
  return (...args) => execute([...SELF, ...args], { cwd, env }, [0, 1])
}

async function checking(bench: Bench): Promise<Comparison[]> {
  const ids = bench.size === "full" ? 1_000_000 : 200_000
  const stopgap = await project(bench, "large", ids, REOPENED)
  const checkAfresh = (...names: string[]): void => {
    // An unchanged dataset is not read again, so the store must not remember it.
    rmSync(join(bench.dir, "large", ".stopgap"), { recursive: true, force: true })
    match(stopgap("check", ...names), new RegExp(`^id-reopened +tasks: ${REOPENED} ids .*\n$`))
  }
  const { handover, all, diff } = await race(3, {
    handover: () => checkAfresh("tasks"),
    all: () => checkAfresh(),
    diff: () => strictEqual(JSON.parse(stopgap("diff", "registry", "tracker", "--json")).changed, REOPENED),
  })
  const reference = { name: "diff", value: diff }
  return [
    { work: `Check ${figure(ids)} ids`, unit: "ms", ours: handover, reference, goal: { atMost: 2 } },
    { work: "  and both datasets too", unit: "ms", ours: all, reference },
  ]
}

async function lookingUp(bench: Bench): Promise<Comparison[]> {
  const stopgap = await project(bench, "small", LOOKUP_IDS, 0)
  match(stopgap("retire", "tasks"), /^Retired/)
  const { known, unknown, node } = await race(15, {
    known: () => match(stopgap("lookup", "500.3"), /^500\.3 is TRK-5002: closed on /),
    unknown: () => match(stopgap("lookup", "500.03"), /nearest are 500\.3,/),
    node: () => execute([process.execPath, "-e", "0"], { env: bench.env }),
  })
  const against = { unit: "ms", reference: { name: "node -e 0", value: node }, goal: { atMost: 3 } } as const
  return [
    { work: `Look up one of ${figure(LOOKUP_IDS)} ids`, ours: known, ...against },
    { work: "  an unknown one, with the nearest", ours: unknown, ...against },
  ]
}

export default async function handover(bench: Bench): Promise<Comparison[]> {
  return [...(await checking(bench)), ...(await lookingUp(bench))]
}
