import { type Command, Option } from "commander"
import { StopgapError } from "../../core/errors.ts"
import { own } from "../../core/names.ts"
import type { JobPlan } from "../../core/plan/job.ts"
import { commit } from "../../ledger/commit.ts"
import { settledJob } from "../../ledger/settle.ts"
import type { Project } from "../../project.ts"
import { DEFAULT_PORT, LOOPBACK, localUrl, loginLink, parsePublicUrl } from "../../server/address.ts"
import { accessToken } from "../../server/token.ts"
import { LAST_ADDRESS, servedAt } from "../../store/pings.ts"
import { pingKeyUrl, pingUrlsOf } from "../../watch/ping-urls.ts"
import { inProject, repeatedArgument, withExamples, withJson, withProjectOptions } from "../command.ts"
import { type JobFlags, jobFromFlags } from "../job-from-flags.ts"
import { print, printJson } from "../render/terminal.ts"
import { type AddressOptions, withPort } from "../serving.ts"

interface Options extends AddressOptions, Pick<JobFlags, "expected" | "grace"> {
  readonly key?: boolean
  readonly login?: boolean
  readonly rotate?: boolean
  readonly json?: boolean
}

async function baseOf({ store }: Project, { port, url }: Options): Promise<string> {
  if (port !== undefined) return localUrl(LOOPBACK, port)
  if (url) return parsePublicUrl(url).origin
  return (await servedAt.get(store, LAST_ADDRESS)) ?? localUrl(LOOPBACK, DEFAULT_PORT)
}

/** With --expected, a job that is not in the config is made and remembered. */
async function jobOf(project: Project, name: string, { expected, grace }: Options): Promise<JobPlan> {
  if (expected || grace) {
    if (own(project.plan.jobs, name))
      throw new StopgapError(`${name} is in the config.`, "Set its expected times and grace there.")
    const { job, remember } = await jobFromFlags(project, name, { expected, grace })
    if (remember !== undefined) await commit(project, job, { kind: "remembered", flags: remember })
  }
  return (await settledJob(project, name)).job
}

function refuseRotating(setting: string): never {
  throw new StopgapError(`This URL comes from ${setting} in the config.`, "Change or remove it there.")
}

async function urlsOf(
  project: Project,
  name: string | undefined,
  options: Options,
): Promise<{ url: string; job?: string }> {
  const { key, login, rotate } = options
  if ([name, key, login].filter(Boolean).length !== 1)
    throw new StopgapError("Name one job, or give --key or --login.", "For example: stopgap url backup")
  const base = await baseOf(project, options)
  if (login) return { url: loginLink(base, accessToken(project).login) }
  if (name === undefined) {
    if (rotate && project.plan.pingKey) refuseRotating("ping_key")
    return { url: await pingKeyUrl(project, base, rotate) }
  }
  const job = await jobOf(project, name, options)
  if (rotate && job.pingId) refuseRotating("ping_id")
  return { job: job.name, ...(await pingUrlsOf(project, job, base, rotate)) }
}

export default function define(command: Command): void {
  withExamples(
    withPort(
      withJson(withProjectOptions(command)),
      "the server's port (default: where it last listened, or 4780)",
    ),
    'curl -fsS --retry 3 "$(stopgap url backup)"',
    "stopgap url router --expected 'every 5m'",
    "stopgap url --login",
  )
    .description("print a job's secret ping URL")
    .argument("[job]")
    .option(
      "--expected <schedule>",
      "make a job that is not in the config, and expect pings then",
      repeatedArgument,
    )
    .option("--grace <duration>", "how late its ping may be")
    .option("--key", "print the project's URL, which any job's name may follow")
    .option("--rotate", "make a new secret; the old URL stops working")
    .addOption(new Option("--login", "print the link that logs in to the dashboard").conflicts("rotate"))
    .action((name: string | undefined, options: Options) =>
      inProject(command, async (project) => {
        const urls = await urlsOf(project, name, options)
        if (options.json) printJson(urls)
        else print(urls.url)
      }),
    )
}
