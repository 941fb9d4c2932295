import type { Command } from "commander"

type Loader = () => Promise<{ default: (command: Command) => void }>

/** Under their headings in the help. Those under "" are for Stopgap's own use. */
export const COMMANDS: Readonly<Record<string, Readonly<Record<string, Loader>>>> = {
  "Run jobs:": {
    run: () => import("./commands/run.ts"),
    report: () => import("./commands/report.ts"),
    done: () => import("./commands/done.ts"),
    send: () => import("./commands/send.ts"),
  },
  "See what happened:": {
    check: () => import("./commands/check.ts"),
    status: () => import("./commands/status.ts"),
    runs: () => import("./commands/runs.ts"),
    log: () => import("./commands/log.ts"),
    outbox: () => import("./commands/outbox.ts"),
  },
  "Look at data:": {
    age: () => import("./commands/age.ts"),
    diff: () => import("./commands/diff.ts"),
    rows: () => import("./commands/rows.ts"),
  },
  "Decide:": {
    accept: () => import("./commands/accept.ts"),
    cursor: () => import("./commands/cursor.ts"),
    mute: () => import("./commands/mute.ts"),
    forget: () => import("./commands/forget.ts"),
  },
  "Keep watch:": {
    tick: () => import("./commands/tick.ts"),
    serve: () => import("./commands/serve.ts"),
    service: () => import("./commands/service.ts"),
    url: () => import("./commands/url.ts"),
  },
  "Discover and retire:": {
    scan: () => import("./commands/scan.ts"),
    init: () => import("./commands/init.ts"),
    map: () => import("./commands/map.ts"),
    retire: () => import("./commands/retire.ts"),
    lookup: () => import("./commands/lookup.ts"),
  },
  "Look after Stopgap:": {
    demo: () => import("./commands/demo.ts"),
    doctor: () => import("./commands/doctor.ts"),
    backup: () => import("./commands/backup.ts"),
    restore: () => import("./commands/restore.ts"),
    completions: () => import("./commands/completions.ts"),
  },
  "": {
    "far-side": () => import("./commands/far-side.ts"),
    deliver: () => import("./commands/deliver.ts"),
    start: () => import("./commands/start.ts"),
    observe: () => import("./commands/observe.ts"),
    audit: () => import("./commands/audit.ts"),
    resend: () => import("./commands/resend.ts"),
  },
}
