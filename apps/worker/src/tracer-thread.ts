// A child process that holds one scene at a time. Its crash, or its lack of memory, costs the worker only a task.
import { readFile } from "node:fs/promises";
import type { Rect, Sums, Tile } from "@rayfarm/core/tile";
import { areaOf, contentMetadataOf } from "@rayfarm/image";
import type { JobSpec } from "@rayfarm/protocol";
import { MOST_SUMS_BYTES, sha256 } from "@rayfarm/protocol/worker";
import type { BucketTask, Failure, FrameKey, FrameKeyReply, Task } from "@rayfarm/protocol/worker";
import { frameKey, memoryToLoad, prove, Tracer } from "@rayfarm/render";
import { decodeSums, encodeSums } from "@rayfarm/render/sums";
import { openScene, SceneError, SharedLoad, storedFiles, type Files, type Scene } from "@rayfarm/scene";
import { createBirpc } from "birpc";
import { describe, preview } from "./setup-tasks.js";
import { TaskError, type Outcome } from "./executor.js";
import { Prefetch } from "./prefetch.js";
import { UsageReporter } from "./usage-reporter.js";

/** What the worker does for this process. */
export interface WorkerFunctions {
  assetPath(hash: string, refetch: boolean): Promise<string | Failure>;
  /** These two only spare work, so they give nothing if they fail. */
  identify(report: FrameKey): Promise<FrameKeyReply | undefined>;
  sums(key: string, rect: Rect): Promise<Uint8Array>;
  nearlyDone(task: string): void;
}

/** Errors lose their classes between processes, so a failure is a value. */
export type Attempt<T> = { value: T } | { failure: Failure };

/** With this much to spare, any scene that the tracer takes fits, and estimating would only cost time. */
const AMPLE_BYTES = 6 * 2 ** 30;

const [threads, memoryBytes] = process.argv.slice(2).map(Number);
const usage = new UsageReporter();
const tracer = new Tracer({ threads, aroundLoad: timeLoad });
const running = new Map<string, AbortController>();
let job: { id: string; spec: JobSpec; scene: Scene } | undefined;
/** A job with the same files as the one before, such as a model's next view, shares its load. */
let lastOpened: { key: string; files: Files; shared: SharedLoad } | undefined;
/** Why a file could not be had. The scene's loaders would report that as a fault of the scene. */
let fileFailure: Failure | undefined;
/** The hashes of the scene's files that have been read, and their size together. */
const filesRead = new Set<string>();
let fileBytes = 0;
let lastBucketEndedAt = 0;
/** Spent on making and loading frames since the latest frame was entered. */
let loadMs = 0;
/** The frame of the latest bucket, and what the farm has of it. */
let current:
  { frame: number; identity: Promise<Partial<FrameKeyReply> & { report: FrameKey }>; isLoaded: boolean } | undefined;

async function timeLoad<T>(load: () => Promise<T>): Promise<T> {
  const startedAt = performance.now();
  return usage.loading(load).finally(() => (loadMs += performance.now() - startedAt));
}

async function attempt<T>(work: () => Promise<T>): Promise<Attempt<T>> {
  try {
    return { value: await work() };
  } catch (error) {
    if (error instanceof TaskError) return { failure: error.failure };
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

function startReading(spec: JobSpec): { files: Files; shared: SharedLoad } {
  filesRead.clear();
  usage.fileBytes = fileBytes = 0;
  const hashes = new Map(spec.files.map(({ name, hash }) => [name, hash]));
  return { files: storedFiles(hashes.keys(), (name) => readAsset(hashes.get(name) ?? "")), shared: new SharedLoad() };
}

async function open(id: string, spec: JobSpec): Promise<Scene["render"]> {
  job = current = fileFailure = undefined;
  const key = JSON.stringify(spec.files);
  const { files, shared } = lastOpened?.key === key ? lastOpened : startReading(spec);
  // A load that failed must not be shared.
  lastOpened = undefined;
  const scene = await openScene({ entry: spec.entry, overrides: spec.overrides ?? {}, files }, shared);
  [job, lastOpened] = [
    { id, spec, scene },
    { key, files, shared },
  ];
  const isAmple = memoryBytes > process.memoryUsage.rss() + AMPLE_BYTES;
  const neededBytes = isAmple ? 0 : memoryToLoad(await job.scene.frame(job.scene.firstFrame));
  if (neededBytes <= memoryBytes) return job.scene.render;
  throw new TaskError({ blame: "memory", neededBytes, message: "The scene is too large for this worker's memory." });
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

function enterFrame(scene: Scene, frame: number): NonNullable<typeof current> {
  if (current?.frame === frame) return current;
  loadMs = 0;
  const describeFrame = async (): Promise<FrameKey> => {
    const content = await scene.frame(frame);
    return { frame, key: frameKey(content), metadata: contentMetadataOf(content) };
  };
  const identity = timeLoad(describeFrame).then(async (report) => ({ report, ...(await worker.identify(report)) }));
  const entered = (current = { frame, identity, isLoaded: false });
  identity.catch(() => {
    if (current === entered) current = undefined;
  });
  return entered;
}

/** Its time leaves out loading, and waiting for the bucket before, so that it tells what these pixels cost. */
async function renderBucket(scene: Scene, task: BucketTask, signal: AbortSignal, noisy?: Tile): Promise<Outcome> {
  const isNew = current?.frame !== task.frame;
  const entered = enterFrame(scene, task.frame);
  const { report, isDone, hasSums, wantsSums } = await entered.identity;
  const { key } = report;
  // The job may have been removed and submitted again since the farm was told.
  const answer = task.wantsKey && !isNew ? await worker.identify(report) : { isDone };
  if (answer?.isDone) return undefined;
  const [earlier] = await Promise.all([
    !noisy && hasSums && worker.sums(key, task.rect),
    !noisy && tracer.load(scene, task.frame),
  ]);
  const isFirst = !entered.isLoaded;
  entered.isLoaded = true;
  signal.throwIfAborted();
  const startedAt = performance.now();
  const prefetch = new Prefetch(areaOf(task.rect), threads, startedAt);
  const onProgress = (pixels: number): void => {
    if (prefetch.isDue(pixels, performance.now())) void worker.nearlyDone.asEvent(task.id);
  };
  const kept: Sums[] = [];
  const onSums = (sums: Sums): void => {
    if (sums.samples === scene.render.samples) kept.push(sums);
  };
  const from = earlier ? decodeSums(earlier) : undefined;
  const ownLoadMs = isFirst ? Math.max(0.01, loadMs) : 0;
  const tile = await tracer.run(scene, task, { input: noisy, signal, onProgress, from, ...(wantsSums && { onSums }) });
  const ms = performance.now() - Math.max(startedAt, lastBucketEndedAt);
  lastBucketEndedAt = performance.now();
  // Without the report, the frame's EXR would lack its camera.
  if (answer?.isDone === undefined && (await worker.identify(report))?.isDone) return undefined;
  const parts = encodeSums(kept);
  const sumsBytes = parts.reduce((sum, part) => sum + part.length, 0);
  return {
    // A view would cross to the worker with all of its buffer.
    pixels: tile.pixels.slice(),
    ms: Math.round(ms * 100) / 100,
    loadMs: Math.round(ownLoadMs * 100) / 100,
    samples: tile.samplesTraced,
    sums: sumsBytes > 0 && sumsBytes <= MOST_SUMS_BYTES ? { key, parts } : undefined,
  };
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
