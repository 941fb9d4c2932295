import { truncateSync } from "node:fs"
import { gzipSync } from "node:zlib"
import { expect, test } from "vitest"
import { sandbox } from "./support/sandbox.ts"

const MIB = 2 ** 20
const nested = (depth: number) => `${"[".repeat(depth)}${"]".repeat(depth)}`
const columns = (count: number) => Array.from({ length: count }, (_, index) => `c${index}`).join()
const aliases = Array.from(
  { length: 12 },
  (_, level) => `a${level + 1}: &a${level + 1} [${`*a${level},`.repeat(9)}]`,
).join("\n")

interface Case {
  line: string
  files?: Record<string, string | Uint8Array>
  /** Files to be lengthened, without taking up the space. */
  sizes?: Record<string, number>
  code?: number
  says: RegExp
}

const CASES: Record<string, Case> = {
  "a huge config": {
    line: "stopgap check",
    files: { "stopgap.yaml": "" },
    sizes: { "stopgap.yaml": 1000 * MIB },
    says: /limit of 16 MiB/,
  },
  "a config whose aliases multiply": {
    line: "stopgap check",
    files: { "stopgap.yaml": `a0: &a0 x\n${aliases}` },
    says: /stopgap\.yaml:\d+: /,
  },
  "a deeply nested config": {
    line: "stopgap check",
    files: { "stopgap.yaml": `jobs: ${nested(20_000)}` },
    says: /stopgap\.yaml:1: /,
  },
  "an endless message": {
    line: "yes | stopgap send out --id a",
    files: { "stopgap.yaml": "channels: { out: { command: 'true' } }" },
    says: /limit of 1 MiB/,
  },
  "a huge report": {
    line: `stopgap run job -- sh -c 'yes answered | head -c 17000000 >>"$STOPGAP_REPORT"'`,
    code: 65,
    says: /limit of 16 MiB/,
  },
  "an endless wake": {
    line: "stopgap run job >/dev/null",
    files: {
      "stopgap.yaml":
        "jobs: { job: { run: yes | head -c 300000000, wake: out } }\nchannels: { out: { command: 'true' } }",
    },
    code: 65,
    says: /over the limit of 1,048,576 for a wake/,
  },
  "a huge JSON document": {
    line: "stopgap age a.json",
    files: { "a.json": '[{"a": 1},' },
    sizes: { "a.json": 300 * MIB },
    says: /256 MiB|not JSON|NUL/,
  },
  "deeply nested JSON": {
    line: "stopgap age a.json",
    files: { "a.json": `[{"a": ${nested(200_000)}}]` },
    says: /nest/i,
  },
  "too many columns": {
    line: "stopgap age a.csv",
    files: { "a.csv": `${columns(6000)}\n${columns(6000)}\n` },
    says: /5,000/,
  },
  "one endless line, packed small": {
    line: "stopgap age a.jsonl.gz",
    files: { "a.jsonl.gz": gzipSync(`{"a": "${"x".repeat(80 * MIB)}"}`) },
    says: /64 MiB/,
  },
}

// The cap on the heap would turn hoarding into a crash, and the one on CPU time a long search into a signal.
test.each(Object.entries(CASES))(
  "%s is refused, with its cause",
  async (_, { line, files, sizes = {}, code = 2, says }) => {
    const box = sandbox(files)
    for (const [name, size] of Object.entries(sizes)) truncateSync(box.path(name), size)
    const ended = await box.sh(`ulimit -t 30; ${line}`, { preload: "--max-old-space-size=256" })
    expect(ended).toMatchObject({ code, stderr: expect.stringMatching(says) })
    expect(ended.stderr).toMatch(/^(stopgap: .{1,500}\n)+$/)
  },
)
