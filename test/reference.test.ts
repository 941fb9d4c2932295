// The reference pages are made from the code. `npx vitest run test/reference.test.ts --update` rewrites them.
import { existsSync, readdirSync, readFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { expect, test } from "vitest"
import { COMMANDS } from "../src/cli/commands.ts"
import { configJsonSchema } from "../src/config/json-schema.ts"
import { planFromYaml } from "../src/config/parse.ts"
import { FINDING_CODES } from "../src/core/finding.ts"
import { sandbox } from "./support/sandbox.ts"

const read = (path: string) => readFileSync(path, "utf8")
const PAGES = [
  "README.md",
  "CHANGELOG.md",
  ...readdirSync("docs", { recursive: true })
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
]
const SECTIONS = {
  jobs: "jobs.md",
  datasets: "datasets.md",
  readers: "findings.md#datasets",
  channels: "channels.md",
  handovers: "handovers.md",
}

const forms = (node) => (node.anyOf ? node.anyOf.flatMap(forms) : [node])

/** A row for each key under `node`, at any depth. */
function keyRows(node, prefix = ""): string[] {
  return forms(node).flatMap(({ properties = {}, additionalProperties }) => [
    ...Object.entries(properties).flatMap(([key, child]) => {
      const words = forms(child).flatMap((form) => (form.type === "string" && form.enum) || [])
      const choices = words.length ? ` One of ${words.map((word) => `\`${word}\``).join(", ")}.` : ""
      const row = `| \`${prefix}${key}\` | ${((child.description ?? "") + choices).trim().replaceAll("|", "\\|")} |`
      return !prefix && key in SECTIONS && node.title ? [] : [row, ...keyRows(child, `${prefix}${key}.`)]
    }),
    ...(typeof additionalProperties === "object"
      ? keyRows(additionalProperties, prefix && `${prefix}NAME.`)
      : []),
  ])
}

test("the config reference has every key, each with its meaning", async () => {
  const schema = configJsonSchema()
  const table = (node) => ["| Key | Meaning |", "|---|---|", ...new Set(keyRows(node))].join("\n")
  const page = [
    "# Config keys",
    "[The config](../config.md) says where the file is found, and how values are written.",
    "## Top level",
    table(schema),
    ...Object.entries(SECTIONS).flatMap(([name, link]) => [
      `## ${name}.NAME`,
      `See [${name}](../${link}).`,
      table(schema.properties[name]),
    ]),
  ].join("\n\n")
  expect(page.match(/^\|.*\| +\|$/gm) ?? []).toEqual([])
  await expect(`${page}\n`).toMatchFileSnapshot("../docs/reference/config.md")
})

test("the command reference is each command's help, and each has an example", async () => {
  const box = sandbox()
  const sections = []
  for (const name of Object.entries(COMMANDS).flatMap(([group, loaders]) =>
    group ? Object.keys(loaders) : [],
  )) {
    const { code, stdout } = await box.stopgap(name, "--help")
    expect([name, code, stdout]).toEqual([name, 0, expect.stringMatching(/\nExample:\n.*stopgap /)])
    const own = stdout
      .replace(/^ {2}(--config|--store|-h, --help) .*\n( {6,}.*\n)*/gm, "")
      .replace(/^Options:\n\n/m, "")
    sections.push(`## ${name}\n\n\`\`\`text\n${own}\`\`\`\n`)
  }
  const introduction = `# Commands

Every command that opens a project takes \`--config FILE\` and \`--store PATH|URL\`. Other than [\`run\`](../jobs.md#outcomes), a
command exits 0 when all is fine, 1 on findings, differences or a refusal, and 2 when it could not do its work. Set
\`STOPGAP_DEBUG=1\` to see the stack behind an error.
`
  await expect([introduction, ...sections].join("\n")).toMatchFileSnapshot("../docs/reference/commands.md")
})

test("the findings page has exactly the codes that there are", () => {
  const sections = read("docs/findings.md").split(/^## /m).slice(1)
  const documented = sections.map((section) =>
    [...section.matchAll(/^\| (`.*?) \|/gm)].flatMap(([, codes]) => codes.match(/[a-z-]+/g)).sort(),
  )
  expect(documented).toEqual(Object.values(FINDING_CODES).map((codes) => [...codes].sort()))
})

test.each(PAGES)("every link in %s leads somewhere", (page) => {
  const anchorsOf = (path: string) =>
    [...read(path).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    )
  const broken = [...read(page).matchAll(/\]\((?!https?:)([^)#\s]*)(?:#([^)]*))?\)/g)].filter(
    ([, file, anchor]) => {
      const target = file ? join(dirname(page), file) : page
      return !existsSync(target) || (anchor && !anchorsOf(target).includes(anchor))
    },
  )
  expect(broken.map(([link]) => link)).toEqual([])
})

test.each(["README.md", "docs/start.md", "docs/config.md", "docs/recipes.md"])(
  "each config in %s is valid",
  (page) => {
    const configs = [...read(page).matchAll(/```yaml\n(.*?)```/gs)].map(([, text]) => text)
    expect(configs).not.toEqual([])
    for (const text of configs)
      expect(() => planFromYaml(text, { file: page, dir: "/srv/shop", hostZone: "UTC" })).not.toThrow()
  },
)

test("completions offer commands, options, choices and the config's names", async () => {
  const box = sandbox({
    "stopgap.yaml": "jobs: { backup: {}, import: {} }\ndatasets: { bills: { file: b.csv } }",
  })
  const offered = async (line: string) => {
    const words = line.split(" ").map((word) => `"${word}"`)
    const script = `eval "$(stopgap completions bash)"; COMP_WORDS=(stopgap ${words.join(" ")}); COMP_CWORD=${words.length}; _stopgap; echo "\${COMPREPLY[@]}"`
    return (await box.sh(`bash -c '${script}'`)).stdout.trim()
  }
  expect(await offered("ru")).toBe("run runs")
  expect(await offered("run ")).toBe("backup import")
  expect(await offered("status b")).toBe("backup bills")
  expect(await offered("run backup --fo")).toBe("--force")
  expect(await offered("cursor backup --resolve ")).toBe("keep reset")
})
