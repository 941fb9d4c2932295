import { mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs"
import { type BuildOptions, build } from "esbuild"
import { configJsonSchema } from "../src/config/json-schema.ts"
import { buildCommandLine } from "./build-cli.ts"

const shared: BuildOptions = {
  bundle: true,
  platform: "node",
  target: "node20",
  logLevel: "warning",
  define: { "process.env.STOPGAP_BUILD": JSON.stringify(Date.now().toString(36)) },
}

// Read from dist/assets when a page asks for them, so that they add nothing to any command's start.
const browser: BuildOptions = {
  bundle: true,
  minify: true,
  target: "es2023",
  logLevel: "warning",
  entryNames: "[name]",
  outdir: "dist/assets",
  entryPoints: ["browser/dashboard.ts", "browser/age.ts", "styles/dashboard.css"].map(
    (path) => `src/server/dashboard/${path}`,
  ),
}

mkdirSync("dist", { recursive: true })
// Their names follow their contents, so an earlier build's would pile up.
for (const name of readdirSync("dist")) if (name.startsWith("library-")) rmSync(`dist/${name}`)
await Promise.all([
  buildCommandLine(shared),
  build(browser),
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
writeFileSync("dist/stopgap.schema.json", `${JSON.stringify(configJsonSchema(), null, 2)}\n`)
