/** Follows docs/extending.md in a copy of the sources, compiles that, and renders what it adds. */
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { afterAll, expect, test } from "vitest";

const page = readFileSync("docs/extending.md", "utf8");
const root = mkdtempSync(join(tmpdir(), "rayfarm-extending-"));
afterAll(() => rmSync(root, { recursive: true }));

/** Where in each file of the page's tables an addition goes, and what joins it to its neighbour. */
const PLACES: Record<string, [after: RegExp, form: (code: string) => string]> = {
  "material description/material-schema.ts": [
    /materialSchema = z.discriminatedUnion\("type", \[/,
    (code) => `${code},`,
  ],
  "material frame.ts": [/export type Material =/, (code) => `| ${code}`],
  "material assembly/materials.ts": [/case "lambertian":/, (code) => code],
  "shader node graph/types/converters.ts": [/export const CONVERTERS = \{/, (code) => `${code},`],
  "light description/light-schema.ts": [/lightSchema = z.discriminatedUnion\("type", \[/, (code) => `${code},`],
  "light frame.ts": [/export type Light = \{[^]*?\n\} & \(/, (code) => `| ${code}`],
  "light assembly/lights.ts": [/switch \(entry.type\) \{/, (code) => code],
  "light lights.ts": [/switch \(light.type\) \{/, (code) => code],
};

function insert(file: string, after: RegExp, code: string): void {
  const text = readFileSync(join(root, file), "utf8");
  expect(text, file).toMatch(after);
  writeFileSync(
    join(root, file),
    text.replace(after, (found) => `${found}\n${code}\n`),
  );
}

function follow(section: string): void {
  const kind = section.slice(0, section.indexOf("\n"));
  const [, file, code] = /Write `(\S+)`[^]*?```ts\n([^]*?)```/.exec(section)!;
  writeFileSync(join(root, file), code);
  const [, name, registry] = /Add `(\w+)` to `(\S+)`/.exec(section)!;
  insert(`packages/core/src/${registry}`, /^/, `import { ${name} } from "./${name}.js";`);
  insert(`packages/core/src/${registry}`, /(const definitions.*?|export const converters) = \{/, `${name},`);
  for (const [, target, addition] of section.matchAll(/\| `(\S+\.ts)` +\| `([^`]+)`/g)) {
    const [after, form] = PLACES[`${kind} ${target}`];
    insert(`packages/scene/src/${target}`, after, form(addition));
  }
}

const RENDER = `
import { createRenderer } from "./core/dist/index.js";
import { localSource, openScene } from "./scene/dist/index.js";
const renderer = createRenderer({ threads: 1 });
for (const file of process.argv.slice(2)) {
  await renderer.load(await (await openScene(await localSource(file))).frame(1));
  console.log((await renderer.trace({ x: 0, y: 0, width: 1, height: 1 })).pixels[0]);
}
await renderer.close();`;

function sceneOf(material: object, rest: object): string {
  const camera = { type: "orthographic", position: [0, 0.5, 0], up: [0, 0, -1], height: 0.001 };
  return JSON.stringify({
    render: { width: 1, height: 1, samples: 1024 },
    camera,
    objects: [{ type: "quad", material }],
    ...rest,
  });
}

test("the examples of docs/extending.md compile, and render what they should", () => {
  for (const name of ["scene", "core"]) {
    for (const part of ["src", "package.json", "tsconfig.json"]) {
      cpSync(`packages/${name}/${part}`, join(root, "packages", name, part), { recursive: true });
    }
  }
  cpSync("tsconfig.base.json", join(root, "tsconfig.base.json"));
  symlinkSync(resolve("node_modules"), join(root, "node_modules"));
  mkdirSync(join(root, "packages/node_modules/@rayfarm"), { recursive: true });
  symlinkSync(join(root, "packages/scene"), join(root, "packages/node_modules/@rayfarm/scene"));
  const sections = page.split("\n## Add a ").slice(1);
  expect(sections).toHaveLength(3);
  sections.forEach(follow);

  const run = (program: string, ...args: string[]) =>
    execFileSync(program, args, { cwd: join(root, "packages"), encoding: "utf8" });
  for (const name of ["scene", "core"]) run(resolve("node_modules/.bin/tsc"), "-p", name);

  const stepped = { steps: { type: "posterize", value: 0.6 }, out: { type: "emission", strength: "steps" } };
  const scenes = [
    sceneOf({ type: "paper", color: 0.8 }, { lights: [{ type: "directional", direction: [0, 1, 0] }] }),
    sceneOf({ type: "nodes", nodes: stepped, surface: "out" }, {}),
    sceneOf({ type: "lambertian", color: 1 }, { lights: [{ type: "line", from: [-1, 1, 0], to: [1, 1, 0] }] }),
  ];
  scenes.forEach((scene, index) => writeFileSync(join(root, `packages/${index}.json`), scene));
  writeFileSync(join(root, "packages/render.mjs"), RENDER);
  const values = run(process.execPath, "render.mjs", "0.json", "1.json", "2.json").trim().split("\n").map(Number);
  // Paper lit from behind; a level of four; and the mean of cos θ / r² along the line.
  expect(values).toEqual([0.4 / Math.PI, 0.5, Math.SQRT1_2 / Math.PI].map((value) => expect.closeTo(value, 3)));
});
