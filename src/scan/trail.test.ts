import fc from "fast-check"
import { describe, expect, test } from "vitest"
import { scanned } from "../../test/support/scanned.ts"
import { Disk } from "./disk.ts"
import { Trail } from "./trail.ts"
import { Tree } from "./tree.ts"

/** What a job that runs `file` in the top folder writes and reads. */
async function effects(file: string, code: string, more = {}) {
  const { jobs } = await scanned({
    crontab: `0 6 * * * cd /srv/shop && ./bin/${file} given.csv`,
    [`bin/${file}`]: code,
    ...more,
  })
  return { writes: jobs[0].writes, reads: jobs[0].reads }
}

describe("shell", () => {
  test.each([
    [
      'D="$(cd "$(dirname "$0")/.." && pwd)"\nsort "$D/in.csv" > "${OUT:-$D/data}/out.csv"',
      ["data/out.csv"],
      ["in.csv"],
    ],
    ['cd "${0%/*}"; (cd /tmp; date > a.txt); date >> b.txt', ["/tmp/a.txt", "bin/b.txt"], []],
    [
      'save() { curl -sSo "$1" https://example.com; }\nunused() { date > no.txt; }\nfor n in a b; do save "$n.json"; done',
      ["a.json", "b.json"],
      [],
    ],
    ["wget -O new.tmp https://example.com && mv new.tmp feed.json", ["feed.json"], []],
    ['cp "$1" www/ 2>&1 >/dev/null', ["www/given.csv"], ["given.csv"]],
    [
      "flock -w 5 /tmp/l timeout -k 1 10m nice -n 5 sh -c 'jq -r .a in.json | tee out.txt'",
      ["out.txt"],
      ["in.json"],
    ],
    ["pg_dump shop > dump-$(date +%F).sql", ["dump-*.sql"], []],
    ["# date > old.csv\necho 'date > quoted.csv'\ncat <<EOF\n> text.csv\nEOF", [], []],
    [
      "sqlite3 shop.db <<SQL\nINSERT INTO totals SELECT * FROM orders;\nSQL",
      ["shop.db:totals"],
      ["shop.db:orders"],
    ],
    ["python3 - <<'PY'\nopen('x.csv', 'w')\nPY", ["x.csv"], []],
    ["while read -r line; do :; done < list.txt", [], ["list.txt"]],
  ])("%j", async (code, writes, reads) => {
    expect(await effects("job.sh", code)).toEqual({ writes, reads })
  })

  test("follows what is sourced, package scripts and SQL files", async () => {
    const more = {
      "env.sh": "OUT=out.csv",
      "package.json": '{ "scripts": { "load": "sqlite3 shop.db < load.sql" } }',
      "load.sql":
        "-- FROM old\nWITH recent AS (SELECT * FROM orders) UPDATE stock SET n = (SELECT 1 FROM recent)",
    }
    expect(await effects("job.sh", ". ./env.sh; date > $OUT; npm run load", more)).toEqual({
      writes: ["out.csv", "shop.db:stock"],
      reads: ["shop.db:orders"],
    })
  })
})

describe("code", () => {
  test.each([
    [
      "a.py",
      'def main():\n  with open(OUT, mode="a") as f: pd.read_csv(sys.argv[1])\nOUT = Path(__file__).resolve().parent.parent / "data" / "o.csv"',
      ["data/o.csv"],
      ["given.csv"],
    ],
    [
      "a.py",
      'BASE = os.path.dirname(os.path.abspath(__file__))\ndf.to_csv(f"{BASE}/{day}-o.csv")\n(Path(BASE) / "i.json").read_text()',
      ["bin/*-o.csv"],
      ["bin/i.json"],
    ],
    [
      "a.py",
      'path = "a.csv"\ndef save(path):\n  open(path, "w")\nsave_json("b.json", x)\n# open("c.csv")\nprint("open(d.csv)")',
      ["b.json"],
      [],
    ],
    [
      "a.py",
      'p.add_argument("--out-file", default="o.csv")\nopen(args.out_file + ".tmp", "w")\nos.replace(args.out_file + ".tmp", args.out_file)',
      ["o.csv"],
      [],
    ],
    [
      "a.py",
      'db = sqlite3.connect("shop.db")\ndb.execute("""\n INSERT OR REPLACE INTO t SELECT a FROM u JOIN v""")\nask("Select one from list")',
      ["shop.db:t"],
      ["shop.db:u", "shop.db:v"],
    ],
    [
      "a.py",
      'subprocess.run(["cp", "a.csv", "b.csv"])\nos.system("date > c.txt")',
      ["b.csv", "c.txt"],
      ["a.csv"],
    ],
    [
      "a.js",
      'const dir = path.join(__dirname, "..", "data")\nx.replace(/"/g, "")\nfs.writeFileSync(`${dir}/o.json`, await readFile(new URL("i.csv", import.meta.url)))',
      ["data/o.json"],
      ["bin/i.csv"],
    ],
    [
      "a.php",
      "it's text <?php\ndefine('DIR', __DIR__ . '/..');\n$f = DIR . '/o.csv';\nfile_put_contents(\"$f\", fgets(fopen('i.log', 'r')));",
      ["o.csv"],
      ["i.log"],
    ],
    [
      "a.rb",
      'out = File.join(__dir__, "o.csv")\nFile.open("#{out}", "w") { |f| f << File.read("i.txt") }',
      ["bin/o.csv"],
      ["i.txt"],
    ],
  ])("%s: %j", async (file, code, writes, reads) => {
    expect(await effects(file, code)).toEqual({ writes, reads })
  })

  test("follows imports, and knows the constants that they set", async () => {
    const more = { "bin/settings.py": 'import job\nOUT = "o.csv"', "bin/lib/load.py": 'open("i.csv")' }
    expect(
      await effects("job.py", 'import os, settings\nfrom lib import load\nopen(settings.OUT, "w")', more),
    ).toEqual({ writes: ["o.csv"], reads: ["i.csv"] })
  })
})

