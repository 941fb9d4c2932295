import { onTestFinished } from "vitest"
import { loadKind } from "../../src/datasets/kinds.ts"
import { openSession } from "../../src/datasets/session.ts"
import { collect } from "../../src/datasets/sql.ts"
import { secretsOf } from "../../src/host/secrets.ts"
import { sandbox } from "./sandbox.ts"

export function contextIn(dir: string, env: Record<string, string> = {}) {
  const secrets = secretsOf({ dir, secrets: { names: [], literals: [] } }, { ...process.env, ...env })
  const session = openSession(dir, secrets)
  onTestFinished(() => session.close())
  return { ...session.context(), wants: () => true }
}

function rowsOf(source, signal) {
  if (!source.engine) return collect(source.batches)
  const cells = source.columns.map((column) => source.engine.dialect.text(column))
  return source.engine.all(`SELECT ${cells} FROM ${source.from}`, signal)
}

/** What a kind finds, before any filter: its records (without their empty fields) and what it says about them. */
export async function readSource(dir: string, plan: Record<string, unknown>, env?: Record<string, string>) {
  const context = contextIn(dir, env)
  let source = await (await loadKind(plan.kind)).open({ key: [], ...plan }, context)
  const rows = await rowsOf(source, context.signal).catch(async (error) => {
    source = (await source.recover?.(error)) ?? (await Promise.reject(error))
    return rowsOf(source, context.signal)
  })
  const names = source.columns.map(({ name }) => name)
  return {
    source,
    names,
    records: rows.map((row) =>
      Object.fromEntries(row.flatMap((cell, at) => (cell == null ? [] : [[names[at], cell]]))),
    ),
    unread: ((await source.unread?.())?.records ?? []).map(({ place, cause }) => `${place}: ${cause}`),
    warnings: source.warnings ?? [],
  }
}

/** Saves one file and reads it as a `file` dataset. */
export function readFile(name: string, contents: string | Uint8Array, options: Record<string, unknown> = {}) {
  return readSource(sandbox({ [name]: contents }).dir, { kind: "file", location: name, ...options })
}
