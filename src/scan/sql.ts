import type { Access, Place } from "./model.ts"
import { pathFrom, placesIn } from "./paths.ts"

const NAME = String.raw`(?:[\x60"[]?\w+[\x60"\]]?\.)?[\x60"[]?(?<table>[a-z_*][\w*]*)[\x60"\]]?`
const statement = (lead: string, tail = ""): RegExp => new RegExp(`${lead}\\s+${NAME}${tail}`, "gi")

const WRITES = [
  statement(String.raw`\b(?:insert(?:\s+or\s+\w+|\s+ignore)?|replace|merge)\s+into`),
  statement(String.raw`\bupdate`, String.raw`\s+(?:\w+\s+)?set\b`),
  statement(String.raw`\bcreate\s+(?:or\s+replace\s+)?table(?:\s+if\s+not\s+exists)?`, String.raw`\s+as\b`),
  statement(String.raw`\bcopy`, String.raw`\s*(?:\([^()]*\)\s*)?from\b`),
  statement(String.raw`\binto\s+table`),
  statement(String.raw`\brename\s+to`),
]
// The clients' own commands, which move rows between tables and files.
const IMPORT = /^[ \t]*\.import(?:\s+--(?:skip\s+\d+|\w+))*\s+["']?(?<path>[^\s"']+)["']?\s+(?<table>\w+)/gm
const FILE_READ = /\b(?:copy\s[^;']{1,500}\sfrom|infile)\s+'(?<path>[^']+)'/gi
const FILE_WRITTEN =
  /(?:^[ \t]*\.(?:backup|once|output)|\bcopy\s[^;']{1,500}\sto(?=\s+')|\b(?:outfile|vacuum\s+into))\s+["']?(?<path>[^\s"';]+\.\w+)/gim
const VIEW = statement(String.raw`\bview(?:\s+if\s+not\s+exists)?`, String.raw`\s*(?:\([^()]*\)\s*)?as\b`)
const CREATED = statement(String.raw`\bcreate\s+table(?:\s+if\s+not\s+exists)?`)
// Not after DELETE, nor as in EXTRACT(year FROM day), nor of a function.
const READ = statement(
  String.raw`\b(?:from|join)(?<!(?:delete|distinct|extract\s*\(\s*\w+)\s+from)(?!\s+information_schema)`,
  String.raw`(?![\w(.])`,
)
const PASSING_NAME = /(\w+)\s+as\s*\(|\btemp(?:orary)?\s+table\s+(?:if\s+not\s+exists\s+)?(\w+)/gi
const BUILT_IN = /^(sqlite_|pg_|pragma_)|^(dual|stdin|lateral|select|\*)$/
const COMMENT_OR_STRING = /--.*|\/\*[\s\S]*?(?:\*\/|$)|'[^']*'/g

/** Tells a query from a sentence such as "Select one from the list". */
export function looksLikeSql(text: string): boolean {
  return (
    /^\s*(SELECT|INSERT|UPDATE|REPLACE|MERGE|CREATE|ALTER|WITH|COPY|LOAD DATA|BEGIN)\b/.test(text) ||
    /^\s*(select\s+(distinct\s+)?(\*|[\w.]+\s*(,|\(|from\b|as\b))|insert\s+(into|or)\b|update\s+\S+\s+set\b|create\s+table\b)/.test(
      text,
    )
  )
}

/** The tables and files that the statements write and read. */
export function accessesIn(sql: string, start: Place, database?: string): Access[] {
  const at = placesIn(sql, start)
  const bare = sql.replace(COMMENT_OR_STRING, (text) => text.replace(/./g, "?"))
  const passing = new Set(
    Array.from(bare.matchAll(PASSING_NAME), ([, query, temporary]) => (query ?? temporary)?.toLowerCase()),
  )
  const found = (pattern: RegExp, mode: Access["mode"], text = bare): Access[] =>
    Array.from(text.matchAll(pattern), ({ index, groups }) => ({
      ...at(index),
      mode,
      path: database,
      table: groups?.table?.toLowerCase(),
    }))
  const files = (pattern: RegExp, mode: Access["mode"]): Access[] =>
    Array.from(sql.matchAll(pattern)).flatMap(({ index, groups }) => {
      const path = pathFrom("", groups?.path ?? "")
      return path ? [{ ...at(index), mode, path }] : []
    })
  const reads = /\bselect\b/i.test(bare) ? found(READ, "reads") : []
  return [
    ...[IMPORT, FILE_READ].flatMap((pattern) => files(pattern, "reads")),
    ...files(FILE_WRITTEN, "writes"),
    ...found(IMPORT, "writes", sql),
    ...found(VIEW, "writes").map((access) => ({ ...access, isView: true })),
    ...found(CREATED, "names"),
    ...WRITES.flatMap((pattern) => found(pattern, "writes")),
    ...reads.filter(({ table = "" }) => !BUILT_IN.test(table) && !passing.has(table)),
  ]
}
