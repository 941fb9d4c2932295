import { chmodSync, readFileSync, writeFileSync } from "node:fs"
import { type BuildOptions, build } from "esbuild"
import { configJsonSchema } from "../src/config/json-schema.ts"

/** Small, pure libraries that sit on a command's start-up path. Every other dependency loads from node_modules. */
const BUNDLED = ["commander", "croner", "fastest-levenshtein", "js-yaml", "yaml", "zod"]

const { dependencies } = JSON.parse(readFileSync("package.json", "utf8"))

const shared: BuildOptions = {
  bundle: true,
  platform: "node",
  target: "node20",
  logLevel: "warning",
  define: { "process.env.STOPGAP_BUILD": JSON.stringify(Date.now().toString(36)) },
}

// CommonJS starts faster than a module, and V8 can cache it as one script: see src/cli/launch.ts.
const commandLine: BuildOptions = {
  ...shared,
  format: "cjs",
  external: Object.keys(dependencies).filter((name) => !BUNDLED.includes(name)),
  minifySyntax: true,
  minifyWhitespace: true,
  supported: { "dynamic-import": false },
  define: { ...shared.define, "import.meta.dirname": "__dirname" },
}

await Promise.all([
  build({ ...commandLine, entryPoints: ["src/cli/launch.ts"], outfile: "dist/stopgap.cjs" }),
  build({ ...commandLine, entryPoints: ["src/cli/main.ts"], outfile: "dist/cli.cjs" }),
  build({
    ...shared,
    entryPoints: ["src/index.ts"],
    format: "esm",
    packages: "external",
    splitting: true,
    outdir: "dist",
    chunkNames: "library-[hash]",
  }),
])
chmodSync("dist/stopgap.cjs", 0o755)
writeFileSync("dist/stopgap.schema.json", `${JSON.stringify(configJsonSchema(), null, 2)}\n`)
