// The command line is three CommonJS files, shaped for start-up time; src/cli/launch.ts loads the other two.
import { chmodSync, readFileSync, writeFileSync } from "node:fs"
import { join, relative } from "node:path"
import { type BuildOptions, build, type Plugin } from "esbuild"
import { QUICK_COMMANDS } from "../src/cli/asked.ts"

/** Libraries on some command's start-up path. Every other dependency loads from node_modules when it is needed. */
const BUNDLED = ["@photostructure/sqlite", "commander", "fastest-levenshtein", "js-yaml", "pg", "yaml", "zod"]

/** What the quick commands seldom import. When one does, the launcher gets it from the whole bundle. */
const SELDOM_IMPORTED = new RegExp(
  `^src/(config/parse|measure/|store/postgres|run/copy|cli/commands/(?!(${QUICK_COMMANDS.join("|")})\\.ts))`,
)

/** The SQLite library finds its native part beside itself. This spares it Node's slow resolution of `exports`. */
const sqliteInPlace: Plugin = {
  name: "sqlite-in-place",
  setup({ onResolve, onLoad }) {
    const entry = "@photostructure/sqlite/dist/index.cjs"
    const folder = `require("node:path").dirname(
      packageFolders.map((folder) => folder + "/${entry}").find(require("node:fs").existsSync))`
    onResolve({ filter: /^@photostructure\/sqlite$/ }, () => ({
      path: `${process.cwd()}/node_modules/${entry}`,
    }))
    onLoad({ filter: /sqlite\/dist\/index\.cjs$/ }, ({ path }) => ({
      contents: `const __dirname = ${folder};${readFileSync(path, "utf8")}`,
    }))
  },
}

function leaveOut(modules: Set<string>): Plugin {
  return {
    name: "leave-out",
    setup({ onResolve }) {
      onResolve({ filter: /\.ts$/ }, ({ kind, path, resolveDir }) => {
        const name = relative(".", join(resolveDir, path))
        if (kind !== "dynamic-import" || !SELDOM_IMPORTED.test(name)) return undefined
        modules.add(name)
        return { path: name, external: true }
      })
    },
  }
}

/** Escapes all but ASCII, so that the launcher can read the file without decoding it. */
async function bundle(outfile: string, options: BuildOptions): Promise<void> {
  const { outputFiles = [] } = await build({ ...options, outfile, write: false })
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`
  writeFileSync(outfile, outputFiles.map(({ text }) => text.replace(/[\u0080-\uffff]/g, escaped)).join(""))
}

export async function buildCommandLine(shared: BuildOptions): Promise<void> {
  const { dependencies } = JSON.parse(readFileSync("package.json", "utf8"))
  const options: BuildOptions = {
    ...shared,
    format: "cjs",
    // pg can use pg-native where that is installed, and must not insist on it.
    external: [...Object.keys(dependencies).filter((name) => !BUNDLED.includes(name)), "pg-native"],
    minifySyntax: true,
    minifyWhitespace: true,
    supported: { "dynamic-import": false },
    define: { ...shared.define, "import.meta.dirname": "__dirname" },
  }

  const leftOut = new Set<string>()
  await bundle("dist/stopgap.cjs", { ...options, entryPoints: ["src/cli/launch.ts"] })
  await bundle("dist/quick.cjs", {
    ...options,
    entryPoints: ["src/cli/main.ts"],
    minifyIdentifiers: true,
    plugins: [sqliteInPlace, leaveOut(leftOut)],
  })
  const loaders = ["src/cli/main.ts", ...leftOut].map(
    (name) => `exports["${name}"] = () => require("./${name}")`,
  )
  const stdin = { contents: loaders.sort().join("\n"), resolveDir: "." }
  await bundle("dist/whole.cjs", { ...options, stdin, plugins: [sqliteInPlace] })
  chmodSync("dist/stopgap.cjs", 0o755)
}
