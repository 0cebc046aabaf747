import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["{packages,apps}/*/src/**/*.test.ts", "test/**/*.test.ts"],
    // By default a processor is left idle, which on two would halve the speed.
    maxWorkers: "100%",
    // Tests that compare two renders must trace both.
    env: { RAYFARM_SUMS_CACHE_GIB: "0" },
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
});
