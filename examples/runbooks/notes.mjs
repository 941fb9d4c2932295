// Writes the bulk of the vault, so that only its three longer runbooks need be kept as files.
import { existsSync, mkdirSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"

const KEPT_AS_FILES = 3
const HELP_PAGES = 368
const SERVICES = "backup calendar database dns files mail media printer proxy router till wiki".split(" ")
/** By file name: the title and then the steps, in which @ stands for the service. */
const TASKS = {
  restart: ["Restart @", "Tell whoever is using it.", "Run `systemctl restart @`."],
  upgrade: ["Upgrade @", "Take a snapshot.", "Run `apt install --only-upgrade @`."],
  backup: ["Back up @", "Run `restic backup /srv/@`.", "See that the snapshot is listed."],
  restore: ["Restore @", "Stop the service.", "Run `restic restore latest --include /srv/@ --target /`."],
  logs: ["Read the logs of @", "Run `journalctl -u @ --since today`.", "Start from the first error."],
  tls: ["Renew the certificate of @", "Run `certbot renew --cert-name @`.", "Reload the proxy."],
  disk: ["Free disk space on @", "Run `du -sh /srv/@/*`.", "Delete caches first, and data never."],
  password: ["Rotate the password of @", "Make a new one in the password manager.", "Edit `/etc/@/env`."],
  move: ["Move @", "Run `rsync -a /srv/@/ new-host:/srv/@/`.", "Point its name at the new host."],
}

const CHECKLIST = "- [ ] It has disk space.\n- [ ] Its last backup restores.\n"

function addNote(path, properties, body, now) {
  if (existsSync(path)) return
  const updated = new Date(now).toISOString().slice(0, 10)
  const header = Object.entries({ ...properties, updated }).map(([name, value]) => `${name}: ${value}\n`)
  mkdirSync(dirname(path), { recursive: true })
  writeFileSync(path, `---\n${header.join("")}---\n${body}`)
}

/** Adds notes, dated `now`, until the vault holds `total` runbooks. Beside them it has 13 checklists and a guide. */
export function growVault(vault, total, now = Date.now()) {
  const notes = Object.keys(TASKS).flatMap((task) => SERVICES.map((service) => ({ task, service })))
  for (const { task, service } of notes.slice(0, total - KEPT_AS_FILES)) {
    const lines = [...TASKS[task], "Check `systemctl status @`."]
    const [title, ...steps] = lines.map((line) => line.replaceAll("@", service))
    const list = steps.map((step, index) => `${index + 1}. ${step}\n`).join("")
    addNote(join(vault, "services", service, `${task}.md`), { type: "runbook", title, service }, list, now)
  }
  for (const service of [...SERVICES, "nas"]) {
    const properties = { type: "checklist", title: `Monthly look at ${service}`, service }
    addNote(join(vault, "checklists", `${service}.md`), properties, CHECKLIST, now)
  }
}

/** As a plugin does that unpacks its manual into the vault. */
export function addHelpPages(vault, now = Date.now()) {
  for (let number = 1; number <= HELP_PAGES; number++) {
    const properties = { type: "help", title: `Help topic ${number}` }
    addNote(join(vault, "help", `${number}.md`), properties, "How to use the editor.\n", now)
  }
}

/** The first page of a new type. */
export function addIncident(vault, now = Date.now()) {
  const properties = { type: "incident", title: "The day the till froze", service: "till" }
  addNote(
    join(vault, "incidents", "till.md"),
    properties,
    "Its disk was full of logs. They are rotated now.\n",
    now,
  )
}
