// A child process that holds one scene at a time. Its crash, or its lack of memory, costs the worker only a task.
import { readFile } from "node:fs/promises";
import { CELL_SIZE, type Tile } from "@rayfarm/core/tile";
import { areaOf } from "@rayfarm/image";
import type { JobSpec } from "@rayfarm/protocol";
import { sha256, type BucketTask, type Failure, type Task } from "@rayfarm/protocol/worker";
import { prove, Tracer } from "@rayfarm/render";
import { openScene, SceneError, storedFiles, type Scene } from "@rayfarm/scene";
import { createBirpc } from "birpc";
import { describe, preview } from "./setup-tasks.js";
import type { Outcome } from "./executor.js";
import { UsageReporter } from "./usage-reporter.js";

/** What the worker does for this process. */
export interface WorkerFunctions {
  assetPath(hash: string, refetch: boolean): Promise<string | Failure>;
  nearlyDone(task: string): void;
}

/** Errors lose their classes between processes, so a failure is a value. */
export type Attempt<T> = { value: T } | { failure: Failure };

const threads = Number(process.argv[2]);
const usage = new UsageReporter();
const tracer = new Tracer({ threads, aroundLoad: (load) => usage.loading(load) });
const running = new Map<string, AbortController>();
let job: { id: string; spec: JobSpec; scene: Scene } | undefined;
/** Why a file could not be had. The scene's loaders would report that as a fault of the scene. */
let fileFailure: Failure | undefined;
/** The hashes of the scene's files that have been read, and their size together. */
const filesRead = new Set<string>();
let fileBytes = 0;
let lastBucketEndedAt = 0;

async function attempt<T>(work: () => Promise<T>): Promise<Attempt<T>> {
  try {
    return { value: await work() };
  } catch (error) {
    const message = error instanceof Error ? error.message : String(error);
    if (error instanceof SceneError) return { failure: fileFailure ?? { blame: "scene", message } };
    return { failure: fileFailure ?? { blame: "crash", message: `The tracer failed: ${message}` } };
  }
}

async function readAsset(hash: string): Promise<Uint8Array> {
  for (const refetch of [false, true]) {
    const path = await usage.downloading(worker.assetPath(hash, refetch));
    if (typeof path !== "string") {
      fileFailure = path;
      break;
    }
    const bytes = await readFile(path).catch(() => undefined);
    if (!bytes || sha256(bytes) !== hash) continue;
    if (!filesRead.has(hash)) usage.fileBytes = fileBytes += bytes.length;
    filesRead.add(hash);
    return bytes;
  }
  fileFailure ??= { blame: "worker", message: `The file ${hash} cannot be read back from the worker's cache.` };
  throw new Error(fileFailure.message);
}

async function open(id: string, spec: JobSpec): Promise<Scene["render"]> {
  job = fileFailure = undefined;
  filesRead.clear();
  usage.fileBytes = fileBytes = 0;
  const hashes = new Map(spec.files.map(({ name, hash }) => [name, hash]));
  const files = storedFiles(hashes.keys(), (name) => readAsset(hashes.get(name) ?? ""));
  job = { id, spec, scene: await openScene({ entry: spec.entry, overrides: spec.overrides ?? {}, files }) };
  return job.scene.render;
}

async function run(task: Task, signal: AbortSignal, noisy?: Tile): Promise<Outcome> {
  if (job?.id !== task.job) throw new Error("Its scene is no longer loaded.");
  const { scene, spec } = job;
  switch (task.kind) {
    case "open":
      return describe(scene, spec);
    case "meter":
      return { kind: "meter", exposure: await tracer.exposure(scene, { signal }) };
    case "preview":
      return preview(tracer, scene, (spec.frames ?? scene.frames)[0], signal);
    default:
      return renderBucket(scene, task, signal, noisy);
  }
}

/** Its time leaves out loading, and waiting for the bucket before, so that it tells what these pixels cost. */
async function renderBucket(scene: Scene, task: BucketTask, signal: AbortSignal, noisy?: Tile): Promise<Outcome> {
  if (!noisy) await tracer.load(scene, task.frame);
  signal.throwIfAborted();
  let pixelsLeft = areaOf(task.rect);
  // Once every thread is on its last cell, there is just time to fetch the next bucket.
  let lastPixels = Math.min(threads * CELL_SIZE * CELL_SIZE, pixelsLeft / 4);
  const onProgress = (pixels: number): void => {
    if ((pixelsLeft -= pixels) > lastPixels) return;
    lastPixels = -Infinity;
    void worker.nearlyDone.asEvent(task.id);
  };
  const startedAt = performance.now();
  const tile = await tracer.run(scene, task, { input: noisy, signal, onProgress });
  const ms = performance.now() - Math.max(startedAt, lastBucketEndedAt);
  lastBucketEndedAt = performance.now();
  // A view would cross to the worker with all of its buffer.
  return { pixels: tile.pixels.slice(), ms: Math.round(ms * 100) / 100 };
}

const functions = {
  prove: (): Promise<Attempt<string>> => attempt(() => prove(tracer)),
  open: (id: string, spec: JobSpec): Promise<Attempt<Scene["render"]>> =>
    attempt(() => usage.loading(() => open(id, spec))),
  run: (task: Task, noisy?: Tile): Promise<Attempt<Outcome>> => {
    const controller = new AbortController();
    running.set(task.id, controller);
    return attempt(() => run(task, controller.signal, noisy)).finally(() => running.delete(task.id));
  },
  abort: (task: string): void => running.get(task)?.abort(),
  residentBytes: (): number => process.memoryUsage.rss(),
};
export type TracerFunctions = typeof functions;

const worker = createBirpc<WorkerFunctions, object>(functions, {
  post: (message) => process.send?.(message, () => {}),
  on: (listener) => void process.on("message", listener),
  timeout: -1,
});

// A terminal signals the whole group, and the worker must be the one to decide what then happens to a bucket.
process.on("SIGINT", () => {}).on("SIGTERM", () => {});
const end = (): void => void process.kill(process.pid, "SIGKILL");
process.on("disconnect", end);
if (!process.connected) end();
