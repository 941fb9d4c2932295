import type { Command } from "commander"
import { connect, openSetting } from "../../open.ts"
import { type Diagnosis, diagnose } from "../../watch/doctor.ts"
import { FINDINGS, openOptions, withExamples, withJson, withProjectOptions } from "../command.ts"
import { type Cell, table } from "../render/table.ts"
import { print, printJson } from "../render/terminal.ts"

function rowsOf({ topic, sentence, next }: Diagnosis): Cell[][] {
  if (!next) return [[{ text: "ok", tone: "good" }, topic, sentence]]
  return [
    [{ text: "fix", tone: "bad" }, topic, sentence],
    ["", "", { text: `→ ${next}`, tone: "quiet" }],
  ]
}

export default function define(command: Command): void {
  withExamples(withJson(withProjectOptions(command)), "stopgap doctor")
    .description("check the set-up: config, store, secrets under cron, channels and sweeps")
    .action(async ({ json }: { json?: boolean }) => {
      const checks = await diagnose(await openSetting(openOptions(command)), connect)
      if (checks.some(({ next }) => next)) process.exitCode = FINDINGS
      if (json) printJson({ checks: checks.map((check) => ({ ...check, ok: !check.next })) })
      else print(table(checks.flatMap(rowsOf)))
    })
}
