import { fork, type ChildProcess } from "node:child_process";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import type { Rect, Tile } from "@rayfarm/core/tile";
import type { JobSpec } from "@rayfarm/protocol";
import type { Failure, FrameKey, FrameKeyReply, Task } from "@rayfarm/protocol/worker";
import type { RenderSettings } from "@rayfarm/scene";
import { createBirpc, type BirpcReturn } from "birpc";
import { failureOf, TaskError, type Outcome, type RunOptions } from "./executor.js";
import type { Attempt, TracerFunctions, WorkerFunctions } from "./tracer-thread.js";
import { unlessAborted } from "./retry.js";
import { SAMPLE_MS, Watchdog, type UsageSample } from "./watchdog.js";

const ENTRY = new URL("../dist/tracer-thread.js", import.meta.url);

/** A process that reads strangers' files has no need of the farm's secrets. */
const SECRETS = /^RAYFARM_.*(TOKEN|REDIS)/;

/** A process that misses this many reports in a row is frozen. */
const MOST_MISSED_SAMPLES = 30;

export interface TracerSettings {
  threads: number;
  memoryBytes: number;
  /** For a tiny scene. */
  loadTimeoutMs: number;
}

/** What the process needs of the farm for its scene. */
interface SceneServices {
  findAsset(hash: string, refetch: boolean): Promise<string>;
  identify(report: FrameKey): Promise<FrameKeyReply>;
  sums(key: string, rect: Rect): Promise<Uint8Array>;
}

/** The worker's handle on a process that holds a scene and a tracer. Its calls fail with a `TaskError`. */
export class TracerProcess {
  /** Why it ended. */
  private ending?: TaskError;
  private readonly child: ChildProcess;
  private readonly remote: BirpcReturn<TracerFunctions, WorkerFunctions>;
  private readonly running = new Map<string, RunOptions>();
  private readonly calls = new Set<Promise<unknown>>();
  private entry = "";
  private services!: SceneServices;

  constructor({ threads, memoryBytes, loadTimeoutMs }: TracerSettings) {
    this.child = fork(ENTRY, [String(threads), String(memoryBytes)], {
      serialization: "advanced",
      stdio: ["ignore", "ignore", "inherit", "ipc", "pipe"],
      execArgv: [],
      env: Object.fromEntries(Object.entries(process.env).filter(([name]) => !SECRETS.test(name))),
    });
    const functions: WorkerFunctions = {
      assetPath: (hash, refetch) => this.services.findAsset(hash, refetch).catch(failureOf),
      identify: (report) => this.services.identify(report).catch(() => undefined),
      sums: (key, rect) => this.services.sums(key, rect).catch(() => new Uint8Array()),
      nearlyDone: (task) => this.running.get(task)?.onNearlyDone(),
    };
    this.remote = createBirpc<TracerFunctions, WorkerFunctions>(functions, {
      post: (message) => this.child.send(message, () => {}),
      on: (listener) => void this.child.on("message", listener),
      timeout: -1,
    });
    this.watch(new Watchdog(loadTimeoutMs));
    this.child.on("error", ({ message }) => this.end("worker", `The tracer cannot start: ${message}`));
    this.child.on("exit", (code, signal) => {
      const hint = signal === "SIGKILL" || signal === "SIGABRT" ? " The machine may be short of memory." : "";
      this.end("crash", `The tracer ended with ${signal ?? `status ${code}`}.${hint}`);
    });
  }

  get isAlive(): boolean {
    return this.ending === undefined;
  }

  get isBusy(): boolean {
    return this.calls.size > 0;
  }

  /** Resolves when the calls that are under way have ended, aborted or not. */
  async settle(): Promise<void> {
    await Promise.allSettled(this.calls);
  }

  prove(): Promise<string> {
    return this.call(() => this.remote.prove());
  }

  open(job: string, spec: JobSpec, services: SceneServices): Promise<RenderSettings> {
    this.services = services;
    this.entry = spec.entry;
    return this.call(() => this.remote.open(job, spec));
  }

  run(task: Task, options: RunOptions, noisy?: Tile): Promise<Outcome> {
    const { signal } = options;
    signal.throwIfAborted();
    signal.addEventListener("abort", () => {
      if (this.isAlive) void this.remote.abort.asEvent(task.id);
    });
    this.running.set(task.id, options);
    const outcome = this.call(() => this.remote.run(task, noisy)).finally(() => this.running.delete(task.id));
    return unlessAborted(outcome, signal);
  }

  residentBytes(): Promise<number> {
    return this.remote.residentBytes().catch(() => 0);
  }

  kill(blame: Failure["blame"] = "crash", message = "The tracer was stopped."): void {
    this.child.kill("SIGKILL");
    this.end(blame, message);
  }

  /** No file may hold a worker without limit. BullMQ has no time limit for a task, and a hang keeps its lock. */
  private watch(watchdog: Watchdog): void {
    const input = this.child.stdio?.[4] as Readable | undefined;
    if (!input) return;
    let missed = 0;
    const timer = setInterval(() => {
      if (++missed > MOST_MISSED_SAMPLES) this.kill("crash", "The tracer stopped responding.");
    }, SAMPLE_MS).unref();
    this.child.on("exit", () => clearInterval(timer)).on("error", () => clearInterval(timer));
    createInterface({ input })
      .on("error", () => {})
      .on("line", (line) => {
        missed = 0;
        const limitMs = line.endsWith("}") ? watchdog.check(JSON.parse(line) as UsageSample) : undefined;
        if (limitMs === undefined) return;
        this.kill(
          "scene",
          `${this.entry}: loading had not ended after ${Math.round(limitMs / 1000)} s, which is far more than a scene ` +
            "of its size needs. One of its files may be damaged. If it is only slow, raise the workers' --load-timeout.",
        );
      });
  }

  private async call<T>(send: () => Promise<Attempt<T>>): Promise<T> {
    if (this.ending) throw this.ending;
    const call = send();
    this.calls.add(call);
    const result = await call.finally(() => this.calls.delete(call));
    if ("failure" in result) throw new TaskError(result.failure);
    return result.value;
  }

  private end(blame: Failure["blame"], message: string): void {
    this.remote.$close((this.ending ??= new TaskError({ blame, message })));
  }
}
