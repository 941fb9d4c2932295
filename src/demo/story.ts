import type { Stage } from "./stage.ts"

/** A month in the life of one example. */
export interface Story {
  /** Its folder under examples/. */
  readonly example: string
  /** What is copied from there, beside its config. All examples share one folder, so no two may use a name. */
  readonly files: readonly string[]
  /** A program without which the story is left out. */
  readonly needs?: string
  /** Keys of its jobs that differ in the demo. */
  readonly jobs?: Readonly<Record<string, object>>
  /** The same, of its readers. */
  readonly readers?: Readonly<Record<string, object>>
  /** Prepares the folder, and cues all that is to happen. */
  cue(stage: Stage): unknown
}

/** What Stopgap made of something: an outcome or a finding's code, and its own words. */
export interface Verdict {
  readonly code: string
  readonly sentence: string
}

export interface Scene {
  readonly example: string
  readonly happening: string
  readonly verdicts: readonly Verdict[]
}
