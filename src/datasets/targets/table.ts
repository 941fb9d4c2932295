import { findColumn, needColumn, type Row } from "../../core/column.ts"
import { StopgapError } from "../../core/errors.ts"
import type { DatasetPlan } from "../../core/plan/dataset.ts"
import { counted, figure } from "../../core/words.ts"
import { type Dataset, datasetOf } from "../dataset.ts"
import type { Context } from "../port.ts"
import { identifier } from "../sql.ts"
import { type Conversion, conversionFor } from "./conversion.ts"
import type { Database, Declared, StagedColumn } from "./database.ts"
import { applyMerge, impactOf, STAGE } from "./merge.ts"
import type { Staged, StageOptions, Target } from "./port.ts"
import { countOf, rowsOf, type Snapshot, type SnapshotColumn, takeSnapshot } from "./snapshot.ts"
import { type Storage, storagesOf } from "./storage.ts"

/** Where one of the source's columns goes. */
interface Placement extends Declared {
  readonly from: SnapshotColumn
  readonly storage: Storage
  readonly isNew: boolean
}

const definitionOf = ({ name, declared }: Declared): string => `${identifier(name)} ${declared}`

export class TableTarget implements Target {
  readonly isNew: boolean

  constructor(
    private readonly database: Database,
    private readonly plan: DatasetPlan,
    private readonly context: Context,
  ) {
    this.isNew = !database.columns
  }

  async present(): Promise<Snapshot | undefined> {
    return this.isNew ? undefined : this.snapshotOf(this.database.table)
  }

  async stage(rows: Snapshot, options: StageOptions): Promise<Staged> {
    const { database, plan, context } = this
    if (options.key.length === 0) {
      throw new StopgapError(
        `${plan.name} has no key, and a table is copied into by key.`,
        "Add one, such as key: id",
      )
    }
    const placements = await this.place(rows, options)
    const key = options.key.map(
      (name) =>
        needColumn(
          placements.map((each) => ({ ...each.from, name: each.name })),
          name,
          plan.name,
        ).name,
    )
    const values = placements.map(({ name }) => name).filter((name) => !key.includes(name))
    const merge = {
      database,
      key: key.map(identifier),
      values: values.map(identifier),
      signal: context.signal,
    }
    await this.fill(rows, placements)
    await database.run(`CREATE INDEX ${STAGE}_key ON ${STAGE} (${merge.key})`)
    await database.run(`ANALYZE ${STAGE}`)

    return {
      leftOut: rows.columns
        .filter((column) => !placements.some(({ from }) => from === column))
        .map(({ name }) => name),
      readBack: async (work) => work(datasetOf({ ...plan, key }, await this.snapshotOf(STAGE), context)),
      impact: async () => {
        await database.lock()
        await this.makeRoom(placements, merge.key)
        return impactOf(merge)
      },
      publish: async (confirm) => {
        const changed = await applyMerge(merge)
        await this.checkCount()
        await database.run(`DROP TABLE ${STAGE}`) // A pooler may hand the session on.
        await confirm()
        await database.run("COMMIT")
        return changed
      },
    }
  }

  async close(): Promise<void> {
    this.database.close()
  }

  private async snapshotOf(from: string): Promise<Snapshot> {
    const { engine, describe } = this.database
    const dataset: Dataset = datasetOf(
      this.plan,
      { engine, from, columns: await describe(from) },
      this.context,
    )
    return takeSnapshot(dataset, {}, this.context)
  }

  private async place(rows: Snapshot, { key, mayGrow }: StageOptions): Promise<Placement[]> {
    const { columns = [], types } = this.database
    return [...(await storagesOf(rows, key, this.context.signal))].flatMap(([from, storage]): Placement[] => {
      const there = findColumn(columns, from.name)
      if (there) return [{ ...there, from, storage, isNew: false }]
      const mayAdd = this.isNew || (mayGrow && !key.includes(from.name))
      return mayAdd ? [{ name: from.name, declared: types[storage], from, storage, isNew: true }] : []
    })
  }

  /** The stage has the table's own types, so that what they do to a value shows before anything is published. */
  private async fill(rows: Snapshot, placements: readonly Placement[]): Promise<void> {
    const { database, plan } = this
    const { signal } = this.context
    await database.run(`CREATE TEMP TABLE ${STAGE} (${placements.map(definitionOf)})`)
    const described = await database.describe(STAGE)
    const columns: StagedColumn[] = []
    const conversions: Conversion[] = []
    for (const { from, name, declared, storage } of placements) {
      const column = needColumn(described, name, plan.name)
      columns.push({ ...column, declared, storage })
      conversions.push(await conversionFor(rows, from, column, plan, signal))
    }
    const converted = (row: Row): Row =>
      conversions.map((convert, index) => {
        const cell = row[index] ?? null
        return cell === null ? null : convert(cell)
      })
    const sources = placements.map(({ from }) => from)
    for await (const batch of rowsOf(rows, sources, signal))
      await database.load(STAGE, columns, batch.map(converted))
  }

  private async makeRoom(placements: readonly Placement[], key: readonly string[]): Promise<void> {
    const { table, run } = this.database
    const added = placements.filter(({ isNew }) => isNew).map(definitionOf)
    if (this.isNew) await run(`CREATE TABLE ${table} (${added.join(", ")}, PRIMARY KEY (${key.join(", ")}))`)
    else for (const definition of added) await run(`ALTER TABLE ${table} ADD COLUMN ${definition}`)
  }

  private async checkCount(): Promise<void> {
    const { engine, table } = this.database
    const wanted = await countOf({ engine, from: STAGE }, this.context.signal)
    const found = await countOf({ engine, from: table }, this.context.signal)
    if (found === wanted) return
    throw new StopgapError(
      `${this.plan.name} would be left with ${counted(found, "row")}, not ${figure(wanted)}.`,
      "Remove the keys that it holds twice, or the trigger or conflict rule that drops rows.",
    )
  }
}
