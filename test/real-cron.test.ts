import { chmodSync, mkdirSync, readdirSync, rmSync } from "node:fs"
import { describe, expect, test } from "vitest"
import { PACKAGE_ROOT } from "../src/package.ts"
import { installed } from "./support/installed.ts"
import { type Sandbox, sandbox } from "./support/sandbox.ts"

const SUITE = "init under the real cron"
const USER = "stopgap-throwaway"
const ID = 54_321

function canRun() {
  if (process.platform === "linux" && process.getuid?.() === 0 && process.env.CI === "true")
    return ["cron", "crontab", "faketime", "unshare", "setpriv"].every((program) => installed(program, SUITE))
  process.stderr.write(`Skipped: ${SUITE}, because it needs Linux, root and CI=true.\n`)
  return false
}

const CRONTAB = String.raw`MAILTO=""
GREETING = hello there
* * * * * echo "$GREETING|$PATH|$(pwd)|$0" > out/environment
* * * * * echo 'it'\''s' "a  b" ~ \$HOME 'back\\slash' $(date +\%Y | wc -c) > out/quoting # a remark
* * * * * cat > out/input%first%second \% line
* * * * * cd out && sh -c 'echo oops >&2; exit 3' 2> errors; echo $? > code
* * * * * echo cut > out/cut-$(date +%F)
SHELL=/bin/bash
* * * * * [[ -n $BASH ]] && echo {a,b} &> out/bash
`
const OUTPUTS = ["bash", "code", "environment", "errors", "input", "quoting"]
const LINES = 6

/**
 * Runs a script as root of a machine that has one user and no schedules but theirs. The mounts exist only in its
 * namespace, and all its processes end with it.
 */
function isolated(box: Sandbox, script: string) {
  const prelude = `set -e
    mount --bind passwd /etc/passwd
    mount --bind empty /etc/crontab
    mount --bind spool /var/spool/cron
    for folder in /etc/cron.d /etc/systemd/system /var/www; do [ ! -d $folder ] || mount -t tmpfs none $folder; done
    mount -t tmpfs none /run
    mount -t tmpfs none /dev/shm
    mount --bind "$PACKAGE" package
    mount --bind "$NODE" node
    as_user() (cd home && setpriv --reuid ${ID} --regid ${ID} --clear-groups env -i HOME="$PWD" PATH=/usr/bin:/bin "$@")
    stopgap() { as_user "$PWD/node" "$PWD/package/dist/stopgap.cjs" "$@"; }
    # Starts cron just before a full minute, and waits until the condition holds.
    one_minute() {
      faketime -f "@$(date -d '1 minute' '+%F %H:%M'):59" /usr/sbin/cron -f &
      for try in $(seq 600); do eval "$1" && return; sleep 0.1; done
      return 1
    }`
  box.write("script", `${prelude}\n${script}`)
  return box.sh("unshare --mount --pid --fork --kill-child --mount-proc sh script", {
    env: { PACKAGE: PACKAGE_ROOT, NODE: process.execPath },
  })
}

describe.runIf(canRun())(SUITE, () => {
  test("wrapped lines do exactly what they did, leave a run each, and are restored", async () => {
    const box = sandbox({ empty: "", node: "", "home/original": CRONTAB })
    box.write("passwd", `root:*:0:0::/root:/bin/sh\n${USER}:*:${ID}:${ID}::${box.path("home")}:/bin/sh\n`)
    for (const folder of ["spool/crontabs", "package", "home/out"])
      mkdirSync(box.path(folder), { recursive: true })
    chmodSync(box.path(".."), 0o755)
    const succeed = async (script: string) => {
      const { code, stdout, stderr } = await isolated(box, script)
      expect(code, stderr).toBe(0)
      return stdout
    }
    const takeOutputs = () =>
      readdirSync(box.path("home/out")).map((name) => {
        const text = box.read(`home/out/${name}`)
        rmSync(box.path(`home/out/${name}`))
        return [name, text]
      })

    await succeed(`chown -R ${ID} home; chgrp crontab spool/crontabs; chmod 1730 spool/crontabs
      as_user crontab original
      one_minute '[ $(find home/out -type f -size +0 | wc -l) = ${OUTPUTS.length} ] && ! grep -qs "^Uid:.${ID}" /proc/*/status'`)
    const plain = Object.fromEntries(takeOutputs())
    expect(Object.keys(plain).sort()).toEqual(OUTPUTS)
    expect(plain.environment).toBe(`hello there|/usr/bin:/bin|${box.path("home")}|/bin/sh\n`)

    const machine = JSON.parse(
      await succeed("echo '@daily root date' > /etc/cron.d/clock; stopgap scan --json || [ $? = 1 ]"),
    )
    expect(machine.jobs.map(({ origin }) => origin).slice(-2)).toEqual([
      "crontab -l:9",
      "/etc/cron.d/clock:1",
    ])
    expect(machine.findings).toContainEqual(expect.objectContaining({ code: "cut-command", line: 7 }))

    await succeed(`stopgap init --apply; stopgap init --apply
      one_minute '[ $(stopgap status --json | grep -c "lastOutcome.: .\\(ok\\|failed\\)") = ${LINES} ]'`)
    expect(Object.fromEntries(takeOutputs())).toEqual(plain)
    const runsOf = async (job: string) => JSON.parse(await succeed(`stopgap runs ${job} --json`)).runs
    expect(await runsOf("cat")).toMatchObject([{ outcome: "ok", trigger: "cron", user: USER }])
    expect(await runsOf("echo-3")).toMatchObject([{ outcome: "failed", exitCode: 2 }])

    expect(await succeed("stopgap init --undo > /dev/null; as_user crontab -l")).toBe(CRONTAB)
  })
})
