import { setTimeout } from "node:timers/promises";
import { MOST_ACTIVE_JOBS, type Task, type WorkerClient } from "@rayfarm/protocol/worker";
import { frameSteps } from "@rayfarm/render/steps";
import type { RenderSettings } from "@rayfarm/scene";
import pLimit from "p-limit";
import type { Logger } from "pino";
import type { AssetCache } from "./asset-cache.js";
import { TaskError, type Executor, type Outcome, type RunOptions } from "./executor.js";
import { TracerProcess, type TracerSettings } from "./tracer-process.js";
import { retryUntilAvailable, unlessAborted } from "./retry.js";

const PARALLEL_DOWNLOADS = 4;

/** A process that has stayed this small is kept for the next job, which then starts sooner. */
const REUSABLE_BYTES = 400 << 20;

/** How long a process may stay busy with a job that has ended. */
const SETTLE_MS = 400;

/** Scenes are dropped, oldest first, until they leave room for a new one: this share of the machine's memory. */
const MEMORY_SHARE = 0.4;

interface LoadedScene {
  process: TracerProcess;
  hashes: Set<string>;
  controller: AbortController;
  opened: Promise<RenderSettings>;
  isOpen: boolean;
}

/** Runs tasks, keeping the scene of each recent job loaded in a process of its own. */
export class Scenes implements Executor {
  /** The one that was used last comes last. */
  private readonly byJob = new Map<string, LoadedScene>();
  private spare?: TracerProcess;
  private isClosed = false;

  constructor(
    private readonly settings: TracerSettings,
    private readonly client: WorkerClient,
    private readonly cache: AssetCache,
    private readonly log: Logger,
  ) {}

  get loaded(): string[] {
    return [...this.byJob.keys()];
  }

  prove(): Promise<string> {
    return (this.spare ??= new TracerProcess(this.settings)).prove();
  }

  async run(task: Task, options: RunOptions): Promise<Outcome> {
    const scene = this.use(task.job);
    const { signal } = options;
    try {
      const settings = await unlessAborted(scene.opened, signal);
      const inputOf = frameSteps(settings).find(({ kind }) => kind === task.kind)?.inputOf;
      if (!inputOf || !("rect" in task)) return await scene.process.run(task, options);
      const rect = inputOf(task.rect);
      const pixels = await retryUntilAvailable(() => this.client.noisy(task.job, task.frame, rect, signal), signal);
      return await scene.process.run(task, options, { rect, pixels });
    } catch (error) {
      // After any failure but a bad frame, nothing in that process can be trusted.
      const isBroken = !scene.isOpen || (error instanceof TaskError && error.failure.blame !== "scene");
      if (isBroken && !signal.aborted && !scene.controller.signal.aborted) scene.process.kill();
      throw error;
    }
  }

  unload(job: string): void {
    const scene = this.byJob.get(job);
    if (!scene) return;
    this.byJob.delete(job);
    scene.controller.abort();
    void this.recycle(scene);
    this.trimCache();
  }

  close(): void {
    this.isClosed = true;
    for (const { process, controller } of this.byJob.values()) {
      controller.abort();
      process.kill();
    }
    this.spare?.kill();
  }

  private use(job: string): LoadedScene {
    for (const [id, { process, controller }] of this.byJob) {
      if (!process.isAlive && this.byJob.delete(id)) controller.abort();
    }
    const scene = this.byJob.get(job) ?? this.load(job);
    this.byJob.delete(job);
    this.byJob.set(job, scene);
    return scene;
  }

  private load(job: string): LoadedScene {
    const process = this.spare?.isAlive ? this.spare : new TracerProcess(this.settings);
    this.spare = undefined;
    const hashes = new Set<string>();
    const controller = new AbortController();
    const { signal } = controller;

    const open = async (): Promise<RenderSettings> => {
      this.log.info({ job }, "Loading a scene");
      const spec = await retryUntilAvailable(() => this.client.spec(job, signal), signal);
      for (const { hash } of spec.files) hashes.add(hash);
      await this.makeRoom(job);
      const findAsset = (hash: string, refetch = false): Promise<string> => this.cache.path(hash, { refetch, signal });
      const limit = pLimit(PARALLEL_DOWNLOADS);
      await Promise.all([...hashes].map((hash) => limit(findAsset, hash)));
      this.trimCache();
      signal.throwIfAborted();
      const settings = await process.open(job, spec, {
        findAsset,
        identify: (report) => retryUntilAvailable(() => this.client.identify(job, report, signal), signal),
        sums: (key, rect) => retryUntilAvailable(() => this.client.sums(job, key, rect, signal), signal),
      });
      scene.isOpen = true;
      return settings;
    };
    const scene = { process, hashes, controller, opened: open(), isOpen: false };
    return scene;
  }

  private async makeRoom(newJob: string): Promise<void> {
    const idle = [...this.byJob].filter(([job, { process, isOpen }]) => job !== newJob && isOpen && !process.isBusy);
    const sizes = await Promise.all(idle.map(([, { process }]) => process.residentBytes()));
    let excess = sizes.reduce((sum, bytes) => sum + bytes, -MEMORY_SHARE * this.settings.memoryBytes);
    for (const [index, [job]] of idle.entries()) {
      if (excess <= 0 && this.byJob.size <= MOST_ACTIVE_JOBS + 1) break;
      this.unload(job);
      excess -= sizes[index];
    }
  }

  /** Keeps the scene's process as the spare if it soon comes to rest and is small. Otherwise it is ended. */
  private async recycle({ process, opened }: LoadedScene): Promise<void> {
    const measure = async (): Promise<number> => {
      await opened.catch(() => {});
      await process.settle();
      return process.residentBytes();
    };
    const bytes = await Promise.race([measure(), setTimeout(SETTLE_MS, Infinity)]);
    const isWanted = !this.isClosed && !this.spare?.isAlive;
    if (isWanted && process.isAlive && bytes < REUSABLE_BYTES) {
      this.spare = process;
      return;
    }
    process.kill();
    if (!isWanted || this.byJob.size > 0) return;
    // The test render warms a new one up.
    this.spare = undefined;
    this.prove().catch(() => {});
  }

  private trimCache(): void {
    const inUse = new Set([...this.byJob.values()].flatMap(({ hashes }) => [...hashes]));
    this.cache.trim(inUse).catch((err: unknown) => this.log.debug({ err }, "Cannot trim the cache"));
  }
}
