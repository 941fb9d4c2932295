import type { Access } from "../model.ts"
import { isDataFile, isVague, UNKNOWN } from "../paths.ts"

/** A call whose receiver and arguments have been worked out as far as they can be. */
export interface Call {
  readonly name: string
  /** The name before the dot, such as "os" in `os.replace`. */
  readonly owner: string
  readonly receiver: string
  readonly args: readonly string[]
  readonly keywords: Readonly<Record<string, string>>
}

export interface Touch {
  readonly mode: Access["mode"] | "removes" | "opens-database"
  readonly path: string
}

const FILE_MODE = /^[rwaxc][bt+]{0,2}(:.*)?$/
const PATH_KEYWORD = /^(file|filename|fname|io|path|path_or_buf|filepath_or_buffer|database)$/
const FILE_MODULE = /^(|os|fs|fsp|promises|shutil|io|gzip|bz2|codecs|File|FileUtils|IO|CSV|Deno|Bun)$/
const WRITES_FIRST =
  /^(to_(csv|json|parquet|excel|pickle)|(write|append)File(Sync)?|createWriteStream|file_put_contents|savefig|savetxt)$/
const READS_FIRST =
  /^(read_(csv|json|parquet|excel|pickle|table)|readFile(Sync)?|createReadStream|file_get_contents|readfile|load_workbook)$/
const COPIES = /^(copy|copy2|copyfile|copyFile|copyFileSync|cp|cpSync)$/
const MOVES = /^(rename|renameSync|replace|move|mv)$/
// The user's own helpers, and libraries without number, say what they do by a verb.
const WRITING_VERB =
  /(^|_)(save|write|dump|export|store|append|persist|put|download|urlretrieve)|[a-z](Write|Save)|Writer$|FileHandler$/
const READING_VERB =
  /(^|_)(load|read|parse|fetch|get|open_|send_file|sendFile|require|foreach|glob)|[a-z](Read|Load|Fetch)|^(csv|tsv|json|file|ajax)$/
/** What these fetch or store is no file of this machine. */
const REMOTE = /s3|bucket|blob|github|^gh_|remote|ftp|dropbox|gdrive/i
const HARMLESS =
  /^(print|log|info|warn|warning|error|debug|puts|join|resolve|Path|str|URL|format|dirname|basename|abspath|realpath|expanduser|expand_path|getenv|add_argument|makedirs|mkdir|define|if|unlink|remove|stat|statSync|getmtime|filemtime|getsize|filesize|len)$|exists?|is_?file/i

function opening({ owner, receiver, args, keywords }: Call): Touch[] {
  if (/^(GET|HEAD)$/i.test(args[0] ?? "")) return [{ mode: "reads", path: args[1] ?? UNKNOWN }]
  const isMethod = !FILE_MODULE.test(owner)
  if (isMethod && isVague(receiver) && !FILE_MODE.test(args[0] ?? ""))
    return args.filter(isDataFile).map((path) => ({ mode: "names", path }))
  const [path = UNKNOWN, mode = keywords.mode ?? "r"] = isMethod ? [receiver, ...args] : args
  if (!FILE_MODE.test(mode)) return [{ mode: "names", path }]
  return [{ mode: mode.startsWith("r") && !mode.includes("+") ? "reads" : "writes", path }]
}

function transfer(from: string, to: string, isMove: boolean): Touch[] {
  const touches: Touch[] = [
    { mode: "reads", path: from },
    { mode: "writes", path: to },
  ]
  return isMove ? [...touches, { mode: "removes", path: from }] : touches
}

/** What a call does to files. */
export function touchesOf(given: Call): Touch[] {
  const named = Object.entries(given.keywords).find(([keyword]) => PATH_KEYWORD.test(keyword))?.[1]
  const call = named && given.args.length === 0 ? { ...given, args: [named] } : given
  const { name, owner, receiver, args, keywords } = call
  const [first = UNKNOWN, second] = args
  if (/^(open|fopen|openSync)$/.test(name) || (name === "new" && owner === "File")) return opening(call)
  if (/^(write_text|write_bytes|touch)$/.test(name))
    return [{ mode: "writes", path: FILE_MODULE.test(owner) ? first : receiver }]
  if (/^r?glob$/.test(name) && owner && !/^(glob|Dir)$/.test(owner))
    return [{ mode: "reads", path: `${receiver}/${first}` }]
  if (/^(read_text|read_bytes)$/.test(name)) return [{ mode: "reads", path: receiver }]
  if (WRITES_FIRST.test(name) || (name === "write" && owner === "File"))
    return args.length ? [{ mode: "writes", path: first }] : []
  if (READS_FIRST.test(name) || (/^(read|readlines|foreach)$/.test(name) && /^(File|CSV|IO)$/.test(owner)))
    return [{ mode: "reads", path: first }]
  if (second && FILE_MODULE.test(owner) && (COPIES.test(name) || MOVES.test(name)))
    return transfer(first, second, MOVES.test(name))
  if (MOVES.test(name) && args.length === 1 && isDataFile(first)) return transfer(receiver, first, true)
  if (
    /sqlite|duckdb/i.test(owner + name) ||
    /^(Database|DatabaseSync)$/.test(name === "new" ? owner : name) ||
    /^sqlite:/.test(first)
  )
    return args.length
      ? [{ mode: "opens-database", path: first.replace(/^sqlite:(\/\/\/)?|^file:|\?.*/g, "") }]
      : []

  const paths = [...new Set([...args, ...Object.values(keywords)])]
    .map((path) => path.replace(/\?.*/, ""))
    .filter((path) => isDataFile(path) && !/\s/.test(path))
  if (HARMLESS.test(name) || /^(environ|ENV)$/.test(owner)) return []
  const isRoute = /^@?(app|router|server|bp)$/.test(owner)
  const writes = WRITING_VERB.test(name)
  const isClear =
    paths.length === 1 &&
    !isRoute &&
    !REMOTE.test(name) &&
    !REMOTE.test(owner) &&
    writes !== READING_VERB.test(name)
  return paths.map((path) => ({ mode: !isClear ? "names" : writes ? "writes" : "reads", path }))
}
