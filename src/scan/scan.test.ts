import { chownSync, existsSync } from "node:fs"
import { describe, expect, test } from "vitest"
import { sandbox } from "../../test/support/sandbox.ts"
import { commit, scanned, scanOf } from "../../test/support/scanned.ts"

const station = {
  crontab: "*/15 * * * * python3 /home/pi/station/read.py >> /home/pi/station/readings.csv",
  "read.py": "print(20.5)",
}
const page = (file: string) => `<h1>Weather</h1>\n<script>fetch("${file}?t=" + Date.now())</script>`

describe("producers", () => {
  test("a page that reads readings.log has no producer when cron writes readings.csv", async () => {
    const { found } = await scanned({
      ...station,
      "index.php": "<?php\n$rows = file('readings.log');",
      "README.md": "Writes readings.log",
    })
    expect(found).toEqual(["no-producer readings.log index.php:2"])
  })

  test("a page that reads what the job writes is listed, and all is well", async () => {
    const { found, datasets } = await scanned({ ...station, "www/index.html": page("/readings.csv") })
    expect(found).toEqual([])
    expect(datasets).toMatchObject([
      { name: "readings.csv", readers: [{ kind: "screen", file: "www/index.html", line: 2 }] },
    ])
  })

  test("a writer that only a comment still schedules is unscheduled", async () => {
    const { found } = await scanned({
      ...station,
      crontab: `${station.crontab}\n# 0 6 * * * python3 /home/pi/station/tools/export.py`,
      "tools/export.py": '\njson.dump(rows, open("www/daily.json", "w"))',
      "www/index.html": page("daily.json"),
    })
    expect(found).toEqual(["unscheduled www/daily.json tools/export.py:2"])
  })

  test("tables need a producer too", async () => {
    const { found } = await scanned({
      "app.py":
        'import flask\ndb = sqlite3.connect("shop.db")\ndb.execute("SELECT * FROM runbooks")\ndb.execute("SELECT * FROM kinds")',
      "load.py": 'sqlite3.connect("shop.db").execute("INSERT INTO runbooks VALUES (?)")',
    })
    expect(found).toEqual(["no-producer shop.db:kinds app.py:4", "unscheduled shop.db:runbooks load.py:1"])
  })

  test("a table that a query builder names, or that only a migration fills, is no finding", async () => {
    const { found } = await scanned({
      "schema.sql": "CREATE TABLE beds (id int); CREATE TABLE halls (id int);",
      "updates/0_2.sql": "UPDATE halls SET id = 1",
      "list.php": '<?php query("SELECT * FROM beds JOIN halls");',
      "save.php": "<?php (new Table('beds'))->insert($row);",
    })
    expect(found).toEqual([])
  })

  test.each([
    ["a program in another language names it", { "main.go": 'os.Create("daily.json")' }],
    ["a job writes files like it", { "read.py": 'open(f"{name}.json", "w")' }],
    [
      "a server has a route of that name",
      { "app.py": 'import flask\n@app.get("/daily.json")\ndef daily(): pass' },
    ],
    [
      "a job runs every script in its writer's folder",
      {
        "read.py": 'os.system("run-parts /home/pi/station/steps")',
        "steps/daily": "#!/bin/sh\ndate > daily.json",
      },
    ],
    [
      "a unit starts its writer",
      { "w.py": 'open("daily.json", "w")', "w.service": "ExecStart=/usr/bin/python3 w.py" },
    ],
  ])("it is unknown, not a finding, when %s", async (_, files) => {
    const { found, unknown } = await scanned({ ...station, "index.html": page("daily.json"), ...files })
    expect(found).toEqual([])
    expect(unknown.map(({ sentence }) => sentence)).toContain(
      "Whether this keeps daily.json up to date is not known.",
    )
  })

  test.each([
    [
      "settings and secrets",
      { "read.py": 'open("config.json"); open("api_token.txt"); open("/var/log/auth.log")' },
    ],
    ["a file of constants", { "read.py": 'open("limits.json")', "limits.json": '{ "high": 30 }' }],
    ["a fixed list on a page", { "www/index.html": page("pins.json"), "www/pins.json": '["roof"]' }],
    ["a setting deep in a config folder", { "read.py": 'open("config/radio/north/bands.json")' }],
    ["what lies in a bucket", { "read.py": 'read_csv_from_s3("bucket", "day.csv")' }],
    [
      "a view",
      { "views.sql": "CREATE VIEW latest AS SELECT 1", "list.php": '<?php query("SELECT * FROM latest");' },
    ],
    [
      "what a helper looks up before it stores it",
      { "read.py": 'def send_up(path):\n  get_sha(path)\nsend_up("day.csv")' },
    ],
    ["a link to a site map", { "index.html": '<a href="sitemap.xml">' }],
    [
      "a table that is filled through another connection",
      {
        "read.py":
          'sqlite3.connect("a.db").execute("SELECT * FROM hits")\nsqlite3.connect("b.db")\nrun("INSERT INTO hits VALUES (1)")',
      },
    ],
    ["a URL", { "index.html": page("https://example.com/feed.json") }],
    ["a comment", { "index.html": `<!-- ${page("old.csv")} -->` }],
    ["a test", { "tests/check.py": 'import flask\nopen("sample.csv")' }],
    [
      "what a service writes",
      { "index.html": page("now.json"), "loop.py": 'while True:\n  open("now.json", "w")\n  sleep(5)' },
    ],
    ["the queries of a web service", { "read.py": 'crm.query("SELECT Id FROM Account")' }],
  ])("%s need no producer", async (_, files) => {
    expect((await scanned({ ...station, ...files })).found).toEqual([])
  })

  test("a program that a job installs is no interface, and neither data nor a config that names a log is a reader", async () => {
    const { found } = await scanned({
      crontab: "0 6 * * * cd /srv/a && ./job.sh",
      "job.sh":
        "cp new/tool.sh tool.sh; cat tool.sh; date >> logs/audit.jsonl; tail logs/audit.jsonl; sort out.csv -o out.csv",
      "data/2026-01-01.json": '{ "from": "out.csv" }',
      "agent.yaml": "run: tool.sh\naudit: logs/audit.jsonl",
    })
    expect(found).toEqual([])
  })

  test("a script in cron.daily is a job", async () => {
    const { jobs, found } = await scanned({
      "etc/cron.daily/export": "#!/bin/sh\ndate > /srv/orders.csv",
      "etc/cron.daily/export.old": "#!/bin/sh",
      "index.php": "<?php file('/srv/orders.csv');",
    })
    expect(jobs).toMatchObject([{ name: "export", schedule: "every 1d", writes: ["/srv/orders.csv"] }])
    expect(found).toEqual([])
  })

  test("a report that nothing schedules still needs its data, and a one-off script does not", async () => {
    const { found } = await scanned({
      ...station,
      "tools/report.py": 'open("a/b.csv")',
      "tools/fix.py": 'open("a/c.csv")',
    })
    expect(found).toEqual(["no-producer a/b.csv tools/report.py:1"])
  })

  test.each([
    ["towns.csv", "name\nAalen", false, ["no-producer"]],
    ["towns.json", '[{ "name": "Aalen" }]', false, ["no-producer"]],
    ["towns.csv", "name\nAalen", true, []],
    ["towns.json", '[{ "counted": "2011-05-09" }]', true, []],
    ["towns.json", '[{ "counted": "2026-02-27" }]', true, ["no-producer"]],
  ])("%s with %j, committed once: %s, gives %j", async (file, text, isCommitted, codes) => {
    const box = sandbox({ ...station, "read.py": `open("${file}")`, [file]: text })
    if (isCommitted) commit(box, "owner", "2026-03-01")
    expect((await scanOf(box)).findings.map(({ code }) => code)).toEqual(codes)
  })

  test("neither the writer's own reading nor a page's copy is a second reader", async () => {
    const pages = { "index.html": page("/readings.csv"), "docs/index.html": page("/readings.csv") }
    expect((await scanned({ ...station, "read.py": 'open("readings.csv")', ...pages })).found).toEqual([])
  })

  test("an output with a second reader is an interface", async () => {
    const { findings } = await scanned({
      ...station,
      "index.html": page("readings.csv"),
      "home/sensors.yaml": "# readings.csv\nfile: /home/pi/station/readings.csv",
    })
    expect(findings).toMatchObject([{ code: "second-reader", subject: "readings.csv" }])
    expect(findings[0].sentence).toBe(
      "read writes it, and it has 2 readers: index.html:2 and home/sensors.yaml:2.",
    )
  })
})

