import type { Command } from "commander"

/** Each name is a file in commands/, under its heading in the help. Those under "" are for Stopgap's own use. */
export const COMMANDS: Readonly<Record<string, readonly string[]>> = {
  "Run jobs:": ["run", "report", "done", "send"],
  "See what happened:": ["check", "status", "runs", "log", "outbox"],
  "Look at data:": ["age", "diff", "rows"],
  "Decide:": ["accept", "cursor", "mute", "forget"],
  "Keep watch:": ["tick", "serve", "service", "url"],
  "Discover and retire:": ["scan", "init", "map", "retire", "lookup"],
  "Look after Stopgap:": ["demo", "doctor", "backup", "restore", "completions"],
  "": ["far-side", "deliver", "start", "observe", "audit", "resend"],
}

export async function loadCommand(name: string): Promise<(command: Command) => void> {
  return (await import(`./commands/${name}.ts`)).default
}
