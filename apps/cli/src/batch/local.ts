import { checkedPatterns } from "@rayfarm/api/outputs/checks";
import type { Delivery } from "@rayfarm/api/outputs/delivery";
import { isPlainStill } from "@rayfarm/api/outputs/patterns";
import {
  blanknessOf,
  displayTransformOf,
  reopenExr,
  writeImage,
  type DisplayTransform,
  type Picture,
} from "@rayfarm/image";
import { frameKey, localSumsCache, renderFrame, Tracer, usableThreads } from "@rayfarm/render";
import { MOST_FAILURES_AT_START, whyFramesFailed } from "@rayfarm/render/steps";
import {
  contentHash,
  inspectScene,
  needsBlender,
  openScene,
  type Scene,
  SceneError,
  type SceneOutline,
  SharedLoad,
} from "@rayfarm/scene";
import type { SceneFlags } from "../program/flags.js";
import { exitCleanlyOnSignals } from "../terminal/interruption.js";
import { LocalProgress } from "./local-progress.js";
import { announce, type Outcome } from "./outcomes.js";
import { isShot, planShots, type Shot } from "./shots.js";
import { surveyShot } from "./survey.js";

export interface LocalFlags extends SceneFlags {
  threads?: number;
}

/** What a run of frames is rendered with. */
export interface Studio {
  tracer: Tracer;
  flags: LocalFlags;
  progress: LocalProgress;
  /** Whether better pictures will replace these. */
  isPreview?: boolean;
  signal?: AbortSignal;
  onSamples?: (samples: number) => void;
}

/** Renders each input on this machine, one after another. */
export async function renderLocally(inputs: string[], flags: LocalFlags): Promise<Outcome[]> {
  const patterns = await checkedPatterns(flags);
  const threads = flags.threads ?? usableThreads();
  const tracer = new Tracer({ threads, sums: localSumsCache() });
  try {
    // A lone still is sure to be rendered, so its files are read only once.
    const read = inputs.length === 1 && patterns.every(isPlainStill) ? openScene : inspectScene;
    const pictureOnly = (inputs.some(needsBlender) && patterns.every(({ type }) => type !== "exr")) || undefined;
    let startedAt = 0;
    const planned = await planShots<SceneOutline>(inputs, { ...flags, pictureOnly }, patterns, read);
    exitCleanlyOnSignals();
    const progress = new LocalProgress(
      planned.filter(isShot).reduce((sum, { frames }) => sum + frames.length, 0),
      threads,
    );

    const shared = new SharedLoad();
    const outcomes: Outcome[] = [];
    for (const shot of planned) {
      const { input, choice } = shot;
      let samplesTraced = 0;
      const onSamples = (samples: number): void => void (samplesTraced += samples);
      const rendering = isShot(shot)
        ? renderShot(shot, { tracer, flags, progress, onSamples }, shared, startedAt)
        : shot;
      const outcome = await Promise.resolve(rendering).catch((error: unknown) => ({ input, error }));
      outcomes.push({ ...outcome, choice, samplesTraced, warnings: isShot(shot) ? shot.warnings : undefined });
      startedAt = performance.now();
    }
    return outcomes;
  } finally {
    await tracer.close();
  }
}

async function renderShot(shot: Shot, studio: Studio, shared: SharedLoad, startedAt: number): Promise<Outcome> {
  const { input, name: label, source, outline, frames, delivery } = shot;
  const assertUnchanged = await surveyShot(shot, studio.flags.region);
  const wasComplete = delivery.isComplete;
  let framesKept = frames.length - delivery.missingFrames.length;
  studio.progress.skip(framesKept);

  if (framesKept < frames.length) {
    studio.progress.wait(label, "loading");
    const scene = "frame" in outline ? (outline as Scene) : await openScene(source, shared);
    assertUnchanged();
    for (const warning of scene.warnings) if (!outline.warnings.includes(warning)) delivery.sceneWarnings.add(warning);
    shot.warnings.add(scene.warnings);
    framesKept += await renderFrames(scene, delivery, label, studio);
  }
  await delivery.encodeVideos((path) => studio.progress.wait(label, `encoding ${path}`));
  announce(shot, { frames: framesKept, all: wasComplete }, startedAt);
  return { input, files: delivery.files, framesKept };
}

/**
 * Makes the delivery's missing stills. Each frame is written while the next is traced.
 * Gives the number of frames whose files turned out to be right already.
 */
export async function renderFrames(scene: Scene, delivery: Delivery, label: string, studio: Studio): Promise<number> {
  const { tracer, progress, isPreview, signal, onSamples } = studio;
  const { region, bucket } = studio.flags;
  const frames = delivery.missingFrames;
  const needsDisplay = frames.some((frame) =>
    delivery.missingStills(frame).some(({ format }) => format.type !== "exr"),
  );
  const display = displayTransformOf(scene, needsDisplay ? await tracer.exposure(scene, { signal }) : 0);

  async function pictureOf(frame: number): Promise<Picture> {
    // A kept EXR saves tracing again. Halves would change the other files' bytes, which matters little on the way to a video.
    const needsNoExr = delivery.missingStills(frame).every(({ format }) => format.type !== "exr");
    const isForVideoOnly = delivery.isStaged && delivery.missingStills(frame).length === 1;
    for (const { path, format } of needsNoExr ? delivery.keptStills(frame) : []) {
      if (format.type !== "exr" || (format.half && !isForVideoOnly)) continue;
      progress.skip(1);
      return reopenExr(path, { settings: scene.render, region }, format);
    }
    const listeners = progress.startFrame(frames.length > 1 ? `${label} #${frame}` : label, scene.render, region);
    return renderFrame(tracer, scene, frame, { region, bucket, isPreview, signal, onSamples, ...listeners });
  }

  async function changedPictureOf(frame: number): Promise<Picture | undefined> {
    await delivery.keepUnchanged(frame, async ({ type }) =>
      contentHash([
        frameKey(await scene.frame(frame)),
        scene.render,
        region,
        type === "exr" ? [frame, scene.fps] : display,
      ]),
    );
    return delivery.missingStills(frame).length > 0 ? pictureOf(frame) : undefined;
  }

  const failures = new Map<number, string>();
  let [writing, unchanged] = [Promise.resolve(), 0];
  for (const [index, frame] of frames.entries()) {
    const noteFailure = (error: unknown): undefined => {
      if (!(error instanceof SceneError) || delivery.frameCount === 1) throw error;
      failures.set(frame, error.message);
    };
    const [picture] = await Promise.all([changedPictureOf(frame).catch(noteFailure), writing]);
    if (failures.size === MOST_FAILURES_AT_START && failures.size === index + 1) break;
    if (!picture) {
      progress.skip(1);
      if (!failures.has(frame)) unchanged++;
      continue;
    }
    const blankness = await blanknessOf(picture, display, !needsDisplay && scene.output.exposure === "auto");
    if (blankness) delivery.blanks.set(frame, blankness);
    else delivery.blanks.delete(frame);
    writing = writeStills(delivery, frame, picture, display);
  }
  await writing;
  if (failures.size > 0) throw new SceneError(whyFramesFailed(failures));
  return unchanged;
}

async function writeStills(
  delivery: Delivery,
  frame: number,
  picture: Picture,
  display: DisplayTransform,
): Promise<void> {
  for (const still of delivery.missingStills(frame)) {
    const format = { ...still.format, display };
    await delivery.save(still, (partial) => writeImage(partial, picture, format));
  }
}
