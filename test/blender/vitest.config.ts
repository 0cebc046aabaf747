import { defineConfig } from "vitest/config";

// These drive a real Blender, so they are not among the `.test.ts` files of `npm test`.
export default defineConfig({
  test: {
    include: ["test/blender/*.spec.ts"],
    globalSetup: "test/blender/set-up.ts",
    maxWorkers: "100%",
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
});
