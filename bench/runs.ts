import { NO_EVIDENCE } from "../src/core/job/evidence.ts"
import { type Instant, SECOND } from "../src/core/time.ts"
import { commitAll, type Submission } from "../src/ledger/commit.ts"
import type { Project } from "../src/project.ts"

/** Commits one run of every job, which took a second and exited with `code`. Its id is the job's name. */
export async function runEveryJob(project: Project, startedAt: Instant, code = 0): Promise<void> {
  const evidence = { ...NO_EVIDENCE, counts: { rows: 7 } }
  const work = { startedAt, ending: { kind: "exited", code }, evidence } as const
  const submissions = Object.values(project.plan.jobs).map(
    (job): Submission => ({
      job,
      event: {
        kind: "finished",
        run: { id: job.name, startedAt, trigger: "cron" },
        work,
        finishedAt: startedAt + SECOND,
      },
    }),
  )
  while (submissions.length > 0) await commitAll(project, submissions.splice(0, 1000))
}
