import { execFile } from "node:child_process";
import { chmodSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { sandboxWith } from "../cli/helpers.js";
import type { CliSandbox } from "../cli/sandbox.js";

const BLENDER = process.env.RAYFARM_BLENDER as string;
const HERE = fileURLToPath(new URL(".", import.meta.url));

/** Its RAYFARM_BLENDER is a script that counts Blender's runs. */
export function blenderSandbox(env: NodeJS.ProcessEnv = {}): CliSandbox {
  const sandbox = sandboxWith({ runs: "" }, env);
  sandbox.env.RAYFARM_BLENDER = writeProgram(
    sandbox,
    "blender",
    `printf x >>'${sandbox.path("runs")}'\nexec '${BLENDER}' "$@"`,
  );
  return sandbox;
}

export const runsOf = (sandbox: CliSandbox) => sandbox.read("runs").length;

export function writeProgram(sandbox: CliSandbox, name: string, script: string): string {
  sandbox.write(name, `#!/bin/sh\n${script}\n`);
  chmodSync(sandbox.path(name), 0o755);
  return sandbox.path(name);
}

/** Runs Python in Blender, with all this folder's scenes at hand, and gives what it prints. */
export async function inBlender(sandbox: CliSandbox, python: string): Promise<string> {
  const prelude = `import sys; sys.dont_write_bytecode = True; sys.path.insert(0, ${JSON.stringify(HERE)})\nfrom kit import *\nfrom scenes import *\nfrom lighting import *\nfrom deforming import *\nfrom strands import *\nfrom media import *\n`;
  const args = ["-b", "--factory-startup", "-t", "1", "--python-exit-code", "1", "--python-expr", prelude + python];
  const env = { ...sandbox.env, BLENDER_USER_RESOURCES: sandbox.path("profile") };
  return (await promisify(execFile)(BLENDER, args, { cwd: sandbox.folder, env })).stdout;
}

/** Saves what the Python builds on an empty stage as shot.blend. */
export const makeShot = (sandbox: CliSandbox, python: string, after = "") =>
  inBlender(sandbox, `stage()\n${python}\nsave()\n${after}`);
