import { closeSync, openSync, statSync } from "node:fs"
import { describeEnding, succeeded } from "../../core/ending.ts"
import { StopgapError } from "../../core/errors.ts"
import type { DatasetPlan } from "../../core/plan/dataset.ts"
import { shortened } from "../../core/words.ts"
import { startCommand } from "../../host/shell.ts"
import { readInputs } from "../files/formats.ts"
import { edgeOf } from "../files/input.ts"
import type { Context, Kind } from "../port.ts"

/** Runs the command with its output going straight to a scratch file, and returns that file's path. */
async function saveOutput({ location }: DatasetPlan, context: Context): Promise<string> {
  const [output, errors] = [context.scratchPath("stdout"), context.scratchPath("stderr")]
  const descriptors = [openSync(output, "a"), openSync(errors, "a")]
  const { ended } = startCommand(location, {
    cwd: context.dir,
    env: context.secrets.environment(),
    signal: context.signal,
    stdio: ["ignore", ...descriptors],
  })
  for (const descriptor of descriptors) closeSync(descriptor)
  const ending = await ended
  context.signal.throwIfAborted()
  if (succeeded(ending)) return output
  const lastWords = context.secrets.redactor()(edgeOf(errors, -65_536).toString()).trim().split("\n").at(-1)
  throw new StopgapError(
    `Its command ${describeEnding(ending)}${lastWords ? `: ${shortened(lastWords, 300).replace(/\.$/, "")}` : ""}.`,
    "Run it by hand to see why.",
  )
}

export default {
  async open(plan, context) {
    const path = await saveOutput(plan, context)
    // For no rows, sqlite3 and others print nothing, not even a header or [].
    if (statSync(path).size === 0) return { columns: [], batches: [], isSchemaless: true }
    return readInputs(() => [{ path, label: "The command's output" }], plan, context)
  },
} satisfies Kind
