// What keeps Stopgap running, in the words of each service manager.
import { build } from "plist"
import { StopgapError } from "../core/errors.ts"
import { type Duration, SECOND } from "../core/time.ts"
import { shellLine } from "../scan/shell/quote.ts"

export interface Service {
  /** Letters, digits and dashes. */
  readonly name: string
  /** Stopgap with its config and store, by absolute paths. The command follows. */
  readonly program: readonly string[]
  readonly serveOptions: readonly string[]
  readonly directory: string
  readonly environment: Readonly<Record<string, string>>
  readonly home: string
}

export interface ServiceFile {
  readonly text: string
  /** How to put it in place. */
  readonly steps: readonly string[]
}

/** Longer than the server's own drain, and its ending of the jobs after that. */
const STOP_PATIENCE: Duration = 60 * SECOND

/** The login link holds the token, which has no place in a log. */
const serveLine = ({ program, serveOptions }: Service): string[] => [
  ...program,
  "serve",
  "--no-login-link",
  ...serveOptions,
]

/** systemd.syntax(7): a C string, in which % starts a specifier. */
function unitWord(word: string): string {
  return (/^[\w@%+=:,./-]+$/.test(word) ? word : JSON.stringify(word)).replaceAll("%", "%%")
}

function systemd(service: Service): ServiceFile {
  const { name, directory, environment } = service
  const text = [
    "[Unit]",
    `Description=Stopgap (${name})`,
    "StartLimitIntervalSec=0",
    "",
    "[Service]",
    `ExecStart=${serveLine(service)
      .map((word) => unitWord(word).replaceAll("$", "$$$$"))
      .join(" ")}`,
    "ExecReload=/bin/kill -HUP $MAINPID",
    `WorkingDirectory=${directory.replaceAll("%", "%%")}`,
    ...Object.entries(environment).map(
      ([variable, value]) => `Environment=${unitWord(`${variable}=${value}`)}`,
    ),
    "Restart=always",
    "RestartSec=5",
    "# Only the server gets TERM, so that it can let its jobs finish.",
    "KillMode=mixed",
    // Or one job that is killed for its memory would stop the server, and every other job with it.
    "OOMPolicy=continue",
    `TimeoutStopSec=${STOP_PATIENCE / SECOND}`,
    "",
    "[Install]",
    "WantedBy=default.target",
  ].join("\n")
  const steps = [
    `Save this as ~/.config/systemd/user/${name}.service, then run:`,
    `  systemctl --user enable --now ${name} && loginctl enable-linger`,
  ]
  return { text, steps }
}

function launchd(service: Service): ServiceFile {
  const { name, directory, environment, home } = service
  const log = `${home}/Library/Logs/${name}.log`
  const text = build({
    Label: name,
    ProgramArguments: serveLine(service),
    WorkingDirectory: directory,
    EnvironmentVariables: { ...environment },
    RunAtLoad: true,
    KeepAlive: true,
    ExitTimeOut: STOP_PATIENCE / SECOND,
    StandardOutPath: log,
    StandardErrorPath: log,
  })
  const file = `~/Library/LaunchAgents/${name}.plist`
  return { text, steps: [`Save this as ${file}, then run:`, `  launchctl bootstrap gui/$(id -u) ${file}`] }
}

function cron({ program, serveOptions }: Service): ServiceFile {
  if (serveOptions.length > 0)
    throw new StopgapError(
      "The cron line runs `tick`, which listens nowhere.",
      "Leave out --port, --host and --url.",
    )
  // Cron ends the command at a % that has no backslash before it.
  const text = `* * * * * ${shellLine([...program, "tick"]).replaceAll("%", "\\%")}`
  return { text, steps: ["Add this line with: crontab -e"] }
}

export const MANAGERS = { systemd, launchd, cron } as const
export type Manager = keyof typeof MANAGERS
