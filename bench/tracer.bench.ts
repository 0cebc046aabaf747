import { CliSandbox } from "../test/cli/sandbox.js";
import type { Benchmark } from "./benchmark.js";
import { shareScene } from "./tracer/cycles-scene.js";
import { blenderVersion, compare } from "./tracer/cycles.js";
import { measurable, printTable, summarize, type Table } from "./tracer/figures.js";
import { readArguments, render, startUp } from "./tracer/runs.js";
import { type Subject, subjectsOf } from "./tracer/subjects.js";

/** A short run tells how many samples fill `seconds`. Those are then rendered on one thread and on two. */
async function alone(
  sandbox: CliSandbox,
  subject: Subject,
  pilot: number,
  seconds: number,
  starts: number,
): Promise<Table[string]> {
  const start = await startUp((sampling) => render(sandbox, subject, sampling), starts);
  const short = await render(sandbox, subject, { samples: pilot });
  const multiple = (seconds - start.cpuSeconds) / measurable(short.cpuSeconds - start.cpuSeconds);
  const samples = multiple > 1 ? Math.round(multiple) * pilot : pilot;
  const one = await render(sandbox, subject, { samples });
  const two = await render(sandbox, subject, { samples, threads: 2 });
  const traced = subject.width * subject.height * (samples - 1);
  return {
    "M samples/s": traced / measurable(one.cpuSeconds - start.cpuSeconds) / 1e6,
    "start-up s": start.wallSeconds,
    "start-up CPU s": start.cpuSeconds,
    "peak MiB": one.peakMiB,
    "1 thread s": one.wallSeconds,
    "2 threads x": one.wallSeconds / two.wallSeconds,
    "2 threads MiB": two.peakMiB,
  };
}

export default {
  description: "speed, start-up, memory and two threads, beside Cycles (takes scenes, --side, --samples, --seconds)",
  async run({ quick, args }) {
    const defaults = quick ? { side: 64, samples: 16, seconds: 0.5 } : { side: 256, samples: 32, seconds: 10 };
    const { scenes, side, samples, seconds } = readArguments(args, defaults);
    const starts = quick ? 1 : 2;
    const blender = blenderVersion();
    const [own, speed, agreement]: Table[] = [{}, {}, {}];
    const sandbox = new CliSandbox();
    try {
      for (const subject of await subjectsOf(sandbox, scenes, side, quick)) {
        const { name } = subject;
        console.log(`${name}, ${subject.width}x${subject.height}`);
        own[name] = await alone(sandbox, subject, samples, seconds, starts);
        if (!blender) continue;
        const shared = await shareScene(sandbox, subject);
        if (typeof shared === "string") console.log(`${name} cannot be compared with Cycles: ${shared}.`);
        else ({ speed: speed[name], agreement: agreement[name] } = await compare(sandbox, shared, samples, starts));
      }
    } finally {
      await sandbox.close();
    }
    printTable(own);
    summarize("Two threads against one, whole process", own, "2 threads x", "1.85");
    if (!blender) console.log("Put blender on PATH to compare with Cycles.");
    if (Object.keys(speed).length === 0) return;
    console.log(`\nAgainst Cycles of ${blender}, at ${samples} samples. Above 1 x, Rayfarm is ahead.`);
    printTable(speed);
    printTable(agreement);
    summarize("Sooner to equal error", speed, "equal error x", "3, worst 2");
    summarize("Sooner to a one-sample picture", speed, "start-up x", "2, worst 1.3");
  },
} satisfies Benchmark;
