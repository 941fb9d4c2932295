import { basename } from "node:path"
import { type Disk, tidied } from "./disk.ts"
import { kindOf, type Language, languageOf } from "./languages.ts"
import type { Actor, Use } from "./model.ts"
import { DATA_EXTENSIONS, isDataFile, isTestFile, pathFrom, placesIn } from "./paths.ts"
import { Trail } from "./trail.ts"
import type { Tree } from "./tree.ts"

const DATA_NAME = new RegExp(`\\.(?:${DATA_EXTENSIONS})(?![\\w(.])`, "g")
/** Plain words of few letters let the engine skip ahead, which matters when it reads every file of a tree. */
const QUERY_WORDS = [/SELECT|INSERT|UPDATE|REPLACE/, /select|insert|update|to_sql/]
const QUERY =
  /(?:select|SELECT)\s+[^\s=]+[^\n=]{0,300}\s(?:from|FROM)\s|SELECT\s|(?:into|INTO|UPDATE)\s|update \w+ set|to_sql/
const SCREENS: Partial<Record<Language, RegExp>> = {
  page: /./,
  php: /^(?!#!)/,
  python:
    /^[ \t]*(?:import|from) +(?:flask|fastapi|streamlit|django|bottle|aiohttp|gradio|dash|tornado|http\.server|tkinter|PyQt)/m,
  javascript:
    /["'](?:express|fastify|koa|hono|next|react|vue|svelte)[/"']|createServer|function (?:GET|POST)\b|\b(?:document|window|d3)\.|\$\.|\bfetch\(["'`][\w./]+["'`?]/,
  ruby: /sinatra|ApplicationController/,
}
const SERVICE =
  /\bwhile\s*\(?\s*(?:True|true|1|:)\s*[):;\n][\s\S]{0,2000}\bsleep\b|setInterval|schedule\.every|node-cron|apscheduler|celery|run_polling/
const GENERATED = /\.min\.js$|[-.]lock\.\w+$|(?:^|\/)stopgap(?:\.ya?ml|\/configs\/\w+\.json)$/
const COMMENTED = /^\s*(?:#|\/\/|;|\*|--)/
/** A config that lists a file in order to rotate, ignore or mount it does not read it. */
const HOUSEKEEPING = /logrotate|ignore|compose|\/\.github\//

/** One that names a log more often says where to write it. */
const LOG = /\blogs?\b/

export function escaped(text: string): string {
  return text.replace(/[^\w]/g, "\\$&")
}

export function actorOf(file: string, text: string, language: Language | undefined): Actor {
  if (!language) return { kind: kindOf(file) === "config" ? "config" : "script", name: file }
  return {
    kind: SCREENS[language]?.test(text) ? "screen" : SERVICE.test(text) ? "service" : "script",
    name: file,
  }
}

/** Each line that is not a comment and matches, with the path that ends at the match. */
export function mentionsIn(file: string, text: string, pattern: RegExp): { line: number; path: string }[] {
  const at = placesIn(text, { file, line: 1 })
  return Array.from(text.matchAll(pattern)).flatMap(({ 0: match, index }) => {
    const before =
      text
        .slice(Math.max(0, index - 200), index)
        .split("\n")
        .at(-1) ?? ""
    const lead = before.split(/[^\p{L}\d_./~*-]/u).at(-1)
    return COMMENTED.test(before) ? [] : [{ line: at(index).line, path: lead + match }]
  })
}

function mayQuery(text: string): boolean {
  return QUERY_WORDS.some((words) => words.test(text)) && QUERY.test(text)
}

/** JSON is a config unless a job writes it, or it lies or is named as data is. */
function isJsonData(path: string, outputs: ReadonlySet<string>): boolean {
  if (/conf|setting/.test(basename(path))) return false
  return outputs.has(basename(path)) || /\d{4}|\/(data|snapshots?|cache)\//.test(path)
}

export interface Search {
  readonly tree: Tree
  readonly disk: Disk
  /** File names that matter. Any data file matters too, in case nothing writes it. */
  readonly wanted: ReadonlySet<string>
}

/** Returns a function that says what a file which no job runs does with data. Most files are ruled out unparsed. */
export function searcher({ tree, disk, wanted }: Search): (file: string) => Use[] {
  const others = [...wanted].filter((name) => !isDataFile(name)).map(escaped)
  const named = others.length
    ? new RegExp(`${DATA_NAME.source}|(?:${others.join("|")})(?![\\w.-])`, "g")
    : DATA_NAME

  return (file) => {
    const kind =
      file.endsWith(".json") && isJsonData(file.slice(tree.root?.length), wanted) ? "inert" : kindOf(file)
    const raw = kind === "inert" ? undefined : disk.text(file)
    if (!raw || (raw.search(named) < 0 && (kind === "config" || !mayQuery(raw)))) return []
    if (GENERATED.test(file) || isTestFile(file.slice(tree.root?.length))) return []
    const text = tidied(raw)
    const language = languageOf(file, text)
    const by = actorOf(file, text, language)
    if (language) {
      const trail = new Trail(tree, disk, false)
      trail.readFile(file, text, { cwd: "", variables: {} }, language)
      return trail.accesses.map((access) => ({ ...access, by }))
    }
    const isReader = by.kind === "config" && !HOUSEKEEPING.test(file)
    return mentionsIn(file, text, named).flatMap(({ line, path: written }): Use[] => {
      const path = pathFrom("", written)
      if (!path) return []
      const mode = isReader && wanted.has(basename(path)) && !LOG.test(path) ? "reads" : "names"
      return [{ file, line, path, by, mode }]
    })
  }
}
