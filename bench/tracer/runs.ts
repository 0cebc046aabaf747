// Runs a renderer as a process of its own, measured from outside by GNU time.
import { execFile } from "node:child_process";
import { parseArgs, promisify } from "node:util";
import { type CliSandbox, RAYFARM } from "../../test/cli/sandbox.js";
import { readExr } from "../../test/cli/helpers.js";
import type { Subject } from "./subjects.js";

/** Where a measured command writes its picture, on the sandbox. */
export const PICTURE = "picture.exr";

export interface Run {
  wallSeconds: number;
  /** User and system, of all threads. */
  cpuSeconds: number;
  peakMiB: number;
  /** Linear RGB, from the top row down. */
  pixels: number[];
}

export async function measure(sandbox: CliSandbox, command: string[]): Promise<Run> {
  const words = ["--format=%e %U %S %M", "--output=usage.txt", ...command];
  await promisify(execFile)("/usr/bin/time", words, { cwd: sandbox.folder, env: sandbox.env, maxBuffer: Infinity });
  const [wallSeconds, user, system, peakKiB] = sandbox.read("usage.txt").toString().split(" ").map(Number);
  const pixels = readExr(sandbox.read(PICTURE));
  sandbox.remove(PICTURE);
  return { wallSeconds, cpuSeconds: user + system, peakMiB: peakKiB / 1024, pixels };
}

export interface Sampling {
  samples: number;
  seed?: number;
  noise?: number;
  threads?: number;
}

/** On one thread, unless `sampling` says otherwise. */
export function render(sandbox: CliSandbox, { file, width, height }: Subject, sampling: Sampling): Promise<Run> {
  const options = Object.entries({ size: `${width}x${height}`, frames: 1, threads: 1, ...sampling });
  const words = options.flatMap(([name, value]) => [`--${name}`, String(value)]);
  return measure(sandbox, [process.execPath, RAYFARM, "render", file, ...words, "-o", PICTURE]);
}

/** One after another, so that they do not compete. */
export async function inTurn<T>(seeds: number[], run: (seed: number) => Promise<T>): Promise<T[]> {
  const results = [];
  for (const seed of seeds) results.push(await run(seed));
  return results;
}

/** The quickest of some one-sample runs: a busy machine only ever adds time. */
export async function startUp(run: (sampling: Sampling) => Promise<Run>, count: number): Promise<Run> {
  const runs = await inTurn(Array<number>(count).fill(0), (seed) => run({ samples: 1, seed }));
  return runs.reduce((best, next) => (next.cpuSeconds < best.cpuSeconds ? next : best));
}

/** Splits a benchmark's arguments into scenes and `--NAME NUMBER` options, which are those of `defaults`. */
export function readArguments<Name extends string>(
  args: string[],
  defaults: Record<Name, number>,
): Record<Name, number> & { scenes: string[] } {
  const options = Object.fromEntries(Object.keys(defaults).map((name) => [name, { type: "string" } as const]));
  const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
  const given = Object.entries(values).map(([name, text]) => {
    if (!(Number(text) > 0)) throw new Error(`--${name} takes a number above 0, not "${String(text)}".`);
    return [name, Number(text)];
  });
  return { ...defaults, ...Object.fromEntries(given), scenes: positionals };
}
