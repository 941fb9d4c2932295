import { rmSync } from "node:fs"
import { join } from "node:path"
import type { Secrets } from "../host/secrets.ts"
import type { DuckDb } from "./engines/duckdb.ts"
import type { Context } from "./port.ts"
import { makeScratchFolder } from "./scratch.ts"

/** One look at any number of datasets. They share its connections and its scratch folder. */
export interface Session {
  context(signal?: AbortSignal): Context
  close(): Promise<void>
}

export function openSession(dir: string, secrets: Secrets): Session {
  const things = new Map<string, Promise<unknown>>()
  const closers: (() => unknown)[] = []
  const masks = new Map<string, string>()
  const redact = secrets.redactor()
  let scratch: string | undefined
  let scratchFiles = 0

  const removeScratch = (): void => {
    if (scratch) rmSync(scratch, { recursive: true, force: true })
  }

  const scratchPath = (name: string): string => {
    if (!scratch) {
      scratch = makeScratchFolder()
      process.once("exit", removeScratch)
    }
    return join(scratch, `${++scratchFiles}-${name}`)
  }

  const shared: Context["shared"] = <Thing>(
    key: string,
    make: () => Promise<Thing>,
    close?: (thing: Thing) => unknown,
  ) => {
    if (!things.has(key)) {
      const making = make()
      things.set(key, making)
      if (close) closers.push(() => making.then(close))
    }
    return things.get(key) as Promise<Thing>
  }

  const duckdb = (): Promise<DuckDb> =>
    shared(
      "duckdb",
      async () => (await import("./engines/duckdb.ts")).openDuckDb(scratchPath("spill")),
      (engine) => engine.close(),
    )

  return {
    context: (signal = new AbortController().signal) => ({
      dir,
      secrets,
      redact: (text) => redact(masks.get(text) ?? text),
      mask: (cell, shown) => masks.set(cell, shown),
      signal,
      duckdb,
      scratchPath,
      shared,
    }),
    async close() {
      await Promise.allSettled(closers.map((close) => close()))
      removeScratch()
      process.off("exit", removeScratch)
    },
  }
}
