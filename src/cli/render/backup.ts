import { counted, listed } from "../../core/words.ts"
import { type RowCounts, WouldOverwrite } from "../../store/copy.ts"
import { FINDINGS } from "../command.ts"
import { complain } from "./terminal.ts"

export function contents({ runs, messages, documents, history }: RowCounts): string {
  return listed([
    counted(runs, "run"),
    counted(messages, "message"),
    counted(documents + history, "other record"),
  ])
}

/** Reports a refusal to overwrite as a refusal, and passes any other error on. */
export function unlessOverwriting(error: unknown): undefined {
  if (!(error instanceof WouldOverwrite)) throw error
  complain(error.message, error.next)
  process.exitCode = FINDINGS
}
