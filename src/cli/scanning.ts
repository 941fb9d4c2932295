import type { Command } from "commander"
import type { Scan } from "../scan/model.ts"
import type { Sources } from "../scan/schedules/sources.ts"
import { repeatedArgument } from "./command.ts"
import { progressLine } from "./render/progress.ts"

export function withScanArguments(command: Command, folderHelp: string): Command {
  return command
    .argument("[dir]", folderHelp)
    .option("--crontab <file>", "read this crontab; may be repeated", repeatedArgument)
}

export async function scanWithProgress(sources: Sources): Promise<Scan> {
  const { scan } = await import("../scan/scan.ts")
  const progress = progressLine()
  return scan({ ...sources, now: Date.now(), onProgress: progress.update }).finally(progress.finish)
}
