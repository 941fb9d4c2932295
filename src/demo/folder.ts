import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs"
import { delimiter, dirname, join } from "node:path"
import { parse, stringify } from "yaml"
import type { Environment } from "../host/paths.ts"
import { PACKAGE_ROOT, SELF } from "../package.ts"
import type { Story } from "./story.ts"

type Tree = Readonly<Record<string, unknown>>

/** The examples share one. It has this name because the poller's script reads it too. */
export const ENV_FILE = "forum.env"

/** Who does all that is done by hand. */
export const PERSON = "owner"

const OWN_CONFIG: Tree = {
  project: "demo",
  notify: "phone",
  channels: { phone: { command: "cat >> notices.log" } },
}

const isTree = (value: unknown): value is Tree => typeof value === "object" && !Array.isArray(value)

function merged(base: Tree, more: Tree): Tree {
  const entries = Object.entries(more).map(([key, value]) => {
    const earlier = base[key]
    return [key, isTree(earlier) && isTree(value) ? merged(earlier, value) : value]
  })
  return { ...base, ...Object.fromEntries(entries) }
}

/** Nothing of the user's but PATH and the zone: no config, store, secret or git setting of theirs is reached. */
export function environmentIn(dir: string): Environment {
  const { PATH, TZ } = process.env
  return {
    PATH: [join(dir, "bin"), dirname(process.execPath), PATH].join(delimiter),
    HOME: join(dir, "home"),
    LOGNAME: PERSON,
    GIT_CONFIG_NOSYSTEM: "1",
    TZ,
  }
}

/** Makes one project of the examples, with this Stopgap installed for their scripts. */
export function layOut(dir: string, stories: readonly Story[]): void {
  const configs = stories.flatMap(({ example, files, jobs = {}, readers = {} }) => {
    const source = join(PACKAGE_ROOT, "examples", example)
    for (const file of files) cpSync(join(source, file), join(dir, file), { recursive: true })
    return [parse(readFileSync(join(source, "stopgap.yaml"), "utf8")), { jobs, readers }]
  })
  writeFileSync(
    join(dir, "stopgap.yaml"),
    stringify({ ...configs.reduce(merged, OWN_CONFIG), env_file: ENV_FILE }),
  )

  for (const folder of ["bin", "home", "node_modules"]) mkdirSync(join(dir, folder))
  symlinkSync(SELF[1], join(dir, "bin", "stopgap"))
  symlinkSync(PACKAGE_ROOT, join(dir, "node_modules", "stopgap"))
}
