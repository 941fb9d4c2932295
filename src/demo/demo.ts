import { mkdtempSync, realpathSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { type Duration, HOUR, MINUTE } from "../core/time.ts"
import { served } from "../core/watchfulness.ts"
import type { Environment } from "../host/paths.ts"
import { captureCommand } from "../host/shell.ts"
import { Connection } from "../library/connection.ts"
import { methodsOf } from "../library/methods.ts"
import { observeDatasets } from "../measure/observe.ts"
import { openSetting } from "../open.ts"
import { deliverDue } from "../outbox/deliver.ts"
import type { Project } from "../project.ts"
import { recordSweep } from "../store/sweeps.ts"
import { treatAsThrowaway } from "../store/throwaway.ts"
import { surveyAndNotify } from "../watch/sweep.ts"
import type { FindingView } from "../watch/views.ts"
import { environmentIn, layOut, PERSON } from "./folder.ts"
import { type Production, Stage } from "./stage.ts"
import { STORIES } from "./stories.ts"
import type { Scene, Story } from "./story.ts"
import { type Action, Timeline } from "./timeline.ts"

export interface DemoOptions {
  readonly signal: AbortSignal
  /** Leaves the folder in place afterwards. */
  readonly keep?: boolean
  readonly warn: (message: string) => void
  /** `share` runs from 0 to 1. */
  readonly onProgress: (share: number) => void
}

export interface Demo {
  readonly dir: string
  readonly env: Environment
  readonly scenes: readonly Scene[]
  /** Those that are open at the end of the month. */
  readonly findings: readonly FindingView[]
}

/** Far fewer than `serve` would make, to keep the replay short. */
const SWEEP_EVERY: Duration = 12 * HOUR
const SWEEPS_TO_A_LOOK = 14
/** Just after the grace of a job that is due on the hour. */
const SWEEP_OFFSET: Duration = 11 * MINUTE

async function sweep(project: Project, looksAtDatasets: boolean): Promise<void> {
  await recordSweep(project.store, (earlier) => served(earlier, project.clock(), SWEEP_EVERY))
  if (looksAtDatasets) await observeDatasets(project, Object.keys(project.plan.datasets))
  await surveyAndNotify(project)
  await deliverDue(project)
}

function cueSweeps({ project, timeline }: Production): void {
  const { start, end } = timeline
  timeline.at(start, () => sweep(project, false))
  const first = Math.ceil(start / HOUR) * HOUR + SWEEP_OFFSET
  for (let count = 1, at = first; at < end; count++, at += SWEEP_EVERY)
    timeline.at(at, () => sweep(project, count % SWEEPS_TO_A_LOOK === 0))
  timeline.at(end, () => sweep(project, true))
}

async function playableStories(cwd: string, env: Environment, { warn }: DemoOptions): Promise<Story[]> {
  const playable: Story[] = []
  for (const story of STORIES) {
    const { problem } = story.needs ? await captureCommand([story.needs, "--version"], { cwd, env }) : {}
    if (problem) warn(`The ${story.example} example is left out, because it needs ${story.needs}.`)
    else playable.push(story)
  }
  return playable
}

async function replay(dir: string, cleanups: Action[], options: DemoOptions): Promise<Demo> {
  const env = environmentIn(dir)
  const stories = await playableStories(dir, env, options)
  layOut(dir, stories)
  const timeline = new Timeline(Date.now())
  const connection = new Connection(await openSetting({ cwd: dir, env, clock: timeline.clock }), options.warn)
  const stopgap = methodsOf(connection, new Map())

  try {
    const project = await connection.use(async (project) => project)
    await treatAsThrowaway(project.store)
    const production = { project, stopgap, timeline, cleanups }
    cueSweeps(production)
    const stages: Stage[] = []
    for (const story of stories) {
      const stage = new Stage(story.example, production)
      stages.push(stage)
      await story.cue(stage)
    }
    // A delivery that the clock jumped over would look hours late.
    await timeline.play((share) => connection.idle().then(() => options.onProgress(share)), options.signal)
    return { dir, env, scenes: stages.flatMap(({ scenes }) => scenes), ...(await stopgap.check()) }
  } finally {
    await stopgap.close()
  }
}

/** Replays a month of the examples in a temporary folder. What the stories started lasts as long as `use`. */
export async function withDemo(options: DemoOptions, use: (demo: Demo) => Promise<void>): Promise<void> {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), "stopgap-demo-")))
  // At exit, because a closed pipe or terminal ends the process without unwinding.
  if (!options.keep) process.once("exit", () => rmSync(dir, { recursive: true, force: true, maxRetries: 5 }))
  // Runs and decisions record who made them, and none of these is the user's.
  Object.assign(process.env, { SUDO_USER: "", LOGNAME: PERSON })
  const cleanups: Action[] = []
  try {
    await use(await replay(dir, cleanups, options))
  } finally {
    for (const cleanup of cleanups) await cleanup()
  }
}
