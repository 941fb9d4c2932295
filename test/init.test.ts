import { chmodSync, existsSync, readFileSync, statSync } from "node:fs"
import { describe, expect, test } from "vitest"
import { parse } from "yaml"
import { type Sandbox, sandbox } from "./support/sandbox.ts"
import { commit } from "./support/scanned.ts"

/** A sandbox whose `crontab` command keeps the user's crontab in the file `spool`. */
function machine(crontab: (dir: string) => string, files: Record<string, string> = {}) {
  const box = sandbox(files)
  box.write("spool", crontab(box.dir))
  box.write(
    "../bin/crontab",
    `#!/bin/sh\nif [ "$1" = -l ]; then cat ${box.path("spool")}; else cat > ${box.path("spool")}; fi\n`,
  )
  box.at("2026-03-05T12:00:00Z")
  return box
}

const shop = () =>
  machine(
    (dir) =>
      `# Mine\nMAILTO=""\n0 6 * * * cd ${dir} && ./export.sh >> export.log 2>&1\n* * * * * stopgap tick\n`,
    {
      "export.sh": '#!/bin/sh\necho "A4,2026-03-05,1" >> orders.csv\n',
      "orders.csv": "id,sold_on,total\nA1,2026-03-02,5\nA2,2026-03-03,5\nA3,2026-03-04,7\n",
      "www/index.html": '<script>fetch("../orders.csv"); fetch("stock.csv")</script>',
    },
  )

const configOf = (box: Sandbox) => parse(box.read("stopgap.yaml"))

describe("the draft", () => {
  test("has the jobs, their data and its readers, and the crontab is only shown", async () => {
    const box = shop()
    const before = box.read("spool")
    const { code, stdout } = await box.stopgap("init")
    expect(code).toBe(0)
    expect(configOf(box)).toEqual({
      jobs: { export: { expected: "0 6 * * *", produces: ["orders"], log: "export.log" } },
      datasets: { orders: { file: "orders.csv", key: "id", date: "sold_on", max_age: "3d" } },
      readers: { "index.html": { kind: "screen", reads: ["orders"] } },
    })
    expect(box.read("stopgap.yaml")).toContain("# From crontab -l:3.")
    expect(stdout).toMatch(/^-0 6 .*\n\+0 6 \* \* \* \/.* run export --config /m)
    expect(box.read("spool")).toBe(before)
  })

  test("makes check find what the scan found, and names who keeps an input", async () => {
    const box = sandbox({
      crontab: "*/15 * * * * python3 /home/pi/station/read.py >> /home/pi/station/readings.csv\n",
      "read.py": 'open("/home/pi/station/offsets.csv")',
      "readings.csv": "2026-03-05 10:00,20.5,40\n2026-03-05 10:15,20.5,41\n",
      "daily.py": 'open("daily.csv", "w")',
      "index.html": '<script>d3.csv("readings.log"); d3.csv("daily.csv")</script>',
    })
    for (const day of ["02", "09", "16"]) {
      box.write("offsets.csv", `sensor,offset\nroof,${day}\n`)
      commit(box, "Keeper O'Neil", `2026-02-${day}`)
    }
    await box.stopgap("init", ".")
    const { jobs, datasets } = configOf(box)
    expect(datasets.readings).toMatchObject({
      header: ["column1", "column2", "column3"],
      date: "column1",
      max_age: "1h",
    })
    expect(jobs["update-offsets"]).toMatchObject({
      by: "Keeper O'Neil",
      expected: "every 7d",
      produces: ["offsets"],
    })
    const { findings } = await box.json("check")
    expect(findings.map(({ code, subject }) => `${code} ${subject}`)).toEqual(
      expect.arrayContaining([
        "no-producer readings.log",
        "unscheduled daily",
        "single-person update-offsets",
      ]),
    )
  })

  test("watches dated backups, and not a file that a job writes only now and then", async () => {
    const box = machine((dir) => `0 6 * * * cd ${dir} && ./backup.sh\n`, {
      "backup.sh": "#!/bin/sh\necho rows | gzip > backup-$$.gz || date >> errors.csv\n",
    })
    await box.sh("./backup.sh")
    await box.stopgap("init")
    expect(configOf(box).datasets).toEqual({ backup: { file: "backup-*.gz", max_age: "2d" } })
    expect(await box.stopgap("run", "backup", "--", "./backup.sh")).toMatchObject({ code: 0, stderr: "" })
  })

  test("gives a timer's random delay as grace", async () => {
    const box = sandbox({
      "a.timer": "[Timer]\nOnCalendar=daily\nRandomizedDelaySec=6h",
      "a.service": "[Service]\nExecStart=/bin/date",
    })
    await box.stopgap("init", ".")
    expect(configOf(box).jobs.a).toEqual({ expected: "daily", grace: "6h10m" })
    expect(box.read("stopgap.yaml")).toContain(`run a --config ${box.path("stopgap.yaml")} --\n`)
  })

  test("is valid when nothing was found", async () => {
    const box = machine(() => "")
    expect((await box.stopgap("init")).code).toBe(0)
    expect((await box.json("check")).findings).toEqual([])
  })

  test("never replaces a config, and a job that the config lacks carries its schedule", async () => {
    const box = shop()
    box.write("stopgap.yaml", "# mine\n")
    expect((await box.stopgap("init")).code).toBe(1)
    expect((await box.stopgap("init", "--apply")).code).toBe(0)
    expect(box.read("stopgap.yaml")).toBe("# mine\n")
    expect(box.read("spool")).toContain("--expected '0 6 * * *' --")
  })
})

