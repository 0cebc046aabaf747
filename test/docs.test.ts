// Runs what the docs and `--help` show, on generated stand-ins for the files that they name.
import { execFile, execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, extname, join, resolve } from "node:path";
import { promisify } from "node:util";
import { localSource, openScene } from "@rayfarm/scene";
import { parseFrames } from "@rayfarm/scene/settings";
import { PNG } from "pngjs";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { createProgram } from "../apps/cli/src/program/program.js";
import type { CliSandbox } from "./cli/sandbox.js";
import { sandboxWith } from "./cli/helpers.js";
import { ballScene, glb, gltf, hdr, obj, ply, stl, torus } from "./cli/models.js";
import { TestFarm } from "./farm/test-farm.js";

const PAGES = ["README.md", ...readdirSync("docs").flatMap((file) => (file.endsWith(".md") ? `docs/${file}` : []))];

/** They run until stopped, or would take the farm from other lines. They are parsed here, and run by other tests. */
const ONLY_PARSED =
  /^(up|coordinator|worker|token|drain|pause|resume|cancel|retry|remove|priority)\b|--watch|\.(blend|fbx)\b/;

const ring = torus(100);
const STAND_INS: Record<string, string | Uint8Array | object> = {
  ".glb": await glb(ring, { seconds: 0.1 }),
  ".gltf": await gltf(ring),
  ".obj": obj(ring),
  ".ply": ply(ring),
  ".stl": stl(ring),
  ".yaml": ballScene({ render: { width: 96, height: 64 } }),
  ".json": ballScene({ render: { width: 96, height: 64 } }),
  ".hdr": hdr(),
  ".vdb": readFileSync("packages/scene/src/voxels/fixtures/ramp.vdb"),
  ".png": PNG.sync.write(new PNG({ width: 2, height: 2 })),
};
STAND_INS[".jpg"] = STAND_INS[".png"];

function blocksOf(...languages: string[]) {
  return PAGES.flatMap((page) =>
    [...readFileSync(page, "utf8").matchAll(/^```(\w+)\n([^]*?)^```/gm)]
      .filter(([, language]) => languages.includes(language))
      .map(([, language, text], index) => ({ page, number: index + 1, language, text })),
  );
}

function helpOf(command: ReturnType<typeof createProgram>): string {
  let help = "";
  command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
  return help;
}

/** What follows `rayfarm`, up to a comment or the shell's next command. */
function commandsIn(text: string): string[] {
  const lines = text.replaceAll("\\\n", " ").matchAll(/^ *(?:[A-Z_]+=\S+ )*(?:npx )?rayfarm (.*)/gm);
  return [...lines].map(([, line]) => line.replace(/\s+[#|&>;].*/, "").trim());
}

function provide(sandbox: CliSandbox, names: string[]): void {
  for (const name of names.filter((word) => extname(word) in STAND_INS && !/^\/|\.\./.test(word))) {
    for (const file of new Set(["a", "b"].map((stem) => name.replace("*", stem)))) {
      if (existsSync(file)) cpSync(file, sandbox.path(file));
      else sandbox.write(file, STAND_INS[extname(file)]);
    }
  }
}

let farm: TestFarm;
let job: string;
beforeAll(async () => {
  farm = await TestFarm.start();
  ({ id: job } = await farm.submit(await farm.write("scene.json", ballScene())));
  await farm.result(job);
});
afterAll(() => farm.stop());

const newSandbox = () => sandboxWith({}, { RAYFARM_URL: farm.url, RAYFARM_TOKEN: farm.token });

describe("commands", () => {
  const program = createProgram();
  const texts = [...blocksOf("sh", "bash").map(({ text }) => text), ...[program, ...program.commands].map(helpOf)];

  test("each has an example in its help, and is named in the manual", () => {
    for (const command of program.commands) {
      expect(helpOf(command)).toContain(`\n  rayfarm ${command.name()}`);
      expect(readFileSync("docs/cli.md", "utf8")).toContain(`\`${command.name()}`);
    }
  });

  test.each([...new Set(texts.flatMap(commandsIn))])("rayfarm %s", async (line) => {
    const sandbox = newSandbox();
    if (!line.startsWith("init")) provide(sandbox, line.replace(/-o \S+/g, "").split(/\s+/));
    const split = execFileSync("sh", ["-c", `printf '%s\\n' ${line}`], { cwd: sandbox.folder, encoding: "utf8" });
    const args = split
      .trim()
      .replace(/^(JOB|3f2a)$/m, job)
      .split("\n");

    if (ONLY_PARSED.test(line)) {
      vi.stubEnv("RAYFARM_REDIS_URL", "redis://127.0.0.1");
      const parser = createProgram().hook("preAction", () => Promise.reject(new Error("parsed")));
      return expect(parser.parseAsync(args, { from: "user" })).rejects.toThrow("parsed");
    }
    if (/^(render|submit|turntable) /.test(line)) {
      // The last of a repeated option counts.
      args.push("--samples", "1", ...(line.includes("--region") ? [] : ["--size", "16x12"]));
      const frames = /--frames (\S+)/.exec(line)?.[1];
      if (line.startsWith("turntable")) args.push("--frames", "2");
      else if (frames && frames !== "all") args.push("--frames", parseFrames(frames).slice(0, 2).join());
    }
    expect(await sandbox.attempt(args)).toMatchObject({ status: 0 });
  });
});

const scripts = blocksOf("js").filter(({ text }) => text.includes('from "rayfarm"'));

test.each(scripts)("script $number of $page runs", async ({ text }) => {
  const sandbox = newSandbox();
  provide(sandbox, text.match(/[\w.]+\.glb/g) ?? []);
  mkdirSync(sandbox.path("node_modules"));
  symlinkSync(resolve("."), sandbox.path("node_modules/rayfarm"), "junction");
  sandbox.write("script.mjs", text);
  await promisify(execFile)(process.execPath, ["script.mjs"], { cwd: sandbox.folder, env: sandbox.env });
  const saved = /save\(["`]([^"$]+)/.exec(text)![1];
  expect(existsSync(sandbox.path(saved))).toBe(true);
});

const scenes = blocksOf("yaml", "json").filter(({ text }) =>
  /^(\{?\s*")?(render|output|animation|camera|environment|materials|objects|lights)"?:/m.test(text),
);

test.each(scenes)("scene $number of $page loads", async ({ language, text }) => {
  const sandbox = newSandbox();
  provide(sandbox, text.match(/[\w./-]+\.\w+/g) ?? []);
  sandbox.write(`snippet.${language}`, text);
  const scene = await openScene(localSource(sandbox.path(`snippet.${language}`)));
  expect(scene.warnings).toEqual([]);
});

test.each(PAGES)("the links of %s lead somewhere", (page) => {
  const targets = [...readFileSync(page, "utf8").matchAll(/\]\((?!https?:|#)([^)#]+)/g)].map(([, target]) => target);
  expect(targets.filter((target) => !existsSync(join(dirname(page), target)))).toEqual([]);
});
