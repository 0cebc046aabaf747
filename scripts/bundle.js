// Bundles the workspaces into dist/. The root's dependencies stay outside; all else goes in, since reading a few
// files starts much sooner than resolving hundreds.
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { build } from "esbuild";
import { sceneJsonSchema } from "@rayfarm/scene/json-schema";
import { copyDeclarations } from "./declarations.js";
import { licencesOf } from "./licences.js";
import { WEIGHTS } from "./weights.js";

const LIBRARY = "packages/api/dist/index.js";
const PROGRAMS = ["apps/cli/dist/main.js", "packages/api/dist/library-process.js"];
const DASHBOARD = "apps/dashboard";

const dependenciesOf = (folder) => Object.keys(JSON.parse(readFileSync(`${folder}/package.json`, "utf8")).dependencies);

/** Each `src/*-thread.ts` is started by path, as `new URL("../dist/NAME-thread.js", import.meta.url)`. */
const threads = ["packages", "apps"]
  .flatMap((group) => readdirSync(group).map((name) => `${group}/${name}/src`))
  .flatMap((folder) => readdirSync(folder).map((file) => `${folder}/${file}`))
  .filter((path) => path.endsWith("-thread.ts"))
  .map((path) => path.replace("/src/", "/dist/").replace(/\.ts$/, ".js"));

rmSync("dist", { recursive: true, force: true });
const { metafile } = await build({
  entryPoints: [
    { in: LIBRARY, out: "index" },
    ...[...PROGRAMS, ...threads].map((path) => ({ in: path, out: basename(path, ".js") })),
  ],
  outdir: "dist",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20.19",
  // The root depends on zod for the sake of the declarations.
  external: dependenciesOf(".").filter((name) => name !== "zod"),
  // Its default build calls require() in a way that a bundler cannot follow.
  alias: { "jsonc-parser": "jsonc-parser/lib/esm/main.js" },
  // Bundled CommonJS libraries call require() for Node's own modules.
  banner: {
    js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);',
  },
  logLevel: "warning",
  metafile: true,
});

cpSync(`${DASHBOARD}/dist`, "dist/dashboard", { recursive: true });
cpSync(WEIGHTS, "dist/weights", { recursive: true });
copyDeclarations(LIBRARY, "dist/types");
writeFileSync("dist/scene.schema.json", `${JSON.stringify(sceneJsonSchema(), undefined, 2)}\n`);

const bundled = Object.values(metafile.outputs).flatMap(({ inputs }) => Object.keys(inputs));
const inDashboard = dependenciesOf(DASHBOARD).filter((name) => !name.startsWith("@rayfarm/"));
writeFileSync(
  "dist/THIRD-PARTY-LICENSES.txt",
  licencesOf([...bundled, ...inDashboard.map((name) => `node_modules/${name}`)]),
);
