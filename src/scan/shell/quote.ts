import type { Command } from "../../core/plan/common.ts"

/** Stands for one ' inside single quotes. It holds no backslash, which crons treat in different ways. */
export const INNER_QUOTE = `'"'"'`

export function quoted(text: string): string {
  return `'${text.replaceAll("'", INNER_QUOTE)}'`
}

/** As it would be typed. */
export function shellLine(command: Command): string {
  if (typeof command === "string") return command
  return command.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : quoted(word))).join(" ")
}
