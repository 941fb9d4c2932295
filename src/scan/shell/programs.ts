import { basename, extname } from "node:path"
import { own } from "../../core/names.ts"
import { isDataFile } from "../paths.ts"

/** What a program does with its arguments. Paths are as written. */
export interface Effect {
  readonly reads?: readonly string[]
  readonly writes?: readonly string[]
  readonly names?: readonly string[]
  readonly removes?: readonly string[]
  readonly sql?: { readonly statements: readonly string[]; readonly database?: string }
}

interface Arguments {
  readonly operands: readonly string[]
  /** The values that follow any of these options, which are listed with spaces between. */
  valuesOf(options: string): string[]
  has(option: RegExp): boolean
}

interface Program {
  /** Its options that take a value. */
  readonly valued?: string
  effect(args: Arguments): Effect
}

function parsed(words: readonly string[], valued = ""): Arguments {
  const takesValue = new Set(valued.split(" "))
  const operands: string[] = []
  const options: { name: string; value?: string }[] = []
  for (let index = 0; index < words.length; index++) {
    const word = words[index] ?? ""
    const [name = "", value] = word.split(/=(.*)/s)
    const last = /^-\w+$/.test(word) ? `-${word.at(-1)}` : word // In -sSo FILE, the last letter takes the value.
    if (!/^-./.test(word)) operands.push(word)
    else if (takesValue.has(last)) options.push({ name: last, value: words[++index] })
    else options.push({ name, value })
  }
  return {
    operands,
    valuesOf: (names) =>
      options.flatMap(({ name, value }) => (value && names.split(" ").includes(name) ? [value] : [])),
    has: (option) => words.some((word) => option.test(word)),
  }
}

function copying({ operands }: Arguments): Effect {
  const sources = operands.slice(0, -1)
  const target = operands.at(-1) ?? ""
  const isFolderFor = (source: string): boolean =>
    /(^\.|\/)$/.test(target) || (extname(source) !== "" && !extname(target))
  const landing = (source: string): string =>
    isFolderFor(source) && !/\/\.?$/.test(source)
      ? `${target}/${basename(source.replace(/^.*:/, ""))}`
      : target
  return { reads: sources, writes: sources.map(landing) }
}

const reader = (valued?: string): Program => ({ valued, effect: ({ operands }) => ({ reads: operands }) })

