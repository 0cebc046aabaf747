// A thread of the tracer's process, which reports to the worker's watchdog even while a load blocks the main one.
import { writeSync } from "node:fs";
import { workerData } from "node:worker_threads";
import { SAMPLE_MS, type UsageSample } from "./watchdog.js";

/** The pipe that `TracerProcess` opens after the IPC channel. */
const PIPE = 4;

const counters = workerData as Float64Array;

setInterval(() => {
  const { user, system } = process.cpuUsage();
  const [progress, fileBytes] = counters;
  const usage = { wallMs: performance.now(), cpuMs: (user + system) / 1000, residentBytes: process.memoryUsage.rss() };
  try {
    writeSync(PIPE, `${JSON.stringify({ ...usage, progress, fileBytes } satisfies UsageSample)}\n`);
  } catch (error) {
    // The worker is dead, and a main thread that hangs would never notice.
    if ((error as NodeJS.ErrnoException).code !== "EAGAIN") process.kill(process.pid, "SIGKILL");
  }
}, SAMPLE_MS);
