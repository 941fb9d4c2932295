// Lowest first. A folder imports only from the lines above its own; neighbours on a line do not import each other.
const LAYERS = [
  ["core", "package"],
  ["host"],
  ["config", "store", "datasets", "channels"],
  ["project"],
  ["ledger"],
  ["measure", "outbox"],
  ["run"],
  ["scan"],
  ["handover"],
  ["watch"],
  ["open"],
  ["server", "library"],
  ["demo"],
  ["cli", "index"],
]

const inside = (names) => `^src/(${names.join("|")})(/|\\.ts$)`

const downwardOnly = LAYERS.flatMap((layer, height) =>
  layer.map((name) => ({
    name: `${name}-imports-downward`,
    severity: "error",
    from: { path: inside([name]) },
    to: { path: "^src/", pathNot: inside([name, ...LAYERS.slice(0, height).flat()]) },
  })),
)

module.exports = {
  forbidden: [
    ...downwardOnly,
    {
      name: "every-folder-has-a-layer",
      severity: "error",
      from: { path: "^src/", pathNot: inside(LAYERS.flat()) },
      to: {},
    },
    {
      name: "core-is-pure",
      severity: "error",
      from: { path: "^src/core/" },
      to: { dependencyTypes: ["core"] },
    },
    {
      name: "no-cycles",
      severity: "error",
      from: {},
      to: { circular: true, viaOnly: { dependencyTypesNot: ["type-only"] } },
    },
  ],
  options: {
    exclude: "\\.test\\.tsx?$",
    doNotFollow: "node_modules",
    tsPreCompilationDeps: true,
    tsConfig: { fileName: "tsconfig.json" },
  },
}