describe("--apply and --undo", () => {
  test("wrap after a backup, once, and restore the same bytes", async () => {
    const box = shop()
    const before = box.read("spool")
    const { stdout } = await box.stopgap("init", "--apply")
    expect(readFileSync(/saved as (.*)\.$/m.exec(stdout)[1], "utf8")).toBe(before)
    const wrapped = box.read("spool")
    expect(wrapped).toContain("\n* * * * * stopgap tick\n")

    await box.sh(wrapped.split("\n")[2].replace("0 6 * * * ", ""), { cwd: "/" })
    expect((await box.json("runs", "export")).runs).toMatchObject([{ outcome: "ok" }])

    expect((await box.stopgap("init", "--apply")).code).toBe(0)
    expect(box.read("spool")).toBe(wrapped)
    await box.stopgap("init", "--undo")
    expect(box.read("spool")).toBe(before)
    expect((await box.stopgap("init", "--undo")).stdout).toContain("nothing to undo")
  })

  test("add the line that notices a missed run, once, and take it away again", async () => {
    const box = machine(() => "0 13 * * * date\n")
    expect((await box.stopgap("init", "--apply")).stdout).toMatch(/^\+\* \* \* \* \* .* tick --config /m)
    await box.stopgap("init", "--apply")
    const [, sweep, ...rest] = box.read("spool").split("\n")
    expect(rest).toEqual([""])

    const runSweep = () => box.sh(sweep.replace("* * * * * ", ""), { cwd: "/" })
    await runSweep()
    box.at("2026-03-05T13:00:30Z")
    await runSweep()
    box.at("2026-03-05T13:11:00Z")
    expect(await runSweep()).toMatchObject({ code: 1, stdout: "" })
    expect((await box.json("status")).findings).toMatchObject([{ code: "missed", subject: "date" }])

    await box.stopgap("init", "--undo")
    expect(box.read("spool")).toBe("0 13 * * * date\n")
  })

  test("keep what was added in between, and a file's mode", async () => {
    const box = sandbox({ jobs: "0 6 * * * date\n" })
    chmodSync(box.path("jobs"), 0o640)
    await box.stopgap("init", "--crontab", "jobs", "--apply")
    box.write("jobs", `${box.read("jobs")}0 7 * * * uptime\n`)
    await box.stopgap("init", "--crontab", "jobs", "--undo")
    expect(box.read("jobs")).toBe("0 6 * * * date\n0 7 * * * uptime\n")
    expect(statSync(box.path("jobs")).mode & 0o777).toBe(0o640)
  })

  test("a crontab that cannot be read is not taken for an empty one", async () => {
    const box = sandbox({
      "../bin/crontab": "#!/bin/sh\necho 'You are not allowed to use this program' >&2; exit 1",
    })
    const { code, stderr } = await box.stopgap("init", "--apply")
    expect([code, stderr]).toEqual([2, expect.stringContaining("not allowed")])
    expect(existsSync(box.path("stopgap.yaml"))).toBe(false)
  })
})

test("on this machine, a program that is not on cron's PATH is missing", async () => {
  const box = machine(() => "0 6 * * * my-backup --all\n")
  await box.stopgap("init")
  expect(box.read("stopgap.yaml")).toContain("# missing-command: my-backup does not exist.")
})
