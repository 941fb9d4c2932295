// Writes the bulk of the vault, so that only its three longer runbooks need be kept as files.
import { existsSync, mkdirSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"

const KEPT_AS_FILES = 3
const SERVICES = "backup calendar database dns files mail media printer proxy router till wiki".split(" ")
const TASKS = {
  Restart: (name) => ["Tell whoever is using it.", `Run \`systemctl restart ${name}\`.`],
  Upgrade: (name) => ["Take a snapshot.", `Run \`apt install --only-upgrade ${name}\`.`],
  "Back up": (name) => [`Run \`restic backup /srv/${name}\`.`, "See that the snapshot is listed."],
  Restore: (name) => [
    "Stop the service.",
    `Run \`restic restore latest --include /srv/${name} --target /\`.`,
  ],
  "Read the logs of": (name) => [
    `Run \`journalctl -u ${name} --since today\`.`,
    "Start from the first error.",
  ],
  "Renew the certificate of": (name) => [`Run \`certbot renew --cert-name ${name}\`.`, "Reload the proxy."],
  "Free disk space on": (name) => [`Run \`du -sh /srv/${name}/*\`.`, "Delete caches first, and data never."],
  "Rotate the password of": (name) => [
    "Make a new one in the password manager.",
    `Edit \`/etc/${name}/env\`.`,
  ],
  Move: (name) => [
    `Run \`rsync -a /srv/${name}/ new-host:/srv/${name}/\`.`,
    "Point its name at the new host.",
  ],
}

/** Adds notes, dated `now`, until the vault holds `total` runbooks. */
export function growVault(vault, total, now = Date.now()) {
  const updated = new Date(now).toISOString().slice(0, 10)
  const notes = Object.entries(TASKS).flatMap(([task, stepsFor]) =>
    SERVICES.map((service) => ({ service, title: `${task} ${service}`, steps: stepsFor(service) })),
  )
  for (const { service, title, steps } of notes.slice(0, total - KEPT_AS_FILES)) {
    const path = join(vault, "services", service, `${title.toLowerCase().replaceAll(" ", "-")}.md`)
    if (existsSync(path)) continue
    const list = [...steps, `Check \`systemctl status ${service}\`.`].map(
      (step, at) => `${at + 1}. ${step}\n`,
    )
    const header = `type: runbook\ntitle: ${title}\nservice: ${service}\nupdated: ${updated}`
    mkdirSync(dirname(path), { recursive: true })
    writeFileSync(path, `---\n${header}\n---\n${list.join("")}`)
  }
}
