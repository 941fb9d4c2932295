/** Scripts call these in loops, so they have a small bundle of their own. */
export const QUICK_COMMANDS: readonly string[] = ["run", "report", "send"]

/** The name of the command, before anything has been loaded to parse the arguments properly. */
export function askedCommand(args: readonly string[]): string | undefined {
  return args.find(
    (word, index) => !word.startsWith("-") && !/^--(config|store)$/.test(args[index - 1] ?? ""),
  )
}
