import { mkdirSync, symlinkSync } from "node:fs"
import { buildBinary } from "plist"
import { describe, expect, test } from "vitest"
import { sandbox } from "../../../test/support/sandbox.ts"
import { commit, scanned, scanOf } from "../../../test/support/scanned.ts"
import { Disk } from "../disk.ts"
import { crontabJobs } from "./crontab.ts"
import { systemScheduleFiles } from "./machine.ts"

const debian = { honoursZone: false }
const jobsOf = (text: string, file = "/srv/crontab", host = debian) => crontabJobs(file, text, host).jobs

describe("crontabs", () => {
  test("settings apply to the lines below them, and comments are no jobs", async () => {
    const { jobs } = await scanned({
      crontab:
        '# 0 1 * * * old\nOUT = "/srv/a"\n0 6 * * mon-fri date > $OUT/x.txt\nOUT=/srv/b\n@daily\tdate > $OUT/x.txt',
    })
    expect(jobs).toMatchObject([
      { schedule: "0 6 * * mon-fri", origin: "crontab:3", writes: ["/srv/a/x.txt"] },
      { schedule: "@daily", origin: "crontab:5", writes: ["/srv/b/x.txt"] },
    ])
  })

  test("a byte order mark and CRLF line ends change nothing", async () => {
    const text = "0 6 * * * date > /srv/x.txt\n"
    const [saved, clean] = await Promise.all(
      [`\uFEFF${text.replace("\n", "\r\n")}`, text].map((crontab) => scanned({ crontab })),
    )
    expect(saved.jobs).toEqual(clean.jobs)
  })

  test.each([
    ["/etc/cron.d/shop", "0 6 * * * shop ./a.sh", "shop", "./a.sh"],
    ["/srv/shop.cron", "0 6 * * * www-data php a.php", "www-data", "php a.php"],
    ["/srv/crontab", "0 6 * * * python a.py", undefined, "python a.py"],
  ])("%s: finds the user, if any, of %s", (file, line, user, command) => {
    expect(jobsOf(line, file)).toMatchObject([{ user, steps: [{ command }] }])
  })

  test("an escaped % reaches the shell, and a bare one cuts the command", () => {
    const [escaped, bare, meant] = jobsOf(
      "0 1 * * * dump > out-$(date +\\%F)\n0 2 * * * dump > out-$(date +%F)\n0 3 * * * mail ops%Hello%",
    )
    expect(escaped).toMatchObject({ steps: [{ command: "dump > out-$(date +%F)" }], flaws: [] })
    expect(bare.flaws).toMatchObject([{ code: "cut-command", line: 2 }])
    expect(meant.flaws).toEqual([])
  })

  test("CRON_TZ counts only under a cron that reads it", () => {
    const text = "CRON_TZ=Asia/Tokyo\n0 9 * * * ./a.sh"
    expect(jobsOf(text)).toMatchObject([{ timezone: undefined, flaws: [{ code: "zone-ignored", line: 2 }] }])
    expect(jobsOf(text, "/srv/crontab", { honoursZone: true })).toMatchObject([
      { timezone: "Asia/Tokyo", flaws: [] },
    ])
  })

  test("a line that cannot be read is unknown, and the others still count", async () => {
    const { jobs, unknown } = await scanned({ crontab: "0 6 * * date\n61 6 * * * date\n0 6 * * * date" })
    expect(jobs).toHaveLength(2)
    expect(unknown.map(({ line }) => line)).toEqual([1, 2])
  })

  test("passwords in a command are not shown", async () => {
    const { jobs } = await scanned({
      crontab:
        "0 1 * * * API_TOKEN=abcd1234 curl -u me:hunter22 https://a:sesame@example.com\n0 2 * * * mysqldump -u root -pswordfish shop",
    })
    expect(JSON.stringify(jobs)).not.toMatch(/abcd1234|hunter22|sesame|swordfish/)
  })
})

