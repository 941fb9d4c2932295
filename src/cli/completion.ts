import type { Command } from "commander"
import { openSetting } from "../open.ts"
import { askedCommand } from "./asked.ts"

/** Each asks Stopgap for the words that fit, and falls back on file names. */
export const COMPLETION_SCRIPTS = {
  bash: `_stopgap() {
  local IFS=$'\\n'
  COMPREPLY=($(stopgap completions bash --words -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null))
}
complete -o default -F _stopgap stopgap`,
  zsh: `_stopgap() {
  local -a found=(\${(f)"$(stopgap completions zsh --words -- "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  (( $#found )) && compadd -a found || _files
}
compdef _stopgap stopgap`,
  fish: `function __stopgap_words
  set -l words (commandline -opc)
  set -l current (commandline -ct)
  stopgap completions fish --words -- $words[2..] "$current" 2>/dev/null
end
complete -c stopgap -a '(__stopgap_words)'`,
} as const

/** The config's names that suit an argument, going by what the help calls it. */
async function namesFor(argument: string): Promise<string[]> {
  const { jobs, datasets, channels, handovers } = (await openSetting({})).plan
  const sections: readonly (readonly [RegExp, object])[] = [
    [/^(job|run|names?)$/, jobs],
    [/^(dataset|names?|a)$/, datasets],
    [/^channel$/, channels],
    [/^names?$/, handovers],
  ]
  return sections.flatMap(([pattern, entries]) => (pattern.test(argument) ? Object.keys(entries) : []))
}

async function candidates(
  program: Command,
  earlier: readonly string[],
  typed: string,
): Promise<readonly string[]> {
  const name = askedCommand(earlier)
  const command = program.commands.find((each) => each.name() === name) ?? program
  const help = command.createHelp()
  const option = command.options.find(({ long, required }) => required && long === earlier.at(-1))
  if (earlier.includes("--")) return []
  if (option) return option.argChoices ?? []
  if (typed.startsWith("-")) return help.visibleOptions(command).flatMap(({ long }) => long ?? [])
  if (command === program) return help.visibleCommands(program).map((each) => each.name())
  const [argument] = command.registeredArguments
  return argument ? (argument.argChoices ?? namesFor(argument.name().toLowerCase())) : []
}

/** The ways to finish the last of `words`. */
export async function complete(program: Command, words: readonly string[]): Promise<string[]> {
  const typed = words.at(-1) ?? ""
  return (await candidates(program, words.slice(0, -1), typed)).filter((word) => word.startsWith(typed))
}
