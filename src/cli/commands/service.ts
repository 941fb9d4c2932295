import { existsSync } from "node:fs"
import { homedir } from "node:os"
import { isAbsolute } from "node:path"
import { Argument, type Command } from "commander"
import { StopgapError } from "../../core/errors.ts"
import { credentialsIn } from "../../core/redaction.ts"
import { nestedEnvironment } from "../../ledger/nested.ts"
import { openSetting } from "../../open.ts"
import { SELF } from "../../package.ts"
import type { Setting } from "../../project.ts"
import { parsePublicUrl } from "../../server/address.ts"
import type { Manager, Service } from "../../server/service.ts"
import { openOptions, withExamples, withProjectOptions } from "../command.ts"
import { print, warn } from "../render/terminal.ts"
import { type AddressOptions, withListening } from "../serving.ts"

function managerHere(): Manager {
  if (process.platform === "darwin") return "launchd"
  // sd_booted(3)
  return existsSync("/run/systemd/system") ? "systemd" : "cron"
}

function flags(values: Readonly<Record<string, string | number | undefined>>): string[] {
  return Object.entries(values).flatMap(([name, value]) =>
    value === undefined ? [] : [`--${name}`, String(value)],
  )
}

function serviceOf(setting: Setting, { port, host, url }: AddressOptions): Service {
  const { STOPGAP_CONFIG: config, STOPGAP_STORE: store } = nestedEnvironment(setting)
  if (credentialsIn(store ?? "").length > 0) {
    throw new StopgapError(
      "The store's password would stand in the service's file, and in the list of processes.",
      "Put store: ${STORE_URL} in the config, and the URL in its env_file.",
    )
  }
  // A service manager's own PATH is too bare for most jobs.
  const path = new Set(process.env.PATH?.split(":").filter((folder) => isAbsolute(folder)))
  return {
    name: ["stopgap", setting.plan.project.replace(/[^\w.]+/g, "-")].filter(Boolean).join("-"),
    program: [...SELF, ...flags({ config, store })],
    serveOptions: flags({ port, host, url: url && parsePublicUrl(url).origin }),
    directory: setting.plan.file ? setting.plan.dir : homedir(),
    environment: path.size > 0 ? { PATH: [...path].join(":") } : {},
    home: homedir(),
  }
}

export default function define(command: Command): void {
  withExamples(
    withListening(withProjectOptions(command)),
    "stopgap service systemd > ~/.config/systemd/user/stopgap.service",
    "(crontab -l; stopgap service cron) | crontab -",
  )
    .description("print a systemd unit, a launchd plist or a cron line that keeps watch; it installs nothing")
    .addArgument(new Argument("[manager]", "default: this machine's").choices(["systemd", "launchd", "cron"]))
    .action(async (manager: Manager | undefined, options: AddressOptions) => {
      const { MANAGERS } = await import("../../server/service.ts")
      const service = serviceOf(await openSetting(openOptions(command)), options)
      const { text, steps } = MANAGERS[manager ?? managerHere()](service)
      print(text)
      if (process.stdout.isTTY) warn(steps.join("\n"))
    })
}
