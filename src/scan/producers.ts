// Whether what is read has a producer. Each doubt turns a finding into an unknown: precision matters more than count.

import { basename, dirname, isAbsolute, parse } from "node:path"
import { groupBy } from "../core/group.ts"
import type { Change } from "../core/habit.ts"
import { DAY } from "../core/time.ts"
import { type Disk, statOf } from "./disk.ts"
import { languageOf } from "./languages.ts"
import { type FoundJob, type Place, type Resource, type Use, usesOf } from "./model.ts"
import {
  endsWithPath,
  isDataFile,
  isInside,
  isPattern,
  isPlumbing,
  isRecords,
  isSystemFile,
  namesMeet,
  UNKNOWN,
} from "./paths.ts"
import { actorOf, escaped, mentionsIn } from "./search.ts"

export type Supply =
  | { readonly kind: "produced" }
  | { readonly kind: "none" }
  | { readonly kind: "unscheduled"; readonly writer: Use }
  /** Something at `place` may write it, or start its writer. */
  | { readonly kind: "doubtful"; readonly place: Place }

const SETTINGS =
  /conf|setting|param|pref|account|package|manifest|schema|template|requirements|version|locale|i18n|licen[sc]e|readme|prompt|sample|example|default|^\./i
const SETTINGS_FOLDER = /(^|\/)(conf|configs?|settings|locales|i18n)(\/[^/]+){1,3}$/
const SYSTEM_DATA = /^\/(etc|var\/(log|lib|run)|run|usr|boot)\//
const STARTER =
  /\.(service|ya?ml|conf|toml|ini|plist)$|\/(Dockerfile|Makefile|Procfile|justfile|rc\.local)[^/]*$/
const SHOWS = /(^|[-_])(dashboard|report|page|screen|server?)[-_.]/i
const RUN_ONCE = /setup|install|bootstrap|migrat|seed|upgrade|\d.*\.sql$/i
/** Where one of these is, tables are written without any SQL to find. */
const OBJECT_MAPPER =
  /\/(schema\.prisma|models?\.py|alembic\.ini|schema\.rb|artisan|(drizzle\.config|knexfile|ormconfig)\.\w+)$/
const TABLE_BY_NAME =
  /(?:table\w*|db|from|into|insert\w*|upsert|save\w*|knex)['"]?\s*(?:\(|=>?|:|\{\s*return)\s*['"]\w+['"]/gi