test("what is decided at run time is unknown, with its line", async () => {
  const { unknown } = await scanned({ crontab: "0 6 * * * python3 a.py", "a.py": '\nopen(choose(), "w")' })
  expect(unknown).toEqual([
    { file: "a.py", line: 2, sentence: "Which file this writes is decided at run time." },
  ])
})

test("scripts that call themselves, or double a value again and again, come to an end", async () => {
  const code = `date > a.txt; ./bin/job.sh x$1; . ./bin/job.sh; f() { f; f; }; f; A=a;${"A=$A$A;".repeat(60)}`
  expect(await effects("job.sh", code)).toEqual({ writes: ["a.txt"], reads: [] })
})

test("any text at all is read without an error", () => {
  const pieces = [
    "open",
    "(",
    ")",
    "[",
    "{",
    "}",
    '"',
    "'",
    "`",
    "$",
    "a.csv",
    "=",
    ".",
    ",",
    "/",
    "\n",
    " ",
    "join",
    "<<E",
    "|",
    ">",
    "SELECT * FROM ",
    "<script>",
    "for",
    "\\",
  ]
  const text = fc
    .array(fc.constantFrom(...pieces), { maxLength: 40, size: "max" })
    .map((parts) => parts.join(""))
  fc.assert(
    fc.property(
      text,
      fc.constantFrom("shell", "python", "javascript", "php", "ruby", "sql", "page"),
      (code, language) => {
        const trail = new Trail(new Tree("/nowhere"), new Disk())
        trail.readFile("/nowhere/a", code, { cwd: "/nowhere", variables: {} }, language)
        expect(trail.accesses.every(({ line }) => line >= 1 && line <= code.split("\n").length)).toBe(true)
      },
    ),
    { numRuns: 1500 },
  )
})

test.each([
  ["job.py", 'df.to_csv(path_or_buf="out.csv")\nopen(file="in.csv", mode="r")', ["out.csv"], ["in.csv"]],
  [
    "job.py",
    'emit([], "out.csv")\nslurp("in.csv")\ndef emit(rows, to):\n  open(to, "w")\ndef slurp(path):\n  path.read_text()',
    ["out.csv"],
    ["in.csv"],
  ],
  [
    "job.js",
    'const emit = async (to, rows) => { fs.writeFileSync(to, rows) }\nemit("out.csv", [])',
    ["out.csv"],
    [],
  ],
  [
    "job.rb",
    'File.write "out.csv", CSV.read("a.csv")\nrows = CSV.read "in.csv"\ndb = SQLite3::Database.new "shop.db"\ndb.execute "INSERT INTO stock VALUES (1)"',
    ["out.csv", "shop.db:stock"],
    ["a.csv", "in.csv"],
  ],
  [
    "job.sh",
    'sqlite3 shop.db ".import --csv in.csv stock" ".backup copy.db"',
    ["copy.db", "shop.db:stock"],
    ["in.csv"],
  ],
  [
    "job.sh",
    `psql -c "\\copy stock from 'in.csv'" -c "\\copy sales to 'out.csv'"`,
    ["out.csv", "table stock"],
    ["in.csv"],
  ],
  [
    "job.sh",
    ': "${IN:=in.csv}"; paste -d , "$IN" a.csv; mysqldump --result-file=shop.sql',
    ["shop.sql"],
    ["a.csv", "in.csv"],
  ],
  ["job.sh", "mysqlimport --local shop stock.csv", ["table stock"], ["stock.csv"]],
])("%s: %j", async (file, code, writes, reads) => {
  expect(await effects(file, code)).toEqual({ writes, reads })
})

test.each(["b.sh", "export", "install", "nodes"])(
  "a script named %s is not taken for a program",
  async (file) => {
    const { jobs, found } = await scanned({
      crontab: `0 6 * * * ./${file}`,
      [file]: "#!/bin/sh\ndate > out.csv",
    })
    expect([jobs[0].writes, found]).toEqual([["out.csv"], []])
  },
)
