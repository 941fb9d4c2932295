import type { Command } from "commander"
import { planWithoutConfig } from "../../config/load.ts"
import { serveFarSide } from "../../measure/far-side.ts"
import { openSetting, settingOf } from "../../open.ts"
import { withExamples } from "../command.ts"
import { write } from "../render/terminal.ts"

export default function define(command: Command): void {
  withExamples(command, "ssh nas stopgap far-side")
    .description("read datasets for the Stopgap on stdin and stdout; a dataset's via starts this")
    .action(async () => {
      const dir = process.cwd()
      // This machine's config only lends its env_file, so a broken one must not stop the reading.
      const setting = await openSetting({}).catch(() => settingOf(planWithoutConfig(dir), {}))
      await serveFarSide(setting, dir, process.stdin.setEncoding("utf8"), write)
    })
}
