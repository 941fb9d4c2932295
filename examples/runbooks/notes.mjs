// Writes the bulk of the vault, so that only its three longer runbooks need be kept as files.
import { existsSync, mkdirSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"

const KEPT_AS_FILES = 3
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

/** Adds notes, dated `now`, until the vault holds `total` runbooks. */
export function growVault(vault, total, now = Date.now()) {
  const updated = new Date(now).toISOString().slice(0, 10)
  const notes = Object.keys(TASKS).flatMap((task) => SERVICES.map((service) => ({ task, service })))
  for (const { task, service } of notes.slice(0, total - KEPT_AS_FILES)) {
    const path = join(vault, "services", service, `${task}.md`)
    if (existsSync(path)) continue
    const [title, ...steps] = [...TASKS[task], "Check `systemctl status @`."]
    const header = `type: runbook\ntitle: ${title}\nservice: @\nupdated: ${updated}`
    const list = steps.map((step, index) => `${index + 1}. ${step}\n`).join("")
    mkdirSync(dirname(path), { recursive: true })
    writeFileSync(path, `---\n${header}\n---\n${list}`.replaceAll("@", service))
  }
}
