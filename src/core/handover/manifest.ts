import { shortHash } from "../hash.ts"
import type { DatasetPlan } from "../plan/dataset.ts"
import type { FileEntry, Retirement } from "../plan/handover.ts"
import type { AcceptedLoss, Checksums } from "./state.ts"

/** Beside the config. It holds one folder for each retired system. */
export const ARCHIVES = "retired"

export const ARCHIVE_FILES = {
  readme: "README.md",
  manifest: "handover.json",
  registry: "registry.csv",
  idTable: "ids.csv",
  idMap: "ids.jsonl",
} as const

export const CHECKSUMS_FILE = "SHA256SUMS"
export const ARCHIVE_FORMAT = 1

export interface SystemName {
  readonly dataset: string
  /** Tells the same rows under another name, without giving their address away. */
  readonly source: string
}

export interface Manifest extends Retirement {
  readonly format: number
  readonly name: string
  readonly retiredBy: string
  readonly from: SystemName
  /** With the checksum of its export, where that is one file. */
  readonly to: SystemName & { readonly sha256?: string }
  readonly ids: number
  readonly closed: number
  readonly losses: readonly AcceptedLoss[]
  readonly files: readonly (FileEntry & { readonly path: string })[]
  /** Of the old files as they were left. */
  readonly checksums: Checksums
}

export function systemName({ name, location, table, query }: DatasetPlan): SystemName {
  return { dataset: name, source: shortHash(JSON.stringify([location, table, query])) }
}

export function isSameSystem(a: SystemName, b: SystemName): boolean {
  return a.dataset === b.dataset || a.source === b.source
}
