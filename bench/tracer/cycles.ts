// Rayfarm beside Blender's Cycles, on one thread each.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import type { CliSandbox } from "../../test/cli/sandbox.js";
import type { SharedScene } from "./cycles-scene.js";
import { mean, measurable, type Table } from "./figures.js";
import { averageOf, differences, relativeVariance } from "./pictures.js";
import { inTurn, measure, PICTURE, render, type Run, type Sampling, startUp } from "./runs.js";

const BLENDER = "blender";
const SCRIPT = join(import.meta.dirname, "cycles.py");

/** Pictures that differ by more than one of these shares do not agree. */
const LIMITS = { brightness: 0.03, blocks: 0.1, detail: 0.15 };

/** Undefined when Blender is not on PATH. */
export function blenderVersion(): string | undefined {
  return spawnSync(BLENDER, ["--version"], { encoding: "utf8" }).stdout?.match(/^Blender .*/m)?.[0];
}

function cycles(sandbox: CliSandbox, job: object): Promise<Run> {
  const script = ["--python-exit-code", "1", "--python", SCRIPT];
  const whole = JSON.stringify({ ...job, picture: sandbox.path(PICTURE) });
  return measure(sandbox, [BLENDER, "--background", "--factory-startup", "--threads", "1", ...script, "--", whole]);
}

interface Trial {
  start: Run;
  pair: number[][];
  /** Of one render, without its start-up. */
  tracingSeconds: number;
  peakMiB: number;
}

async function trial(run: (sampling: Sampling) => Promise<Run>, samples: number, starts: number): Promise<Trial> {
  const start = await startUp(run, starts);
  const runs = await inTurn([1, 2], (seed) => run({ samples, seed }));
  return {
    start,
    pair: runs.map((one) => one.pixels),
    tracingSeconds: measurable(mean(runs.map((one) => one.cpuSeconds)) - start.cpuSeconds),
    peakMiB: Math.max(...runs.map((one) => one.peakMiB)),
  };
}

/** Ratios above 1 are in Rayfarm's favour. Cycles runs with and without its light tree, and the better one counts. */
export async function compare(
  sandbox: CliSandbox,
  { subject, job }: SharedScene,
  samples: number,
  starts: number,
): Promise<Record<"speed" | "agreement", Table[string]>> {
  const cyclesTrial = (lightTree: boolean): Promise<Trial> =>
    trial((sampling) => cycles(sandbox, { ...job, ...sampling, lightTree }), samples, starts);
  const flat = await cyclesTrial(false);
  const ours = await trial((sampling) => render(sandbox, subject, sampling), samples, starts);
  const tree = await cyclesTrial(true);

  const brightness = averageOf([ours, flat].map(({ pair }) => averageOf(pair)));
  const cost = ({ pair, tracingSeconds }: Trial): number => relativeVariance(pair, brightness) * tracingSeconds;
  const theirs = cost(tree) < cost(flat) ? tree : flat;
  const gaps = differences(ours.pair, theirs.pair, subject);
  const keys = Object.keys(LIMITS) as (keyof typeof LIMITS)[];
  return {
    speed: {
      "equal error x": cost(theirs) / cost(ours),
      "raw speed x": theirs.tracingSeconds / ours.tracingSeconds,
      "start-up x": theirs.start.cpuSeconds / ours.start.cpuSeconds,
      "memory x": theirs.peakMiB / ours.peakMiB,
      "its M samples/s": (subject.width * subject.height * (samples - 1)) / theirs.tracingSeconds / 1e6,
      "its start-up CPU s": theirs.start.cpuSeconds,
      "its peak MiB": theirs.peakMiB,
      "its light tree": theirs === tree ? "on" : "off",
    },
    agreement: {
      ...Object.fromEntries(keys.map((key) => [`${key} % (limit ${100 * LIMITS[key]})`, 100 * gaps[key]])),
      agree: keys.every((key) => Math.abs(gaps[key]) <= LIMITS[key]) ? "yes" : "NO",
    },
  };
}
