// Bundles the workspaces into dist/. The root's dependencies stay outside; all else goes in, since reading a few
// files starts much sooner than resolving hundreds.
import { createHash } from "node:crypto";
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { build, transform } from "esbuild";
import { sceneJsonSchema } from "@rayfarm/scene/json-schema";
import { copyDeclarations } from "./declarations.js";
import { licencesOf } from "./licences.js";
import { WEIGHTS } from "./weights.js";

const LIBRARY = "packages/api/dist/index.js";
const PROGRAMS = ["apps/cli/dist/main.js", "packages/api/dist/library-process.js"];
const CODE_CACHE = "packages/api/dist/code-cache.js";
const DASHBOARD = "apps/dashboard";

const dependenciesOf = (folder) => Object.keys(JSON.parse(readFileSync(`${folder}/package.json`, "utf8")).dependencies);

/** Each `src/*-thread.ts` is started by path, as `new URL("../dist/NAME-thread.js", import.meta.url)`. */
const threads = ["packages", "apps"]
  .flatMap((group) => readdirSync(group).map((name) => `${group}/${name}/src`))
  .flatMap((folder) => readdirSync(folder).map((file) => `${folder}/${file}`))
  .filter((path) => path.endsWith("-thread.ts"))
  .map((path) => path.replace("/src/", "/dist/").replace(/\.ts$/, ".js"));

/** Changes with anything that could change a pixel: the code from scene to picture, and the versions of libraries. */
function buildHash() {
  const sources = ["jit", "scene", "core", "denoise", "render", "image"]
    .map((name) => `packages/${name}/src`)
    .flatMap((folder) =>
      readdirSync(folder, { recursive: true }).map((file) => `${folder}/${file.replaceAll("\\", "/")}`),
    )
    .filter((path) => /(?<!\.test)\.(ts|json)$/.test(path));
  const hash = createHash("sha256");
  for (const path of [...sources.sort(), "scripts/weights.js", "package-lock.json"]) {
    hash.update(`${path}\0${readFileSync(path, "utf8").replaceAll("\r\n", "\n")}\0`);
  }
  return hash.digest("hex");
}

const COMMON = {
  outdir: "dist",
  bundle: true,
  platform: "node",
  target: "node20.19",
  define: { RAYFARM_BUILD: JSON.stringify(buildHash()) },
  // The root depends on zod for the sake of the declarations.
  external: dependenciesOf(".").filter((name) => name !== "zod"),
  // Its default build calls require() in a way that a bundler cannot follow.
  alias: { "jsonc-parser": "jsonc-parser/lib/esm/main.js" },
  logLevel: "warning",
  metafile: true,
};

const REQUIRE =
  'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);';

function bundleLibrary() {
  // Bundled CommonJS libraries call require() for Node's own modules.
  return build({ ...COMMON, entryPoints: [LIBRARY], splitting: true, format: "esm", banner: { js: REQUIRE } });
}

/** Esbuild splits only ES modules, and only scripts can have a code cache on Node 20. */
async function toCommonJs({ path, text }) {
  const ownUrl = text.includes("import.meta.url")
    ? 'const ownUrl = require("node:url").pathToFileURL(__filename).href;'
    : "";
  // Left to esbuild, each use of an import would call two getters, even in hot loops. No export changes: the linter sees to that.
  const withConstants = text
    .replaceAll(
      /^import \{([^}]*)\} from ("\.\/[^"]+");$/gm,
      (_, names, chunk) => `const {${names.replaceAll(" as ", ": ")}} = require(${chunk});`,
    )
    .replaceAll(/^import ("\.\/[^"]+");$/gm, "require($1);");
  const { code } = await transform(withConstants, {
    format: "cjs",
    supported: { "dynamic-import": false },
    define: { "import.meta.url": "ownUrl" },
    banner: `"use strict";${ownUrl}`,
  });
  writeFileSync(path, code);
}

/** Each entry is CommonJS chunks, and a `NAME.js` that starts them. */
async function bundleEntries() {
  await build({ ...COMMON, entryPoints: [CODE_CACHE], format: "cjs", outExtension: { ".js": ".cjs" } });
  const result = await build({
    ...COMMON,
    entryPoints: [...PROGRAMS, ...threads].map((path) => ({ in: path, out: basename(path, ".js") })),
    entryNames: "[name]-[hash]",
    outExtension: { ".js": ".cjs" },
    splitting: true,
    format: "esm",
    write: false,
  });
  await Promise.all(result.outputFiles.map(toCommonJs));
  for (const [output, { entryPoint }] of Object.entries(result.metafile.outputs)) {
    const chunk = JSON.stringify(`./${basename(output)}`);
    const write = (start) => writeFileSync(`dist/${basename(entryPoint)}`, `${REQUIRE}\n${start};\n`);
    if (PROGRAMS.includes(entryPoint)) write(`require("./code-cache.cjs").runWithCodeCache(require.resolve(${chunk}))`);
    else if (threads.includes(entryPoint)) write(`require(${chunk})`);
  }
  return result;
}

rmSync("dist", { recursive: true, force: true });
const bundles = await Promise.all([bundleLibrary(), bundleEntries()]);

cpSync(`${DASHBOARD}/dist`, "dist/dashboard", { recursive: true });
cpSync(WEIGHTS, "dist/weights", { recursive: true });
cpSync("packages/scene/dist/basis", "dist/basis", { recursive: true });
copyDeclarations(LIBRARY, "dist/types");
writeFileSync("dist/scene.schema.json", `${JSON.stringify(sceneJsonSchema(), undefined, 2)}\n`);

const bundled = bundles
  .flatMap(({ metafile }) => Object.values(metafile.outputs))
  .flatMap(({ inputs }) => Object.keys(inputs));
const inDashboard = dependenciesOf(DASHBOARD).filter((name) => !name.startsWith("@rayfarm/"));
writeFileSync(
  "dist/THIRD-PARTY-LICENSES.txt",
  licencesOf([...bundled, ...inDashboard.map((name) => `node_modules/${name}`)]),
);