test("a timer is followed through its service", async () => {
  const { jobs, found } = await scanned({
    "units/export.timer":
      "[Timer]\nOnCalendar=daily\nOnCalendar=\nOnCalendar=Mon *-*-* 06:00\nUnit=dump.service",
    "units/dump.service":
      '[Service]\nWorkingDirectory=/opt/shop\nEnvironment="OUT=a b.csv"\nExecStart=-/bin/bash \\\n  bin/dump.sh ${OUT}',
    "units/poll.timer": "[Timer]\nOnBootSec=1min\nOnUnitActiveSec=300",
    "bin/dump.sh": 'date > "$1"',
  })
  expect(jobs).toMatchObject([
    { name: "export", schedule: "Mon *-*-* 06:00", writes: ["a b.csv"] },
    { name: "poll", schedule: "every 5m" },
  ])
  expect(found).toEqual(["hidden-exit export units/dump.service:4"])
})

test("launch agents are read as XML and as binary, and a broken one is named", async () => {
  const { jobs, skipped } = await scanned({
    "a.plist": `<?xml version="1.0"?><plist version="1.0"><dict><key>Label</key><string>org.example.backup</string>
      <key>ProgramArguments</key><array><string>/bin/sh</string><string>-c</string><string>true &amp;&amp; date > /srv/x.txt</string></array>
      <key>StartCalendarInterval</key><dict><key>Hour</key><integer>3</integer><key>Minute</key><integer>0</integer></dict></dict></plist>`,
    "b.plist": buildBinary({ Label: "poll", Program: "/bin/date", StartInterval: 90 }),
    "c.plist": "<plist><dict><key>StartInterval</key><string>often</string></dict></plist>",
  })
  expect(jobs).toMatchObject([
    { name: "backup", schedule: "0 3 * * *", origin: "a.plist:3", writes: ["/srv/x.txt"] },
    { name: "poll", schedule: "every 1m30s" },
  ])
  expect(skipped).toEqual([{ file: "c.plist", reason: "malformed: StartInterval has the wrong type" }])
})

describe("workflows", () => {
  const workflow = (step: string) => ({
    ".github/workflows/scrape.yml": `on:\n  schedule:\n    - cron: "0 5 * * *"\njobs:\n  a:\n    steps:\n      - uses: actions/checkout@v4\n${step}`,
    ".github/workflows/test.yml": "on: push\njobs: {}",
  })
  const download =
    "      - run: |\n          mkdir -p data\n          curl ${{ secrets.URL }} | jq . > data/feed.json\n"

  test("run in UTC, and have pipefail only when they name their shell", async () => {
    const { jobs, found } = await scanned(workflow(download))
    expect(jobs).toMatchObject([{ name: "scrape", timezone: "UTC", writes: ["data/feed.json"] }])
    expect(found).toEqual(["hidden-exit scrape .github/workflows/scrape.yml:10"])
    expect((await scanned(workflow(`${download}        shell: bash`))).found).toEqual([])
  })

  test.each([
    [55, "./upload.sh", ["idle-workflow"]],
    [20, "./upload.sh", []],
    [55, "git push", []],
  ])("%i days after the last commit, one that runs %s gives %j", async (days, command, codes) => {
    const box = sandbox({ ...workflow(`      - run: ${command}`), "upload.sh": "" })
    commit(box, "owner", "2026-01-01")
    box.at(Date.parse("2026-01-01T12:00Z") + days * 86_400_000)
    expect((await scanOf(box)).findings.map(({ code }) => code)).toEqual(codes)
  })
})

test("of a machine, only what cron and systemd would start is listed", () => {
  const box = sandbox(
    Object.fromEntries(
      [
        "crontab",
        "cron.d/shop",
        "cron.d/shop.dpkg-old",
        "systemd/system/on.timer",
        "systemd/system/off.timer",
      ].map((file) => [`etc/${file}`, ""]),
    ),
  )
  mkdirSync(box.path("etc/systemd/system/timers.target.wants"))
  symlinkSync("../on.timer", box.path("etc/systemd/system/timers.target.wants/on.timer"))
  expect(systemScheduleFiles(new Disk(), box.dir)).toEqual(
    ["etc/crontab", "etc/cron.d/shop", "etc/systemd/system/on.timer"].map(box.path),
  )
})