/** Its first operand is a pattern or a program, unless an option gives that. */
const filter = (valued: string, inPlace?: RegExp): Program => ({
  valued,
  effect(args) {
    const files = args.operands
      .slice(args.valuesOf("-e -f").length ? 0 : 1)
      .filter((operand) => /[./]/.test(operand) && !/[=\s]|^\./.test(operand.replace(/^\.+\//, "")))
    return inPlace && args.has(inPlace) ? { writes: files } : { reads: files }
  },
})

const fileOf = (url: string): string => basename(url.replace(/[?#].*/, ""))
const isUrl = (word: string): boolean => /^(\w+:\/\/|\*)/.test(word)

const client = (statement: string): Program => ({
  valued: `${statement} -f --file`,
  effect: (args) => ({ sql: { statements: args.valuesOf(statement) }, reads: args.valuesOf("-f --file") }),
})

const sqlite: Program = {
  valued: "-cmd -separator -init -c",
  effect: ({ operands: [database, ...statements], valuesOf }) => ({
    sql: { database, statements: [...valuesOf("-cmd -c"), ...statements] },
  }),
}

const cloud: Program = {
  valued: "--config --exclude --include --profile --region --log-file --acl",
  effect(args) {
    const verb = args.operands.findIndex((operand) => /^(cp|copy|copyto|sync|rsync|mv|move)$/.test(operand))
    return verb < 0 ? {} : copying({ ...args, operands: args.operands.slice(verb + 1, verb + 3) })
  },
}

const silent: Program = { effect: () => ({}) }
const PLAIN_READERS = "cat cmp comm md5sum nl sha256sum tac wc zcat"
const SILENT =
  ": [ basename chmod chown date dirname du echo exit export false git kill local logger ls mkdir printf read return sleep stat test true unset"

const PROGRAMS: Readonly<Record<string, Program>> = {
  ...Object.fromEntries(SILENT.split(" ").map((name) => [name, silent])),
  ...Object.fromEntries(PLAIN_READERS.split(" ").map((name) => [name, reader()])),
  awk: filter("-F -v -f"),
  aws: cloud,
  cp: { effect: copying },
  curl: {
    valued:
      "-o --output -T --upload-file -d --data --data-binary -F --form -H --header -X -u -m -A -w --retry",
    effect: (args) => ({
      writes: [
        ...args.valuesOf("-o --output"),
        ...(args.has(/^-\w*O\w*$/) ? args.operands.filter(isUrl).map(fileOf) : []),
      ],
      reads: [
        ...args.valuesOf("-T --upload-file"),
        ...args
          .valuesOf("-d --data --data-binary -F --form")
          .flatMap((value) => /^(?:\w+=)?@([^;]+)/.exec(value)?.[1] ?? []),
      ],
    }),
  },
  cut: reader("-d -f -c -b"),
  diff: reader("-I -U"),
  duckdb: sqlite,
  grep: filter("-e -f -m -A -B -C"),
  gsutil: cloud,
  gunzip: {
    effect: ({ operands }) => ({
      reads: operands,
      writes: operands.map((file) => file.replace(/\.gz$/, "")),
    }),
  },
  gzip: {
    effect: ({ operands, has }) => ({
      reads: operands,
      writes: has(/^-\w*[cdt]/) ? [] : operands.map((file) => `${file}.gz`),
    }),
  },
  head: reader("-n -c"),
  install: { valued: "-m -o -g", effect: copying },
  join: reader("-t -1 -2 -j -a -o -v -e"),
  jq: filter("-f"),
  ln: { effect: copying },
  mariadb: client("-e --execute"),
  mv: { effect: (args) => ({ writes: copying(args).writes, removes: args.operands.slice(0, -1) }) },
  mysql: client("-e --execute"),
  mysqlimport: {
    effect: ({ operands: [, ...files] }) => ({
      reads: files,
      sql: { statements: files.map((file) => `INSERT INTO ${basename(file, extname(file))}`) },
    }),
  },
  paste: reader("-d"),
  pg_dump: { valued: "-f --file", effect: ({ valuesOf }) => ({ writes: valuesOf("-f --file") }) },
  psql: client("-c --command"),
  rclone: cloud,
  rm: { effect: ({ operands }) => ({ removes: operands }) },
  rsync: { valued: "-e --exclude --include --exclude-from --link-dest --log-file", effect: copying },
  scp: { valued: "-i -P -o -F", effect: copying },
  sed: filter("-e -f", /^(-i|--in-place)/),
  sort: {
    valued: "-k -t -o",
    effect: ({ operands, valuesOf }) => ({ reads: operands, writes: valuesOf("-o") }),
  },
  sponge: { effect: ({ operands }) => ({ writes: operands }) },
  sqlite3: sqlite,
  tail: reader("-n -c"),
  tar: {
    valued: "-C --exclude",
    effect({ operands: [first = "", ...rest], valuesOf, has }) {
      const [archive = "", ...members] = /^[a-zA-Z]*f[a-z]*$/.test(first) ? rest : [first, ...rest]
      if (has(/^-?[a-z]*x[a-z]*$/)) return { reads: [archive], writes: valuesOf("-C") }
      return has(/^-?[zjJvp]*c[a-zJ]*$/)
        ? { writes: [archive], reads: valuesOf("-C").length ? [] : members }
        : {}
    },
  },
  tee: { effect: ({ operands }) => ({ writes: operands }) },
  touch: { valued: "-d -t -r", effect: ({ operands }) => ({ writes: operands }) },
  uniq: reader("-f -s"),
  unzip: {
    valued: "-d",
    effect: ({ operands, valuesOf }) => ({ reads: operands.slice(0, 1), writes: valuesOf("-d") }),
  },
  wget: {
    valued: "-O --output-document -P -o -T -t --header",
    effect({ operands, valuesOf, has }) {
      const named = valuesOf("-O --output-document")
      if (named.length || has(/^-\w*O.|^--spider/)) return { writes: named }
      return { writes: operands.filter(isUrl).map((url) => `${valuesOf("-P")[0] ?? "."}/${fileOf(url)}`) }
    },
  },
  zip: { effect: ({ operands }) => ({ writes: operands.slice(0, 1) }) },
}

const OUTPUT_OPTIONS = "-o --out --output --outfile --out-file --output-file --result-file --dest"
const INPUT_OPTIONS = "-i --in --input --infile --input-file --source"

/** Of any other program, only the usual names of options say which way a file goes. */
const stranger: Program = {
  valued: `${OUTPUT_OPTIONS} ${INPUT_OPTIONS}`,
  effect: ({ operands, valuesOf }) => ({
    writes: valuesOf(OUTPUT_OPTIONS).filter((value) => /\.\w+$|\//.test(value) && !/[\s=]/.test(value)),
    reads: valuesOf(INPUT_OPTIONS).filter(isDataFile),
    names: operands.flatMap((operand) => operand.split(/[\s='"]+/)).filter(isDataFile),
  }),
}

export function isKnownProgram(name: string): boolean {
  return Object.hasOwn(PROGRAMS, name)
}

export function effectOf([program = "", ...words]: readonly string[]): Effect {
  const { valued, effect } = own(PROGRAMS, basename(program)) ?? stranger
  return effect(parsed(words, valued))
}
