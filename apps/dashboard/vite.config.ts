import { defineConfig } from "vite";

const farm = process.env.RAYFARM_URL ?? "http://127.0.0.1:7400";

export default defineConfig({
  server: { proxy: { "/api": farm, "/queue": farm } },
});
