import type { Finding, FindingCode } from "../../src/core/finding.ts"
import { type NotifyOptions, notify } from "../../src/ledger/alerts/notify.ts"
import { deliverDue } from "../../src/outbox/deliver.ts"
import { httpServer } from "./http-server.ts"
import { sandbox } from "./sandbox.ts"

export function finding(subject: string, code: FindingCode, more: Partial<Finding> = {}): Finding {
  const subjectKind = ["stale", "empty", "diverged", "unscheduled"].includes(code) ? "dataset" : "job"
  return { subjectKind, subject, code, sentence: `It is ${code}.`, next: `Mend ${subject}.`, ...more }
}

/** A project that notifies a local webhook, for which `HOOK` stands. Its clock moves only when told to. */
export async function watched(config: string) {
  const server = await httpServer()
  const time = { now: Date.parse("2026-08-03T01:00:00Z") }
  const box = sandbox()
  const open = (text: string) => {
    const channels = text.includes("channels:")
      ? ""
      : "notify: phone\nchannels: { phone: { webhook: HOOK } }\n"
    box.write("stopgap.yaml", `${channels}${text}`.replaceAll("HOOK", server.url))
    return box.open(() => time.now)
  }
  const watch = {
    box,
    server,
    time,
    project: await open(config),
    /** As a restart would, with this config. */
    async reopen(text = config) {
      watch.project = await open(text)
    },
    answerWith(status: number) {
      server.answer = (_, response) => response.writeHead(status).end()
    },
    /** Notifies and delivers, and resolves to the titles of what was queued. */
    async sweep(findings: Finding[], options?: NotifyOptions) {
      const queued = await notify(watch.project, findings, options)
      await deliverDue(watch.project, { force: true })
      return queued.map(({ details }) => details?.title)
    },
  }
  return watch
}
