import { randomUUID } from "node:crypto";
import {
  blanknessOf,
  displayTransformOf,
  encodePng,
  pictureOf,
  rectOf,
  writeImage,
  type DisplayTransform,
} from "@rayfarm/image";
import { localSumsCache, renderFrame, Tracer, usableThreads } from "@rayfarm/render";
import { boundsOf, inspectScene, openScene, SharedLoad, type Scene, type SceneSource } from "@rayfarm/scene";
import { lackOfRoomWarnings, outsideFileWarnings } from "../farm/warnings.js";
import { blankWarnings } from "@rayfarm/render/blank";
import { bytesOf } from "../process/channel.js";
import type { Answer, ListedFrames, Operation, RequestOf } from "../process/messages.js";
import { checkRegion } from "../region.js";
import { listViews, viewSources, type ViewChoice } from "../views.js";
import { keepWhatIsRead, snapshotSource, sourceOf } from "./source.js";

type Handlers = { [Name in Operation]: (request: RequestOf<Name>, blobs: Uint8Array[]) => Promise<Answer<Name>> };

/** Its threads are running and its kernel is compiled, which is most of the time of a small render. */
let spare: { tracer: Tracer; threads: number } | undefined;
let lastLoaded: { id: string; scene: Scene; source?: SceneSource; shared?: SharedLoad } | undefined;

const framesOf = ({ frames, stillFrame }: Scene): ListedFrames => ({ frames, stillFrame });

/** The render process's side of a session. */
export class ChildSession implements Handlers {
  hasFailed = false;
  readonly #closed = new AbortController();
  readonly #onProgress: (share: number) => void;
  #tracing?: typeof spare;
  #scene?: Scene;
  #openView?: (choice: ViewChoice) => Promise<Scene>;
  #display?: DisplayTransform;
  #isTracing = false;

  constructor(onProgress: (share: number) => void) {
    this.#onProgress = onProgress;
  }

