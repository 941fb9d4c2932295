import { type Command, InvalidArgumentError, Option } from "commander"
import type { DatasetOptions } from "../measure/target.ts"
import type { Setting } from "../project.ts"
import { openOptions } from "./command.ts"
import { warn } from "./render/terminal.ts"

const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const

type Parse = (written: string, earlier: unknown) => unknown

/** A flag that stands for the config key of the same name. */
export type Flag = readonly [flags: string, description: string, parse?: Parse]

/** `a,b`, or the flag given twice. */
export const commaList = (written: string, earlier: unknown = []): string[] => [
  ...(earlier as string[]),
  ...written.split(",").map((item) => item.trim()),
]

function split(written: string, separator: RegExp): readonly [string, string, string] {
  const match = separator.exec(written)
  if (!match?.index) throw new InvalidArgumentError("Write it as NAME=VALUE.")
  return [written.slice(0, match.index), match[0], written.slice(match.index + match[0].length)]
}

export const pairs: Parse = (written, earlier = {}) => ({
  ...(earlier as object),
  ...Object.fromEntries(commaList(written).map((pair) => split(pair, /=/).filter((_, index) => index !== 1))),
})

const condition: Parse = (written, earlier = {}) => {
  const [column, sign, value] = split(written, /!?=/)
  const where = new Map(Object.entries(earlier as Record<string, Record<string, string[]>>))
  const part = sign === "=" ? "is" : "not"
  const before = where.get(column) ?? {}
  return Object.fromEntries(where.set(column, { ...before, [part]: [...(before[part] ?? []), value] }))
}

const READING_FLAGS: readonly Flag[] = [
  ["--where <column=value>", "only rows with this value (!= for without); may be repeated", condition],
  ["--table <name>", "a database's table"],
  ["--query <sql>", "a SELECT, in place of --table"],
  [
    "--header <names|row>",
    "column names for a file with none, or their row",
    (it) => (/^\d+$/.test(it) ? it : commaList(it)),
  ],
  ["--footer <keep|skip>", "whether a total or a remark below a table is a record"],
  ["--delimiter <mark>", "what separates a CSV's fields"],
  ["--decimal <mark>", 'the decimal mark: "." or ","'],
  ["--sheet <name>", "a workbook's sheet"],
  ["--rows-at <path>", "the dotted path to the rows in a JSON document"],
  ["--pages <all|first>", "which pages of a URL to read"],
  ["--encoding <name>", "the text's encoding (default: UTF-8)"],
  ["--pattern <regex>", "picks the lines of a log; named groups become columns"],
  ["--exclude <globs>", "files and folders to leave out", commaList],
  ["--date-format <format>", "how dates are written, such as day-first or DD/MM/YYYY"],
  ["--epoch-unit <unit>", "of dates counted from 1970: s, ms, us or ns"],
  ["--timezone <zone>", "of times that name none"],
]

export const FORMAT_FLAG: Flag = ["--format <format>", "csv, tsv, json, jsonl, parquet, xlsx, lines or plain"]
export const KEY_FLAG: Flag = ["--key <columns>", "the columns that tell one row from another", commaList]
export const DATE_FLAG: Flag = ["--date <column>", "the column that says how old each row is"]

/** Adds the flags, and returns a way to read those that were given as config keys. */
export function withFlags(command: Command, flags: readonly Flag[], heading?: string): () => DatasetOptions {
  const options = flags.map(([names, description, parse]) => {
    const option = new Option(names, description)
    if (parse) option.argParser(parse)
    if (heading) option.helpGroup(heading)
    command.addOption(option)
    return option
  })
  return () =>
    Object.fromEntries(
      options
        .map((option) => [option.name().replaceAll("-", "_"), command.getOptionValue(option.attributeName())])
        .filter(([, value]) => value !== undefined),
    )
}

/** The flags that say how to read a file, a folder or a URL that the config does not name. */
export function withReadingFlags(command: Command, ...others: readonly Flag[]): () => DatasetOptions {
  return withFlags(command, [...others, ...READING_FLAGS], "Reading:")
}

/** The config, if there is one, and no store. */
export async function settingFor(command: Command): Promise<Setting> {
  const { openSetting } = await import("../open.ts")
  const setting = await openSetting(openOptions(command))
  if (setting.configProblem) warn(`${setting.configProblem}\nUsing the last good config.`)
  return setting
}

/** Lets Ctrl-C stop `work` tidily, with its queries ended and its scratch files gone, and then ends by that signal. */
export async function interruptibly<Result>(work: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
  const stop = new AbortController()
  const interrupt = (signal: NodeJS.Signals): void => stop.abort(signal)
  for (const signal of STOP_SIGNALS) process.once(signal, interrupt)
  try {
    return await work(stop.signal)
  } finally {
    for (const signal of STOP_SIGNALS) process.off(signal, interrupt)
    if (stop.signal.aborted) process.kill(process.pid, stop.signal.reason)
  }
}
