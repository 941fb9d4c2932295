import type { ConfigInput } from "../config/schema/config.ts"
import type { SyncFunctions } from "./run.ts"

type Section = "jobs" | "datasets" | "readers" | "channels"
type Entry<Name extends Section> = NonNullable<NonNullable<ConfigInput[Name]>[string]>
type Replacing<Shape, Narrower> = Omit<Shape, keyof Narrower> & Narrower
type OneOrMore<Name> = Name | readonly Name[]

export type JobConfig<Job = string, Dataset = string, Channel = string> = Replacing<
  Entry<"jobs">,
  {
    after?: OneOrMore<Job>
    reads?: OneOrMore<Dataset>
    produces?: OneOrMore<Dataset>
    copy?: { from: Dataset; to: Dataset }
    notify?: OneOrMore<Channel>
    wake?: Channel
    sync?: Entry<"jobs">["sync"] | SyncFunctions["sync"]
    synced_if?: Entry<"jobs">["synced_if"] | SyncFunctions["synced_if"]
  }
>

export type DatasetConfig<Dataset = string, Channel = string> = Replacing<
  Entry<"datasets">,
  { mirrors?: Dataset; notify?: OneOrMore<Channel> }
>

/** What stopgap.yaml holds, under the same keys. Names are declared by the sections' keys, and checked everywhere else. */
export type Config<
  Job extends string = string,
  Dataset extends string = string,
  Channel extends string = string,
> = Replacing<
  ConfigInput,
  {
    store?: string
    notify?: OneOrMore<NoInfer<Channel>>
    jobs?: Record<Job, JobConfig<NoInfer<Job>, NoInfer<Dataset>, NoInfer<Channel>>>
    datasets?: Record<Dataset, DatasetConfig<NoInfer<Dataset>, NoInfer<Channel>>>
    readers?: Record<string, Replacing<Entry<"readers">, { reads: OneOrMore<NoInfer<Dataset>> }>>
    channels?: Record<Channel, Entry<"channels">>
  }
>

export interface OpenOptions {
  /** The path of a config file. Default: `STOPGAP_CONFIG`, then the nearest stopgap.yaml. */
  readonly config?: string
  /** A path or a postgres:// URL. Default: `STOPGAP_STORE`, the file's `store`, then .stopgap/stopgap.db. */
  readonly store?: string
  /** Where the search for a config begins, and what an inline config's paths resolve from. Default: `process.cwd()`. */
  readonly cwd?: string
  /** For `${NAME}` and for commands. Default: `process.env`. */
  readonly env?: Readonly<Record<string, string | undefined>>
  /** Milliseconds since 1970. Default: `Date.now`. */
  readonly clock?: () => number
  /** Hears of Stopgap's own trouble, such as a store that is out of reach. Default: `process.emitWarning`. */
  readonly warn?: (message: string) => void
}