describe("commands", () => {
  test("a misspelt interpreter, a script that is gone and a pipe into logger are each named", async () => {
    const { found, findings } = await scanned({
      "read.py": "",
      crontab: [
        "/usr/bin/pyhton3 /home/pi/station/read.py",
        "/home/pi/station/gone.sh",
        "python3 /home/pi/station/read.py 2>&1 | logger -t read",
      ]
        .map((line) => `0 6 * * * ${line}`)
        .join("\n"),
    })
    expect(found).toEqual([
      "missing-command pyhton3 crontab:1",
      "missing-command gone crontab:2",
      "hidden-exit read crontab:3",
    ])
    expect(findings[0].next).toBe("Did you mean python3?")
  })

  test.each([
    "/opt/other/job.sh",
    "/home/pi/station/venv/bin/tool",
    "certbot renew",
    "[ -x ./extra.sh ] && ./extra.sh",
  ])("a checkout cannot tell that %s is missing", async (command) => {
    expect(
      (await scanned({ ...station, crontab: `${station.crontab}\n0 6 * * * ${command}` })).found,
    ).toEqual([])
  })

  test("a crontab that names the scanned folder by its real path is this machine's, so any script can be missed", async () => {
    const box = sandbox({ "read.py": "" })
    box.write("crontab", `0 6 * * * python3 ${box.path("read.py")}\n0 7 * * * /opt/other/job.sh`)
    expect((await scanOf(box)).found).toEqual(["missing-command other crontab:2"])
  })

  test("on this machine, a program that is not installed is missing too", async () => {
    const box = sandbox({ "read.rb": "" })
    box.write(
      "crontab",
      `0 6 * * * ruby ${box.path("read.rb")}\n0 7 * * * sync-all\n0 8 * * * /usr/bin/sync-all`,
    )
    expect((await scanOf(box)).found).toEqual([
      "missing-command sync-all crontab:2",
      "missing-command sync-all-2 crontab:3",
    ])
  })

  test("a crontab that is named after its user has that user on each line", async () => {
    const { jobs } = await scanned({ "cron/shop": "0 6 * * * shop /srv/shop/export.sh" })
    expect(jobs).toMatchObject([{ name: "export", user: "shop" }])
  })

  test.each(["sync-all || true", "sync-all; exit 0", "sync-all || echo failed"])(
    "the scheduled line %s hides its exit code",
    async (command) => {
      expect((await scanned({ crontab: `0 6 * * * ${command}` })).found).toEqual([
        "hidden-exit sync-all crontab:1",
      ])
    },
  )

  const flawsOf = async (code: string, file = "job.sh") => {
    const { findings } = await scanned({
      crontab: `0 6 * * * ./${file}`,
      [file]: code,
      "work.py": "",
      "other.py": "",
    })
    return findings.map(({ code, line }) => `${code}:${line}`)
  }

  test.each([
    ["curl -f $URL | jq . > feed.json", ["hidden-exit:1"]],
    ["\npython3 work.py || true", ["hidden-exit:2"]],
    ["{ python3 work.py; } | tee run.log", ["hidden-exit:1"]],
    [
      "docker exec db pg_dump shop | gzip > a.gz\nsqlite3 a.db .dump | gzip > b.gz",
      ["hidden-exit:1", "hidden-exit:2"],
    ],
    ["set -o pipefail\nset +o pipefail\npython3 work.py | tee run.log", ["hidden-exit:3"]],
    ["curl --data-binary @- $GATEWAY || true", []],
    ["python3 work.py | grep -q late && echo late || true", []],
    ["curl -d all=1 $URL | jq . > feed.json", ["hidden-exit:1"]],
    ["borg umount /mnt || true", []],
    ["set -euo pipefail\ncurl -f $URL | jq . > feed.json", []],
    ["if curl $URL | jq -e .ok; then :; fi\nA=$(curl $URL | jq .a)", []],
    ["mkdir x || true\ngit commit -m data || exit 0\nls | wc -l\npython3 work.py || exit 1", []],
    ["curl https://hc-ping.com/1 || true", []],
  ])("exit codes in %j: %j", async (code, flaws) => {
    expect(await flawsOf(code)).toEqual(flaws)
  })

  test.each([
    ["touch today.done\npython3 work.py", ["early-marker:1"]],
    ["python3 work.py\ndate > .last_run\ngit push", ["early-marker:2"]],
    ['if [ ! -f "$D.stamp" ]; then\n  : > "$D.stamp"\n  python3 work.py\nfi', ["early-marker:2"]],
    ['[ -f ".$(date +%F)" ] && exit\ntouch ".$(date +%F)"\npython3 work.py', ["early-marker:2"]],
    ["[ -f .busy ] && exit\ntouch .busy\npython3 work.py\nrm .busy", []],
    ["python3 work.py\ngit push\ntouch today.done", []],
    ["python3 work.py\ntouch work.done\npython3 other.py", []],
    ["if idle; then touch today.done; exit; fi\npython3 work.py", []],
    ["touch job.lock started.stamp\npython3 work.py", []],
  ])("markers in %j: %j", async (code, flaws) => {
    expect(await flawsOf(code)).toEqual(flaws)
  })

  test("a marker before a call that uploads is early", async () => {
    expect(await flawsOf('open("today.done", "w")\nupload_all()', "job.py")).toEqual(["early-marker:1"])
  })

  test("a marker in Python is early only within one block", async () => {
    expect(await flawsOf('Path("today.done").touch()\nsubprocess.run(["git", "push"])', "job.py")).toEqual([
      "early-marker:1",
    ])
    expect(
      await flawsOf(
        'def mark():\n  Path("today.done").touch()\nsubprocess.run(["git", "push"])\nmark()',
        "job.py",
      ),
    ).toEqual([])
  })
})