  async load(request: RequestOf<"load">, given: Uint8Array[]): Promise<Answer<"load">> {
    const source = await sourceOf(request, given, this.#closed.signal);
    keepWhatIsRead(source.files);
    const shared = new SharedLoad();
    const scene = await openScene(source, shared);
    const { frame: _, lut: _tables, ...described } = scene as Omit<Scene, "frame"> & { frame: unknown };
    const summary = { ...described, bounds: boundsOf(await scene.frame(scene.firstFrame)) };
    const names = scene.files.map(({ name }) => name);
    const blobs = [];
    for (const name of names) blobs.push(await source.files.read(name));
    const id = randomUUID();
    lastLoaded = { id, scene, ...(!source.exportedFrom && { source, shared }) };
    const { entry, overrides, exportedFrom } = source;
    const exportedFrames = exportedFrom && scene.frames;
    const snapshot = { id, names, entry, overrides, warnings: scene.warnings, exportedFrames };
    return { result: { summary, snapshot }, blobs };
  }

  async open(request: RequestOf<"open">, blobs: Uint8Array[]): Promise<Answer<"open">> {
    this.#startTracer(request.threads);
    this.#scene = await openScene(await sourceOf(request, blobs, this.#closed.signal));
    return { result: framesOf(this.#scene) };
  }

  async reopen({ id, threads, overrides }: RequestOf<"reopen">): Promise<Answer<"reopen">> {
    this.#startTracer(threads);
    const { scene, source, shared } = (lastLoaded?.id === id && lastLoaded) || {};
    this.#scene = overrides
      ? source && (await openScene({ ...source, overrides: { ...source.overrides, ...overrides } }, shared))
      : scene;
    return { result: this.#scene && framesOf(this.#scene) };
  }

  async listViews(request: RequestOf<"listViews">, blobs: Uint8Array[]): Promise<Answer<"listViews">> {
    this.#startTracer(request.threads);
    const shared = new SharedLoad();
    const sourceFor = viewSources((choice) =>
      sourceOf({ ...request, overrides: { ...request.overrides, ...choice } }, blobs, this.#closed.signal),
    );
    this.#openView = async (choice) => openScene(await sourceFor(choice), shared);
    return { result: await listViews(request.lists, async (choice) => inspectScene(await sourceFor(choice), shared)) };
  }

  async openView(choice: RequestOf<"openView">): Promise<Answer<"openView">> {
    if (!this.#openView) throw new Error("List the views before opening one.");
    [this.#scene, this.#display] = [await this.#openView(choice), undefined];
    return { result: framesOf(this.#scene) };
  }

  async openSnapshot({ snapshot }: RequestOf<"openSnapshot">, blobs: Uint8Array[]): Promise<Answer<"openSnapshot">> {
    lastLoaded = undefined;
    this.#scene = { ...(await openScene(snapshotSource(snapshot, blobs))), warnings: snapshot.warnings };
    lastLoaded = { id: snapshot.id, scene: this.#scene };
    return { result: framesOf(this.#scene) };
  }

  async trace({ frame, region }: RequestOf<"trace">): Promise<Answer<"trace">> {
    const [scene, tracer] = [this.#scene, this.#tracing?.tracer];
    if (!scene || !tracer) throw new Error("Open a scene before tracing.");
    if (region) checkRegion(region, scene.render, scene.files[0].name);
    const { signal } = this.#closed;
    this.#isTracing = true;
    const display = (this.#display ??= displayTransformOf(scene, await tracer.exposure(scene, { signal })));
    let samplesTraced = 0;
    const onSamples = (samples: number): void => void (samplesTraced += samples);
    const picture = await renderFrame(tracer, scene, frame, {
      region,
      signal,
      onSamples,
      onProgress: this.#onProgress,
    });
    this.#isTracing = false;
    const shape = { settings: picture.settings, region, metadata: picture.metadata };
    const { rect, pixels } = await picture.read(region ?? rectOf(picture.settings));
    const blankness = await blanknessOf(picture, display);
    const subject = { label: scene.files[0].path ?? scene.files[0].name, frames: [frame], output: scene.output };
    const warnings = [...scene.warnings, ...blankWarnings(new Map(blankness && [[frame, blankness]]), subject)];
    return { result: { shape, rect, display, warnings, samplesTraced }, blobs: [bytesOf(pixels)] };
  }

  async encode(request: RequestOf<"encode">, [bytes]: Uint8Array[]): Promise<Answer<"encode">> {
    const { shape, rect, display, format, path } = request;
    const picture = pictureOf(shape, { rect, pixels: new Float32Array(bytes.buffer) });
    const displayed = { ...format, display };
    if (path !== undefined) return { result: await writeImage(path, picture, displayed) };
    return { result: undefined, blobs: [await encodePng(picture, display, "depth" in format ? format.depth : 8)] };
  }

  async submit({ farm, job, ...request }: RequestOf<"submit">, blobs: Uint8Array[]): Promise<Answer<"submit">> {
    const { connect, submitScene } = await import("@rayfarm/protocol/node");
    const source = await sourceOf(request, blobs, this.#closed.signal);
    const outline = await inspectScene(source);
    if (job.region) checkRegion(job.region, outline.render, source.entry);
    const frames = job.frames ?? outline.frames;
    if (!job.frames && outline.mayFrameAnimation) source.overrides = { still: true, ...source.overrides };
    const client = connect({ ...farm, signal: this.#closed.signal });
    const submitted = await submitScene(client, source, outline.files, { ...job, frames });
    const warnings = [
      ...outline.warnings,
      ...(await outsideFileWarnings(outline, source)),
      ...(await lackOfRoomWarnings(client, submitted, outline.render, job.region)),
    ];
    return { result: { id: submitted.id, frames, files: outline.files, warnings } };
  }

  close(): void {
    this.#closed.abort();
    if (!this.#tracing) return;
    if (spare || this.hasFailed || this.#isTracing) void this.#tracing.tracer.close();
    else spare = this.#tracing;
  }

  /** Before the scene is opened, so that the threads start meanwhile. */
  #startTracer(threads = usableThreads()): void {
    if (this.#tracing) return;
    if (spare?.threads === threads) this.#tracing = spare;
    else void spare?.tracer.close();
    spare = undefined;
    this.#tracing ??= { tracer: new Tracer({ threads, sums: localSumsCache() }), threads };
  }
}
