import { usableThreads } from "@rayfarm/render";
import { CliSandbox } from "../test/cli/sandbox.js";
import type { Benchmark } from "./benchmark.js";
import { mean, measurable, printTable, summarize, type Table } from "./tracer/figures.js";
import { averageOf, relativeSquaredError } from "./tracer/pictures.js";
import { inTurn, readArguments, render, type Sampling, startUp } from "./tracer/runs.js";
import { type Subject, subjectsOf } from "./tracer/subjects.js";

const PILOT_SAMPLES = 16;

/** Means over seeds. */
interface Outcome {
  error: number;
  cpuSeconds: number;
  brightness: number;
}

/**
 * The samples and the time with which equal sampling has this error. Stratified samples beat the 1/n law, so the law
 * only guides the search: the answer is read off a log-log line between two measured powers of two.
 */
async function equalSamplesFor(
  error: number,
  outcomeOf: (samples: number) => Promise<Outcome>,
  most: number,
): Promise<{ samples: number; cpuSeconds: number }> {
  const known = new Map<number, Outcome>();
  const at = async (samples: number): Promise<Outcome> => {
    if (!known.has(samples)) known.set(samples, await outcomeOf(samples));
    return known.get(samples)!;
  };
  if (!(error > 0)) return { samples: NaN, cpuSeconds: NaN };
  const guess = Math.min(most, (PILOT_SAMPLES * (await at(PILOT_SAMPLES)).error) / error);
  let low = 2 ** Math.floor(Math.log2(Math.max(1, guess)));
  while (low > 1 && (await at(low)).error < error) low /= 2;
  while (low < most && (await at(2 * low)).error > error) low *= 2;
  const [few, many] = [await at(low), await at(2 * low)];
  const share = Math.log(few.error / error) / Math.log(few.error / many.error);
  const samples = low * 2 ** share;
  return { samples, cpuSeconds: few.cpuSeconds + (samples / low - 1) * (many.cpuSeconds - few.cpuSeconds) };
}

async function gain(
  sandbox: CliSandbox,
  subject: Subject,
  noise: number,
  most: number,
  seeds: number[],
): Promise<Table[string]> {
  const start = await startUp((sampling) => render(sandbox, subject, sampling), seeds.length);
  const references = await inTurn([1001, 1002], async (seed) => {
    return (await render(sandbox, subject, { samples: most, seed, threads: usableThreads() })).pixels;
  });
  const outcomeOf = async (sampling: Sampling): Promise<Outcome> => {
    const runs = await inTurn(seeds, (seed) => render(sandbox, subject, { ...sampling, seed }));
    return {
      error: mean(runs.map(({ pixels }) => relativeSquaredError(pixels, references))),
      cpuSeconds: mean(runs.map((run) => run.cpuSeconds)),
      brightness: mean(runs.map(({ pixels }) => mean(pixels))),
    };
  };
  const adaptive = await outcomeOf({ samples: most, noise });
  const equal = await equalSamplesFor(adaptive.error, (samples) => outcomeOf({ samples }), most);
  return {
    error: adaptive.error,
    "brightness off by %": 100 * (adaptive.brightness / mean(averageOf(references)) - 1),
    "--noise CPU s": adaptive.cpuSeconds,
    "equal samples": equal.samples,
    "equal CPU s": equal.cpuSeconds,
    "whole process x": equal.cpuSeconds / adaptive.cpuSeconds,
    "tracing x": measurable(equal.cpuSeconds - start.cpuSeconds) / measurable(adaptive.cpuSeconds - start.cpuSeconds),
  };
}

export default {
  description: "how much sooner --noise reaches an error than equal samples (takes scenes, --side, --noise, --samples)",
  async run({ quick, args }) {
    const defaults = quick ? { side: 32, noise: 0.1, samples: 128 } : { side: 160, noise: 0.04, samples: 1024 };
    const { scenes, side, noise, samples } = readArguments(args, defaults);
    const table: Table = {};
    const sandbox = new CliSandbox();
    try {
      for (const subject of await subjectsOf(sandbox, scenes, side, quick)) {
        console.log(`${subject.name}, ${subject.width}x${subject.height}`);
        table[subject.name] = await gain(sandbox, subject, noise, samples, quick ? [1] : [1, 2]);
      }
    } finally {
      await sandbox.close();
    }
    console.log(`With --noise ${noise} --samples ${samples}, on one thread:`);
    printTable(table);
    summarize("Sooner to equal error, start-up aside", table, "tracing x", "1.3");
    summarize("Sooner to equal error, whole process", table, "whole process x");
  },
} satisfies Benchmark;
