#!/usr/bin/env node
// Runs the bundled CLI through V8's code cache. Compiling it afresh would cost more than all else that a run adds,
// and Node 20 has no cache of its own. Each command keeps its own, which holds only the functions that it calls.
import { readFileSync, renameSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { makeFolder } from "../host/files.ts"
import { userFolder } from "../host/paths.ts"
import { BUILD } from "../package.ts"
import { askedCommand, QUICK_COMMANDS } from "./asked.ts"

/** The first use of a command may be `--help` or a mistake, so its cache goes on learning for a few more. */
const USES_LEARNED_FROM = 3

interface Cache {
  readonly uses: number
  readonly code?: Buffer
}

/** Each module that the whole bundle offers, by its source path. */
type Loaders = Record<string, () => unknown>

const { Script } = process.getBuiltinModule("node:vm")
const asked = askedCommand(process.argv.slice(2)) ?? ""
// V8 checks only the length of the source, so a cache begins with the build's own mark. Its count of uses ends it.
const mark = Buffer.from(BUILD.padEnd(16))

function readCache(path: string): Cache {
  try {
    const bytes = readFileSync(path)
    if (mark.equals(bytes.subarray(0, mark.length)))
      return { uses: bytes.at(-1) ?? 0, code: bytes.subarray(mark.length, -1) }
  } catch {}
  return { uses: 0 }
}

function writeCache(path: string, code: Buffer, uses: number): void {
  try {
    makeFolder(dirname(path), 0o700)
    writeFileSync(`${path}.${process.pid}`, Buffer.concat([mark, code, Buffer.of(uses)]), { flush: true })
    renameSync(`${path}.${process.pid}`, path)
  } catch {
    // Without a cache the next start is only slower.
  }
}

function load(bundle: "quick" | "whole"): Loaders {
  const filename = join(import.meta.dirname, `${bundle}.cjs`)
  const command = /^[a-z-]{1,12}$/.test(asked) ? asked : ""
  const cachePath = join(userFolder("CACHE"), `${bundle}-${command}-${process.version}`)
  const { uses, code } = readCache(cachePath)
  const source = `(function (exports, require, __dirname, packageFolders) {${readFileSync(filename, "latin1")}\n})`
  const script = new Script(source, { filename, cachedData: code })
  if (uses < USES_LEARNED_FROM || script.cachedDataRejected) {
    process.once("exit", () => writeCache(cachePath, script.createCachedData(), uses + 1))
  }

  const loaders: Loaders = {}
  script.runInThisContext()(loaders, requireAny, import.meta.dirname, require.resolve.paths("any"))
  return loaders
}

let whole: Loaders | undefined

function requireAny(name: string): unknown {
  if (!name.startsWith("src/")) return require(name)
  whole ??= load("whole")
  return whole[name]?.()
}

if (QUICK_COMMANDS.includes(asked)) load("quick")
else requireAny("src/cli/main.ts")
