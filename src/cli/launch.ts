#!/usr/bin/env node
// Runs the bundled CLI through V8's code cache. Compiling it afresh would cost more than all else that a run adds,
// and Node 20 has no cache of its own. Each command keeps its own, which holds only the functions that it calls.
import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { Script } from "node:vm"
import { userFolder } from "../host/paths.ts"
import { BUILD } from "../package.ts"

const filename = join(import.meta.dirname, "cli.cjs")
const command = process.argv.slice(2).find((word) => /^[a-z]{1,12}$/.test(word)) ?? "help"
const cachePath = join(userFolder("CACHE"), `${command}-${process.version}.v8`)
// V8 checks only the length of the source, so the build's own mark goes first.
const mark = Buffer.from(BUILD.padEnd(16))

function readCache(): Buffer | undefined {
  try {
    const cache = readFileSync(cachePath)
    return mark.equals(cache.subarray(0, mark.length)) ? cache.subarray(mark.length) : undefined
  } catch {
    return undefined
  }
}

function writeCache(): void {
  try {
    const staged = `${cachePath}.${process.pid}`
    mkdirSync(dirname(cachePath), { recursive: true, mode: 0o700 })
    writeFileSync(staged, Buffer.concat([mark, script.createCachedData()]), { flush: true })
    renameSync(staged, cachePath)
  } catch {
    // Without a cache the next start is only slower.
  }
}

const cachedData = readCache()
const script = new Script(`(function (require, __dirname) {${readFileSync(filename, "utf8")}\n})`, {
  filename,
  cachedData,
})
if (!cachedData || script.cachedDataRejected) process.once("exit", writeCache)
script.runInThisContext()(require, import.meta.dirname)
