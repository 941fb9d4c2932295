// Preloaded into a program that is being measured: it leaves its peak resident memory, in MiB, in a file.
process.on("exit", () =>
  require("node:fs").writeFileSync(
    process.env.PEAK_MEMORY_FILE,
    String(process.resourceUsage().maxRSS / 1024),
  ),
)
