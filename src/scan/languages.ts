import { own } from "../core/names.ts"

export type CodeLanguage = "python" | "javascript" | "php" | "ruby"
export type Language = CodeLanguage | "shell" | "sql" | "page"

/** `inert` files are data, documents and media: they read nothing, so they are not opened. */
type FileKind = Language | "config" | "inert"

const EXTENSIONS: Readonly<Record<FileKind, string>> = {
  shell: "sh bash zsh ksh",
  python: "py",
  javascript: "js mjs cjs ts mts jsx tsx",
  php: "php phtml",
  ruby: "rb rake",
  sql: "sql",
  page: "html htm vue svelte astro",
  config: "yaml yml toml ini conf cfg json env service properties",
  inert:
    "csv tsv jsonl ndjson geojson parquet xlsx xls ods db sqlite sqlite3 log txt xml dat md rst adoc pdf doc docx " +
    "png jpg jpeg gif webp svg ico bmp tif tiff mp3 mp4 wav ogg mov webm woff woff2 ttf otf eot css scss map lock " +
    "zip gz tgz bz2 xz zst tar jar class pyc o a so pkl npy h5 shp shx dbf ds_store gitignore gitattributes dockerignore gitkeep",
}

const KINDS = new Map(
  Object.entries(EXTENSIONS).flatMap(([kind, list]) =>
    list.split(" ").map((extension) => [extension, kind as FileKind]),
  ),
)

const INTERPRETERS: Readonly<Record<string, Language>> = {
  sh: "shell",
  bash: "shell",
  dash: "shell",
  ash: "shell",
  zsh: "shell",
  python: "python",
  node: "javascript",
  nodejs: "javascript",
  tsx: "javascript",
  "ts-node": "javascript",
  bun: "javascript",
  deno: "javascript",
  php: "php",
  ruby: "ruby",
}

export function kindOf(file: string): FileKind | undefined {
  const dot = file.lastIndexOf(".")
  return dot < 0 ? undefined : KINDS.get(file.slice(dot + 1).toLowerCase())
}

/** python3.11 runs Python. */
export function languageRunBy(program: string): Language | undefined {
  return own(INTERPRETERS, program.replace(/[\d.]+$/, ""))
}

export function languageOf(file: string, text = ""): Language | undefined {
  const interpreter = /^#! *\S*\/(?:env +(?:-\S+ +)*)?([\w.-]+)/.exec(text)?.[1]
  const kind = (interpreter && languageRunBy(interpreter)) || kindOf(file)
  return kind === "config" || kind === "inert" ? undefined : kind
}
