import { closeSync, openSync, readSync, statSync } from "node:fs"
import { opendir } from "node:fs/promises"
import { StopgapError } from "../core/errors.ts"
import { own, suggestion } from "../core/names.ts"
import type { DatasetKind, DatasetPlan } from "../core/plan/dataset.ts"
import { credentialsIn, redactor } from "../core/redaction.ts"
import { listed } from "../core/words.ts"
import { resolvePath } from "../host/paths.ts"
import type { Setting } from "../project.ts"

/** Keys of a dataset, spelled as in the config. */
export type DatasetOptions = Readonly<Record<string, unknown>>

const SQLITE_MAGIC = "SQLite format 3\0"
const URL_KINDS: readonly (readonly [RegExp, DatasetKind])[] = [
  [/^https?:\/\//, "url"],
  [/^postgres(ql)?:\/\//, "postgres"],
  [/^(mysql|mariadb):\/\//, "mysql"],
]

function isSqlite(path: string): boolean {
  const head = Buffer.alloc(SQLITE_MAGIC.length)
  const descriptor = openSync(path, "r")
  try {
    readSync(descriptor, head)
  } finally {
    closeSync(descriptor)
  }
  return head.toString("latin1") === SQLITE_MAGIC
}

async function holdsNotes(folder: string): Promise<boolean> {
  for await (const entry of await opendir(folder, { recursive: true })) {
    if (/\.md$/i.test(entry.name)) return true
  }
  return false
}

async function onlyTableOf(path: string): Promise<string> {
  const { tablesAt } = await import("../datasets/kinds/sqlite.ts")
  const [table, ...others] = tablesAt(path)
  if (table && others.length === 0) return table
  const tables = table ? `the tables ${listed([table, ...others], 12)}` : "no tables"
  throw new StopgapError(`${path} has ${tables}.`, "Name one with --table, or give a --query.")
}

/** The config entry for a path or a URL. */
async function entryFor(
  written: string,
  cwd: string,
  options: DatasetOptions,
  known: readonly string[],
): Promise<DatasetOptions> {
  const { table, query, ...others } = options
  const kind = URL_KINDS.find(([pattern]) => pattern.test(written))?.[1]
  if (kind) return { ...(kind === "url" ? others : options), [kind]: written }

  const path = resolvePath(cwd, written)
  const stats = statSync(path, { throwIfNoEntry: false })
  if (stats?.isDirectory()) return { ...others, [(await holdsNotes(path)) ? "notes" : "folder"]: path }
  if (stats?.isFile() && isSqlite(path)) {
    return { ...options, sqlite: path, table: table ?? (query ? undefined : await onlyTableOf(path)) }
  }
  if (stats || /[*?[{]/.test(written)) return { ...others, file: path }
  throw new StopgapError(
    `There is no ${known.length ? "dataset or " : ""}file named "${written}".`,
    known.length ? suggestion(written, known) : "Check the path.",
  )
}

async function planOfEntry(entry: DatasetOptions, { plan }: Setting): Promise<DatasetPlan> {
  const { toPlan } = await import("../config/to-plan.ts")
  const result = toPlan({ datasets: { it: entry } }, { dir: plan.dir, hostZone: plan.timezone })
  if ("plan" in result) return result.plan.datasets.it as DatasetPlan
  const asFlags = (message: string): string =>
    message.replace(/^datasets\.it(?:\.(\w+)\S*)?/, (_, key?: string) =>
      key ? `--${key.replaceAll("_", "-")}` : "It",
    )
  throw new StopgapError(result.problems.map(({ message }) => asFlags(message)).join("\n"))
}

/** The plan's fields that `options` set, checked as the config would check them. */
export async function planFields(options: DatasetOptions, setting: Setting): Promise<Partial<DatasetPlan>> {
  if (Object.keys(options).length === 0) return {}
  const { table, query, ...others } = options
  const checked = await planOfEntry({ ...others, file: "any" }, setting)
  const fields = Object.keys(others).map((key) =>
    key.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase()),
  )
  return Object.fromEntries(Object.entries(checked).filter(([field]) => fields.includes(field)))
}

/** A dataset of the config by name, or else a file, a folder or a URL. `options` override what the config says. */
export async function targetNamed(
  written: string,
  setting: Setting,
  options: DatasetOptions = {},
  cwd: string = process.cwd(),
): Promise<DatasetPlan> {
  const { datasets } = setting.plan
  const declared = own(datasets, written)
  if (declared && Object.keys(options).length === 0) return declared
  if (declared) {
    const fields = await planFields(options, setting)
    return { ...declared, ...fields, where: { ...declared.where, ...fields.where } }
  }
  const entry = await entryFor(written, cwd, options, Object.keys(datasets))
  return { ...(await planOfEntry(entry, setting)), name: redactor(credentialsIn(written))(written) }
}