const DATE = /\b20\d\d-\d\d-\d\d/g
const NEWS = 30 * DAY
const JSON_ROWS = /^\s*\[\s*[{\]]/
const MOST_NEIGHBOURS = 200

export class Supplies {
  readonly #byName: Map<string, Resource[]>
  /** Writes of a pattern or a whole folder, which may cover any file. */
  readonly #broad: Use[]
  /** The folders and databases that jobs work in. */
  readonly #jobFolders: Set<string>
  readonly #hasObjectMapper: boolean
  #tableNamings: Map<string, Place[]> | undefined
  #starters: string[] | undefined
  #neighbours: Map<string, string[]> | undefined

  constructor(
    resources: readonly Resource[],
    private readonly uses: readonly Use[],
    private readonly jobs: readonly FoundJob[],
    private readonly files: readonly string[],
    private readonly disk: Disk,
  ) {
    this.#byName = groupBy(resources, ({ table, path = "" }) => table ?? basename(path))
    this.#hasObjectMapper =
      resources.some(({ table }) => table) && files.some((file) => OBJECT_MAPPER.test(file))
    const worked = resources.filter(({ uses }) =>
      uses.some(({ by, mode }) => by.kind === "job" && mode !== "names"),
    )
    this.#jobFolders = new Set(
      worked.flatMap(({ path, table }) => (path ? [table ? path : dirname(path)] : [])),
    )
    const isBroad = ({ mode, path = "", table }: Use): boolean =>
      table
        ? isPattern(table)
        : mode === "names"
          ? isPattern(path)
          : mode === "writes" && (isPattern(path) || !parse(path).ext)
    this.#broad = [
      ...resources.flatMap(({ uses }) => uses),
      ...uses.filter(({ path = "" }) => /^(\*\/)*\*\.\w+$/.test(path)),
    ].filter(isBroad)
  }

  /** The reads that make it matter whether a resource is kept up to date. Settings and system files need no producer. */
  dependents(resource: Resource): Use[] {
    const { path = "", table } = resource
    const reads = usesOf(resource, "reads").filter(({ by }) => by.kind !== "config")
    // A script that nothing runs may be a one-off, unless it shows things, or works among the jobs' own data.
    const live = reads.filter(({ by }) => by.kind !== "script" || SHOWS.test(basename(by.name)))
    const all = this.#jobFolders.has(table ? path : dirname(path)) ? reads : live
    // What looks like SQL may be the query language of some service, unless its table is made here.
    if (table)
      return !this.#hasObjectMapper && (path || resource.uses.some(({ mode }) => mode !== "reads")) ? all : []
    const name = basename(path)
    if (
      !isDataFile(path) ||
      isPattern(path) ||
      SYSTEM_DATA.test(path) ||
      isSystemFile(path) ||
      isPlumbing(path)
    )
      return []
    if (isRecords(name)) return all
    return SETTINGS.test(name) || SETTINGS_FOLDER.test(path) ? [] : live
  }

  of(resource: Resource): Supply {
    const writers = usesOf(resource, "writes")
    // A script that keeps its own file needs nobody else to start it.
    const isOwnFile = this.dependents(resource).every((read) =>
      writers.some(({ by }) => by.name === read.by.name),
    )
    const needsNoSchedule = ({ by, isView }: Use): boolean =>
      isView || by.kind !== "script" || RUN_ONCE.test(basename(by.name))
    if (isOwnFile || writers.some(needsNoSchedule)) return { kind: "produced" }
    const place =
      this.#otherWriter(resource, writers) ??
      this.#namingOf(resource, writers) ??
      writers.map(({ by }) => this.#starterOf(by.name)).find(Boolean)
    if (place) return { kind: "doubtful", place }
    if (writers[0]) return { kind: "unscheduled", writer: writers[0] }
    // A table has no name to search for in a script that is not here.
    const unread = resource.table && this.jobs.find(({ unfound }) => unfound.length > 0)
    return unread ? { kind: "doubtful", place: unread } : { kind: "none" }
  }

  /** Whether it is the kind of thing that goes stale. A file of constants needs no producer. */
  mayAge({ path = "", table, uses }: Resource, changes: readonly Change[]): boolean {
    if (table || !statOf(path)?.isFile()) return true
    const text = this.disk.bytes(path)?.toString() ?? ""
    const dates = Array.from(text.matchAll(DATE), ([date]) => Date.parse(date))
    const [last, earlier] = changes
    // What is committed with the code is part of it, unless it was news on the day, or is a table that has been revised.
    if (last)
      return (
        dates.some((date) => Math.abs(last.at - date) < NEWS) || (isRecords(path) && earlier !== undefined)
      )
    const isShownWithOutputs =
      uses.some(({ by }) => by.kind === "screen") && this.#jobFolders.has(dirname(path))
    return isRecords(path) || JSON_ROWS.test(text) || dates.length > 0 || isShownWithOutputs
  }

  #otherWriter(resource: Resource, writers: readonly Use[]): Place | undefined {
    const { table, path = "" } = resource
    const isKnown = (use: Use): boolean => writers.some(({ by }) => by.name === use.by.name)
    const isSurelyOther = (other: Resource): boolean =>
      // Which of a program's databases a query goes to is only a guess.
      !table &&
      [other.path ?? "", path].every(isAbsolute) &&
      dirname(path) !== "/" &&
      sharesTop(other.path ?? "", path)
    const namesakes = [
      ...(this.#byName.get(table ?? basename(path)) ?? []),
      ...(table ? (this.#byName.get(basename(path)) ?? []) : []),
    ]
    const suspects = namesakes.flatMap((other) =>
      other.uses.filter(({ mode }) =>
        mode === "names" ? !table : mode === "writes" && other !== resource && !isSurelyOther(other),
      ),
    )
    return [...suspects, ...this.#broad.filter((use) => covers(use, resource))].find((use) => !isKnown(use))
  }

  /** Where code gives a table's name by itself, as it does to a query builder. */
  #namingOf({ table }: Resource, writers: readonly Use[]): Place | undefined {
    if (!table) return undefined
    this.#tableNamings ??= groupBy(
      this.files
        .filter((file) => languageOf(file))
        .flatMap((file) =>
          mentionsIn(file, this.disk.text(file) ?? "", TABLE_BY_NAME).map((mention) => ({
            file,
            ...mention,
          })),
        ),
      ({ path }) => /(\w+)\W*$/.exec(path)?.[1]?.toLowerCase() ?? "",
    )
    return this.#tableNamings.get(table)?.find(({ file }) => !writers.some((writer) => writer.file === file))
  }

  /** Where something that does run names this script: a job, a server, a unit, a container or a makefile. */
  #starterOf(script: string): Place | undefined {
    const chosen = this.jobs
      .flatMap(({ unfound }) => unfound)
      .find(({ path }) => path !== UNKNOWN && isPattern(basename(path)) && mayMatch(path, script))
    if (chosen) return chosen
    this.#starters ??= [
      ...this.jobs.flatMap(({ scripts }) => scripts),
      ...this.uses.filter(({ by }) => by.kind === "screen" || by.kind === "service").map(({ file }) => file),
      ...this.files.filter((file) => STARTER.test(file) && !/stopgap\.ya?ml$/.test(file)),
    ]
    this.#neighbours ??= groupBy(this.files, (file) => file.slice(0, file.lastIndexOf("/")))
    const { name, base, dir } = parse(script)
    const pattern = new RegExp(
      `\\b${escaped(base)}\\b|\\b(?:import|from|require|-m)\\b.{1,80}\\b${escaped(name)}(?![\\w.-])`,
      "g",
    )
    const neighbours = [dir, dirname(dir)].flatMap(
      (folder) =>
        this.#neighbours
          ?.get(folder)
          ?.filter((file) => languageOf(file))
          .slice(0, MOST_NEIGHBOURS) ?? [],
    )
    const starters = new Set(this.#starters)
    for (const file of new Set([...starters, ...neighbours])) {
      const text = file === script ? "" : (this.disk.text(file) ?? "")
      const [mention] = mentionsIn(file, text, pattern)
      if (mention && (starters.has(file) || actorOf(file, text, languageOf(file, text)).kind !== "script"))
        return { file, line: mention.line }
    }
    return undefined
  }
}

/** Paths under different top folders may be one file, seen from a checkout and from the machine that runs it. */
function sharesTop(a: string, b: string): boolean {
  return a.split("/", 3).join("/") === b.split("/", 3).join("/")
}

function covers({ path: written = "", table: writtenTable }: Use, { path = "", table }: Resource): boolean {
  if (table || writtenTable) return Boolean(table && writtenTable && namesMeet(table, writtenTable))
  if (!isPattern(written))
    return (
      isInside(written, path) || path.includes(`/${written}/`) || path.startsWith(`${basename(written)}/`)
    )
  return mayMatch(written, path)
}

function mayMatch(pattern: string, path: string): boolean {
  const [folder, own] = [dirname(pattern), dirname(path)]
  const isSameFolder = [folder, own].includes(".") || isPattern(folder) || endsWithPath(own, basename(folder))
  return isSameFolder && namesMeet(basename(pattern), basename(path))
}
