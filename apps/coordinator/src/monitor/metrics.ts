import type { FarmStatus } from "@rayfarm/protocol";
import { Counter, exponentialBuckets, Gauge, Histogram, Registry } from "prom-client";
import type { Results } from "../tasks/results.js";
import type { TaskTable } from "../tasks/task-table.js";

/** The farm's figures in Prometheus's text format. */
export class Metrics {
  private readonly registry = new Registry();
  private readonly gauges: ((status: FarmStatus) => void)[] = [];

  constructor(tasks: TaskTable, results: Results) {
    const registers = [this.registry];
    const counter = (name: string, help: string, labelNames: string[] = []): Counter =>
      new Counter({ name: `rayfarm_${name}_total`, help, labelNames, registers });
    const retries = counter("bucket_retries", "Tasks that were taken back to be issued again.", ["reason"]);
    const repeats = counter("bucket_repeats", "Uploads of buckets that were already stored.");
    const samples = counter("samples", "Camera samples that were traced for stored buckets.");
    const loads = counter("frame_loads", "Times that a worker loaded a frame to work on it.");
    const seconds = new Histogram({
      name: "rayfarm_bucket_seconds",
      help: "A worker's time on a stored bucket.",
      labelNames: ["kind"],
      buckets: exponentialBuckets(1 / 32, 2, 14),
      registers,
    });
    retries.inc({ reason: "failed" }, 0);
    seconds.zero({ kind: "trace" });
    tasks.on("retried", (reason) => retries.inc({ reason }));
    results.on("loaded", () => loads.inc());
    results.on("repeated", () => repeats.inc());
    results.on("stored", ({ kind, ms, samples: count = 0 }) => {
      seconds.observe({ kind }, ms / 1000);
      samples.inc(count);
    });

    this.gauge("queue_depth", "Buckets that wait, sliced or not.", ({ load }) => load.queueDepth);
    this.gauge("buckets_queued", "Tasks that wait in Redis.", () => tasks.waiting);
    this.gauge("buckets_running", "Tasks on workers.", ({ load }) => load.running);
    this.gauge("samples_per_second", "Of all busy workers.", ({ load }) => load.samplesPerSecond);
    this.gauge("threads", "Of all connected workers.", ({ threads }) => threads);
    this.gauge("problems", "Faults that hold up the whole farm.", ({ problems }) => problems.length);
    this.gauge("disk_free_bytes", "On the coordinator's disk.", ({ disk }) => disk.freeBytes);
    this.gauge("resident_memory_bytes", "Of the coordinator.", () => process.memoryUsage.rss());
    for (const things of ["jobs", "workers"] as const) {
      const gauge = new Gauge({ name: `rayfarm_${things}`, help: `By state.`, labelNames: ["state"], registers });
      this.gauges.push((status) => {
        for (const [state, count] of Object.entries(status[things])) gauge.set({ state }, count);
      });
    }
  }

  get contentType(): string {
    return this.registry.contentType;
  }

  text(status: FarmStatus): Promise<string> {
    for (const set of this.gauges) set(status);
    return this.registry.metrics();
  }

  private gauge(name: string, help: string, read: (status: FarmStatus) => number): void {
    const gauge = new Gauge({ name: `rayfarm_${name}`, help, registers: [this.registry] });
    this.gauges.push((status) => gauge.set(read(status)));
  }
}
