import { readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { SELF } from "../../src/package.ts"
import { type Bench, type Comparison, execute, race } from "../harness.ts"

/** The wrapper's peak memory, as its own child sees it after writing this much. */
function peakMiB(bytes: number, { dir, env }: Bench): number {
  const job = `head -c ${bytes} /dev/zero; ps -o rss= -p $PPID >rss`
  const passed = execute(["sh", "-c", '"$@" | wc -c', "sh", ...SELF, "run", "loud", "--", "sh", "-c", job], {
    cwd: dir,
    env,
  })
  if (Number(passed) !== bytes) throw new Error(`${passed} of ${bytes} bytes were passed through.`)
  return Number(readFileSync(join(dir, "rss"), "utf8")) / 1024
}

export default async function wrapper(bench: Bench): Promise<Comparison[]> {
  const { size, dir, env } = bench
  const rounds = size === "full" ? 201 : 41
  writeFileSync(join(dir, "stopgap.yaml"), 'jobs: { plain: { run: ["true"], expected: "0 3 * * *" } }')
  const options = { cwd: dir, env: { ...env, STOPGAP_REPORT: join(dir, "report") } }
  const stopgap =
    (...args: string[]) =>
    (): string =>
      execute([...SELF, ...args], options, [0, 1])

  const times = await race(rounds, {
    node: () => execute([SELF[0], "-e", "0"], options),
    configured: stopgap("run", "plain"),
    loose: stopgap("--config", "/dev/null", "run", "loose", "--expected", "0 3 * * *", "--", "true"),
    report: stopgap("report", "count", "rows", "1"),
    status: stopgap("status"),
  })
  const { runs } = JSON.parse(stopgap("runs", "plain", "--limit", "1000", "--json")())
  const oks = runs.filter((run: { outcome: string }) => run.outcome === "ok").length
  if (oks !== rounds) throw new Error(`${oks} of ${rounds} runs are on record as ok.`)

  const reference = { name: "node -e 0", value: times.node }
  return [
    { work: "Wrap true, from a config", unit: "ms", ours: times.configured, reference, goal: { atMost: 2 } },
    { work: "Wrap true, with no config", unit: "ms", ours: times.loose, reference, goal: { atMost: 2 } },
    { work: "report", unit: "ms", ours: times.report, reference },
    { work: "status", unit: "ms", ours: times.status, reference },
    {
      work: "Wrapper memory under 1 GB of output",
      unit: "MiB",
      ours: peakMiB(1e9, bench),
      reference: { name: "under 1 MB", value: peakMiB(1e6, bench) },
      goal: { atMost: 1.5 },
    },
  ]
}
