import { Counter, Gauge, Registry } from "prom-client"
import { type Instant, SECOND } from "../core/time.ts"
import { VERSION } from "../package.ts"
import type { Project } from "../project.ts"
import { type JobStatus, type Status, statusOf } from "../watch/status.ts"
import { type Survey, survey } from "../watch/survey.ts"

type Sample = readonly [labels: Readonly<Record<string, string>>, value: number | null | undefined]

interface Family {
  readonly help: string
  samples(status: Status, surveyed: Survey): readonly Sample[]
}

function seconds(time: string | Instant | null | undefined): number | undefined {
  return time == null ? undefined : new Date(time).getTime() / SECOND
}

/** The label is `name`, because Prometheus puts its own `job` on everything that it scrapes. */
function perJob(help: string, value: (job: JobStatus) => number | undefined): Family {
  return { help, samples: ({ jobs }) => jobs.map((job) => [{ name: job.name }, value(job)]) }
}

function perDataset(help: string, value: (dataset: Status["datasets"][number]) => Sample[1]): Family {
  return {
    help,
    samples: ({ datasets }) => datasets.map((dataset) => [{ name: dataset.name }, value(dataset)]),
  }
}

const GAUGES: Readonly<Record<string, Family>> = {
  build_info: { help: "Always 1.", samples: () => [[{ version: VERSION }, 1]] },
  findings: { help: "How many findings are open.", samples: ({ findings }) => [[{}, findings.length]] },
  finding: {
    help: "1 for each open finding.",
    samples: ({ findings }) =>
      findings.map(({ subjectKind, subject, code }) => [{ kind: subjectKind, name: subject, code }, 1]),
  },
  last_sweep_timestamp_seconds: {
    help: "When the last sweep was recorded.",
    samples: ({ lastSweepAt }) => [[{}, seconds(lastSweepAt)]],
  },
  job_running: perJob("1 while a run is under way.", ({ activity }) => Number(activity.kind === "running")),
  job_last_started_timestamp_seconds: perJob("When it last started.", (job) => seconds(job.lastStartedAt)),
  job_last_answered_timestamp_seconds: perJob("When its source last answered.", (job) =>
    seconds(job.lastAnsweredAt),
  ),
  job_last_ok_timestamp_seconds: perJob("When it last ended ok.", (job) => seconds(job.lastOkAt)),
  job_next_due_timestamp_seconds: perJob("When it is next due.", (job) => seconds(job.nextDueAt)),
  job_last_outcome: {
    help: "1 for the outcome of its last run that was not a skip.",
    samples: ({ jobs }) =>
      jobs.flatMap(({ name, lastOutcome }) =>
        lastOutcome ? [[{ name, outcome: lastOutcome }, 1] as const] : [],
      ),
  },
  job_last_counted: {
    help: "The counts of its last run that was not a skip.",
    samples: ({ jobs }) =>
      jobs.flatMap(({ name, lastCounts }) =>
        Object.entries(lastCounts).map(([count, value]): Sample => [{ name, count }, value]),
      ),
  },
  dataset_rows: perDataset("Its rows at the last look.", ({ rows }) => rows),
  dataset_observed_timestamp_seconds: perDataset("When it was last looked at.", ({ observedAt }) =>
    seconds(observedAt),
  ),
  dataset_age_days: perDataset("Calendar days since its newest row.", ({ age }) => age?.days),
  outbox_messages: {
    help: "Messages that are pending or rejected.",
    samples: (_, { backlog }) => backlog.map(({ channel, state, count }) => [{ channel, state }, count]),
  },
}

/** In Prometheus' text format. What is not known has no sample. */
export async function metricsOf(
  project: Project,
  pingAnswers: ReadonlyMap<number, number>,
): Promise<{ type: string; text: string }> {
  const surveyed = await survey(project)
  const status = statusOf(surveyed)
  const registry = new Registry()
  const registers = [registry]
  for (const [name, { help, samples }] of Object.entries(GAUGES)) {
    const known = samples(status, surveyed).flatMap(([labels, value]) =>
      value == null ? [] : [{ labels, value }],
    )
    if (!known[0]) continue
    const gauge = new Gauge({
      name: `stopgap_${name}`,
      help,
      labelNames: Object.keys(known[0].labels),
      registers,
    })
    for (const { labels, value } of known) gauge.set(labels, value)
  }
  const help = "Pings that this process has answered, by HTTP status."
  const pings = new Counter({ name: "stopgap_pings_total", help, labelNames: ["status"], registers })
  for (const [code, count] of pingAnswers) pings.inc({ status: code }, count)
  return { type: registry.contentType, text: await registry.metrics() }
}
