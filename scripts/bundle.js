// Bundles the workspaces into dist/. The root's dependencies stay outside; all else goes in, since reading a few
// files starts much sooner than resolving hundreds.
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { basename } from "node:path";
import { build } from "esbuild";

const { dependencies } = JSON.parse(readFileSync("package.json", "utf8"));

/** Each `src/*-thread.ts` is started by path, as `new URL("../dist/NAME-thread.js", import.meta.url)`. */
const threads = ["packages", "apps"]
  .flatMap((group) => readdirSync(group).map((name) => `${group}/${name}/src`))
  .flatMap((folder) => readdirSync(folder).map((file) => `${folder}/${file}`))
  .filter((path) => path.endsWith("-thread.ts"))
  .map((path) => path.replace("/src/", "/dist/").replace(/\.ts$/, ".js"));

rmSync("dist", { recursive: true, force: true });
await build({
  entryPoints: ["apps/cli/dist/main.js", ...threads].map((path) => ({ in: path, out: basename(path, ".js") })),
  outdir: "dist",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20.19",
  external: Object.keys(dependencies),
  // Its default build calls require() in a way that a bundler cannot follow.
  alias: { "jsonc-parser": "jsonc-parser/lib/esm/main.js" },
  // Bundled CommonJS libraries call require() for Node's own modules.
  banner: {
    js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);',
  },
  logLevel: "warning",
});
