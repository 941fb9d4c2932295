import { type SpawnSyncOptions, spawnSync } from "node:child_process"

export interface Bench {
  /** `quick` takes seconds; `full` is the size that the goals name. */
  readonly size: "quick" | "full"
  /** An empty folder, removed afterwards. */
  readonly dir: string
  /** A clean environment whose home is inside `dir`. */
  readonly env: NodeJS.ProcessEnv
}

/** One row of the table. Both figures come from the same run, and the answer has been checked. */
export interface Comparison {
  readonly work: string
  readonly unit: "ms" | "/s" | "MiB"
  readonly ours: number
  readonly reference?: { readonly name: string; readonly value: number }
  /** On the ratio where there is a reference, otherwise on the figure. */
  readonly goal?: { readonly atMost: number } | { readonly atLeast: number }
}

export type Suite = (bench: Bench) => Promise<Comparison[]>

/** Runs a program to its end and returns its stdout. Any exit code outside `allowed` stops the benchmark. */
export function execute(
  argv: readonly string[],
  options: SpawnSyncOptions,
  allowed: readonly number[] = [0],
): string {
  const [program = "", ...args] = argv
  const { status, stdout, stderr, error } = spawnSync(program, args, {
    maxBuffer: 2 ** 30,
    ...options,
    encoding: "utf8",
  })
  if (status === null || !allowed.includes(status))
    throw new Error(`${argv.join(" ")} failed: ${error ?? stderr}`)
  return stdout
}

export function percentile(values: readonly number[], rank: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil((values.length * rank) / 100) - 1] ?? Number.NaN
}

/** Median milliseconds of each contender. They take turns, so that the machine's drift falls on all alike. */
export async function race<Name extends string>(
  rounds: number,
  contenders: Record<Name, () => unknown>,
): Promise<Record<Name, number>> {
  const entries = Object.entries<() => unknown>(contenders).map(([name, work]) => ({
    name,
    work,
    times: [] as number[],
  }))
  for (let round = 0; round < rounds; round++) {
    for (const { work, times } of entries) {
      const start = performance.now()
      await work()
      times.push(performance.now() - start)
    }
  }
  const medians = entries.map(({ name, times }) => [name, percentile(times, 50)])
  return Object.fromEntries(medians)
}
