import { defineConfig } from "vitest/config"

export default defineConfig({
  cacheDir: ".cache/vite",
  test: {
    include: ["src/**/*.test.{ts,tsx}", "test/**/*.test.ts"],
    globalSetup: "test/support/build-first.ts",
    setupFiles: "test/support/seed.ts",
    // Generous, because tests start real processes and servers. No test asserts on speed.
    testTimeout: 120_000,
    hookTimeout: 180_000,
    maxWorkers: "100%",
  },
})
