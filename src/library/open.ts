import { resolve } from "node:path"
import { explain, StopgapError } from "../core/errors.ts"
import { openSetting, settingOf } from "../open.ts"
import { storeAddress } from "../store/address.ts"
import type { Config, OpenOptions } from "./config.ts"
import { Connection } from "./connection.ts"
import { methodsOf } from "./methods.ts"
import type { Stopgap } from "./stopgap.ts"

type Options = OpenOptions & Required<Pick<OpenOptions, "cwd" | "warn">>

/** A config file declares no names that the compiler can see, so then any name will do. */
type Opened<Job extends string, Dataset extends string, Channel extends string> = [
  Job | Dataset | Channel,
] extends [never]
  ? Stopgap
  : Stopgap<Job, Dataset, Channel>

const emitWarning = (message: string): void => process.emitWarning(message, "StopgapWarning")

async function openFile(options: Options): Promise<Stopgap> {
  const setting = await openSetting(options)
  if (setting.configProblem) options.warn(`${setting.configProblem}\nUsing the last good config.`)
  return methodsOf(new Connection(setting, options.warn), new Map())
}

async function openInline(config: Config, options: Options): Promise<Stopgap> {
  const { store, cwd, warn } = options
  if (options.config !== undefined) {
    throw new StopgapError(
      `open() was given both a config file and ${Object.keys(config).join(", ")}.`,
      "Keep one of the two.",
    )
  }
  const { readInline, rememberJobs } = await import("./inline.ts")
  const { plan, functions } = readInline({ ...config, store }, cwd)
  const setting = settingOf(plan, options)
  // As a key of the config it may hold `${NAME}`, and as an option it comes before STOPGAP_STORE.
  const address = store ? storeAddress(plan, undefined, cwd, {}) : setting.address
  const connection = new Connection({ ...setting, address }, warn)
  await connection.use(rememberJobs).catch((error) => warn(explain(error)))
  return methodsOf(connection, functions)
}

/**
 * Opens a project: the one that is given inline, under the keys of stopgap.yaml, or else the nearest stopgap.yaml.
 * A bad config rejects. A store that is out of reach does not, because a plain job runs without it.
 */
export function open<
  Job extends string = never,
  Dataset extends string = never,
  Channel extends string = never,
>(given?: Config<Job, Dataset, Channel> & OpenOptions): Promise<Opened<Job, Dataset, Channel>>
export async function open(given: Config & OpenOptions = {}): Promise<Stopgap> {
  if (typeof given !== "object")
    throw new StopgapError("open() takes an object.", 'Name a config file with open({ config: "PATH" }).')
  const { config, store, cwd = ".", env, clock, warn = emitWarning, ...inline } = given
  const options = { config, store, cwd: resolve(cwd), env, clock, warn }
  return Object.keys(inline).length > 0 ? openInline(inline, options) : openFile(options)
}