describe("the load-bearing person", () => {
  const shop = {
    crontab: "0 6 * * * python3 order.py",
    "order.py": 'open("suppliers.csv")',
    "suppliers.csv": "",
  }

  function keptBy(...authors: string[]) {
    const box = sandbox(shop)
    commit(box, "owner", "2026-01-01")
    for (const [week, author] of authors.entries()) {
      box.write("suppliers.csv", `week ${week}`)
      commit(box, author, `2026-03-${String(2 + 7 * week).padStart(2, "0")}`)
    }
    return box
  }

  test("is the one who keeps changing an input, with their rhythm", async () => {
    const { findings, people } = await scanOf(keptBy("buyer", "buyer", "buyer", "buyer"))
    expect(findings).toMatchObject([
      { code: "single-person", subject: "suppliers.csv", file: "order.py", line: 1 },
    ])
    expect(findings[0].sentence).toContain(
      "buyer made 4 of its 5 commits, about every 7 days, the last on 23 Mar 2026",
    )
    expect(people).toMatchObject([{ name: "buyer", keeps: "suppliers.csv", every: "7d" }])
  })

  test.each([
    [["buyer", "clerk", "buyer", "clerk"], []],
    [Array(3).fill("github-actions[bot]"), []],
    [["buyer"], ["no-producer"]],
  ])("changes by %j give %j", async (authors, codes) => {
    expect((await scanOf(keptBy(...authors))).findings.map(({ code }) => code)).toEqual(codes)
  })

  test("is not a programmer who changes a file together with the code that reads it", async () => {
    const box = sandbox(shop)
    for (const day of ["02", "09", "16", "23"]) {
      box.write("suppliers.csv", day)
      box.write("order.py", `open("suppliers.csv") # ${day}`)
      commit(box, "owner", `2026-03-${day}`)
    }
    expect((await scanOf(box)).found).toEqual([])
  })

  test.runIf(process.getuid?.() === 0)("without history, is the owner of the file", async () => {
    const box = sandbox(shop)
    chownSync(box.path("suppliers.csv"), 54_321, 54_321)
    expect((await scanOf(box)).people).toMatchObject([{ name: "user 54321", every: null }])
  })

  test("is found without starting a program that the repository's config names", async () => {
    const box = keptBy("buyer", "buyer", "buyer")
    const hook = box.write("hook", `#!/bin/sh\ntouch ${box.path("started")}`)
    box.write(
      ".git/config",
      `${box.read(".git/config")}[core]\nfsmonitor=${hook}\npager=${hook}\n[diff]\nexternal=${hook}\n`,
    )
    expect((await scanOf(box)).people).toHaveLength(1)
    expect(existsSync(box.path("started"))).toBe(false)
  })
})
