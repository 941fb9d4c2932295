import { type Command, InvalidArgumentError } from "commander"
import { type Duration, parseDuration } from "../core/time.ts"
import type { OpenOptions } from "../open.ts"
import type { Project } from "../project.ts"
import { warn } from "./render/terminal.ts"

/** Exit codes of every command but `run`. */
export const FINDINGS = 1
export const COULD_NOT = 2

export function withExamples(command: Command, ...lines: readonly string[]): Command {
  return command.addHelpText("after", `\nExample:\n${lines.map((line) => `  ${line}`).join("\n")}`)
}

/** Lets --config and --store also follow the command's name. */
export function withProjectOptions(command: Command): Command {
  return command
    .option("--config <file>", "the config (default: the nearest stopgap.yaml)")
    .option("--store <path|url>", "the store (default: .stopgap/stopgap.db beside the config)")
}

export function withJson(command: Command): Command {
  return command.option("--json", "print JSON")
}

export function openOptions(command: Command): OpenOptions {
  const { config, store } = command.optsWithGlobals<OpenOptions>()
  return { config, store }
}

/** Opens the config and the store for the length of `work`. */
export async function inProject<Result>(
  command: Command,
  work: (project: Project) => Promise<Result>,
): Promise<Result> {
  const { openProject } = await import("../open.ts")
  const project = await openProject(openOptions(command))
  if (project.configProblem) warn(`${project.configProblem}\nUsing the last good config.`)
  try {
    return await work(project)
  } finally {
    await project.store.close()
  }
}

export function wholeNumberArgument(written: string): number {
  if (/^\d{1,15}$/.test(written)) return Number(written)
  throw new InvalidArgumentError("Give a whole number.")
}

export function durationArgument(written: string): Duration {
  const duration = parseDuration(written)
  if (duration !== undefined) return duration
  throw new InvalidArgumentError("Give a duration with its unit, such as 90s, 10m or 2h.")
}

/** For an option that may be given several times. */
export function repeatedArgument(written: string, earlier: readonly string[] = []): string[] {
  return [...earlier, written]
}
