import { execFile } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, renameSync, symlinkSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, test } from "vitest";
import { CliSandbox } from "./cli/sandbox.js";
import { glb, torus } from "./cli/models.js";
import { Service } from "./farm/service.js";

const manifest = JSON.parse(readFileSync("package.json", "utf8"));
const sandbox = new CliSandbox({ "package.json": { type: "module" } });
const installed = sandbox.path("node_modules/rayfarm");
const command = join(installed, manifest.bin.rayfarm);

const run = (program: string, args: string[], cwd = sandbox.folder) =>
  promisify(execFile)(program, args, { cwd, env: sandbox.env }).catch((error) => {
    throw new Error(`${error.message}${error.stdout}`);
  });
const node = (...args: string[]) => run(process.execPath, args);

// The tarball is packed from a copy without scripts, as a build would replace files under the other tests. It gets
// links to its declared dependencies and nothing else, which needs no network.
beforeAll(async () => {
  sandbox.write("source/package.json", { ...manifest, scripts: {} });
  for (const path of ["dist", "examples", "LICENSE", manifest.bin.rayfarm]) {
    cpSync(path, sandbox.path(`source/${path}`), { recursive: true });
  }
  const tarball = (await run("npm", ["pack", "--silent"], sandbox.path("source"))).stdout.trim();
  await run("tar", ["-xf", join("source", tarball)]);
  sandbox.remove("source");
  for (const name of Object.keys(manifest.dependencies)) {
    mkdirSync(dirname(sandbox.path(`node_modules/${name}`)), { recursive: true });
    symlinkSync(resolve("node_modules", name), sandbox.path(`node_modules/${name}`), "junction");
  }
  renameSync(sandbox.path("package"), installed);
  sandbox.write("ring.glb", await glb(torus(200)));
});
afterAll(() => sandbox.close());

test("the packed command renders, runs a farm and serves the dashboard", async () => {
  const small = ["ring.glb", "--size", "32x24", "--samples", "2"];
  await node(command, "render", ...small, "--threads", "2", "-o", "local.png");

  const up = new Service(process.execPath, [command, "up", "--port", "0"], { cwd: sandbox.folder, env: sandbox.env });
  try {
    await up.printed("Render");
    const url = (sandbox.env.RAYFARM_URL = /http:[^\s]+/.exec(up.stdout)![0]);
    await node(command, "submit", ...small, "-o", "farm.png");
    expect(sandbox.read("farm.png")).toEqual(sandbox.read("local.png"));

    const [, script] = /<script[^>]* src="([^"]+)"/.exec(await (await fetch(url)).text())!;
    expect((await fetch(new URL(script, url))).headers.get("content-type")).toContain("javascript");
  } finally {
    await up.kill("SIGTERM");
  }
});

test("the packed library compiles under strict TypeScript, catches mistakes, and runs", async () => {
  sandbox.write(
    "use.ts",
    `import { render, type SceneDescription } from "rayfarm";
     const scene: SceneDescription = { objects: [{ type: "sphere", radius: 2 }] };
     // @ts-expect-error
     const wrong: SceneDescription = { objects: [{ type: "sphear" }] };
     const image = await render(scene, { width: 6, height: 4, samples: 1 });
     console.log(String(image.pixels.length));`,
  );
  await node(resolve("node_modules/typescript/bin/tsc"), "--strict", "--module", "nodenext", "use.ts");
  expect((await node("use.js")).stdout).toBe("96\n");
});

test("the scene schema and the bundled libraries' licences are shipped", async () => {
  const { stdout } = await node("-p", `Object.keys(require("rayfarm/scene.schema.json").properties).join()`);
  expect(stdout).toContain("objects");
  expect(readFileSync(join(installed, "dist/weights/LICENSE.txt"), "utf8")).toContain("Apache License");
  const licences = readFileSync(join(installed, "dist/THIRD-PARTY-LICENSES.txt"), "utf8");
  for (const library of ["commander", "pngjs", "yaml"])
    expect(licences).toMatch(new RegExp(`^${library} .*\n\n.*`, "m"));
});
