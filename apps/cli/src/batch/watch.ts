import { basename, dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { UsageError } from "@rayfarm/api/errors";
import { checkedPatterns } from "@rayfarm/api/outputs/checks";
import { isPlainStill, type Pattern } from "@rayfarm/api/outputs/patterns";
import { localSumsCache, Tracer, usableThreads, withSettings } from "@rayfarm/render";
import { openScene } from "@rayfarm/scene";
import { messageOf } from "../errors.js";
import { count, duration } from "../terminal/format.js";
import { exitCleanlyOnSignals } from "../terminal/interruption.js";
import { say } from "../terminal/print.js";
import { LocalProgress } from "./local-progress.js";
import { renderFrames, type LocalFlags } from "./local.js";
import { checkOverrides, isShot, pathsOf, planShots } from "./shots.js";
import { stampOf } from "./survey.js";

/** Asking works on network disks and with editors that save by renaming, where change events do not. */
const POLL_MS = 100;

/** The sample counts of the early pictures. Each is skipped unless the final picture takes four times as many. */
const COARSE_SAMPLES = [1, 16];

/** Renders a still, and again whenever one of its files changes, until the process is ended. */
export async function watch(inputs: string[], flags: LocalFlags): Promise<never> {
  const patterns = await checkedPatterns(flags);
  if (inputs.length > 1 || !patterns.every(isPlainStill) || flags.json) {
    throw new UsageError("--watch renders one frame of one scene to plainly named pictures, and prints no JSON.");
  }
  await checkOverrides(flags);
  const [input] = inputs;
  const tracer = new Tracer({ threads: flags.threads ?? usableThreads(), sums: localSumsCache() });
  exitCleanlyOnSignals();

  let watched = [input];
  for (let isFirst = true; ; isFirst = false) {
    const stamps = new Map(watched.map((path) => [path, stampOf(path)]));
    const alsoWatch = (paths: string[]): void => {
      for (const path of paths) if (!stamps.has(path)) stamps.set(path, stampOf(path));
    };
    const stale = new AbortController();
    const onOpen = (paths: string[]): void => alsoWatch((watched = [input, ...paths]));
    let mistake: unknown;
    const rendering = refine(input, patterns, { tracer, flags, signal: stale.signal, onOpen }).catch((error) => {
      if (stale.signal.aborted) return;
      // A missing file is in no list, but its arrival changes a folder.
      alsoWatch(watched.map((path) => dirname(path)));
      // No change to the scene can mend the command itself.
      if (isFirst && error instanceof UsageError) mistake = error;
      else say(`error: ${messageOf(error)}\nWaiting for a change.`);
    });

    while (!mistake && [...stamps].every(([path, stamp]) => stampOf(path) === stamp)) await sleep(POLL_MS);
    stale.abort();
    await rendering;
    if (mistake) throw await tracer.close().then(() => mistake);
  }
}

interface Refinement {
  tracer: Tracer;
  flags: LocalFlags;
  signal: AbortSignal;
  onOpen: (paths: string[]) => void;
}

async function refine(input: string, patterns: Pattern[], { onOpen, ...studio }: Refinement): Promise<void> {
  const startedAt = performance.now();
  const [{ outline: scene, source, delivery, warnings }] = (
    await planShots([input], studio.flags, patterns, openScene)
  ).filter(isShot);
  onOpen(pathsOf(scene, source));
  const finalSamples = scene.render.samples;
  for (const samples of [...COARSE_SAMPLES.filter((coarse) => 4 * coarse <= finalSamples), finalSamples]) {
    await delivery.survey(async () => input);
    const progress = new LocalProgress(1, studio.flags.threads ?? usableThreads());
    const isPreview = samples < finalSamples;
    await renderFrames(withSettings(scene, { samples }), delivery, basename(input), { ...studio, progress, isPreview });
    const took = duration((performance.now() - startedAt) / 1000);
    say(`Wrote ${delivery.summary} with ${count(samples, "sample")} in ${took}`);
  }
  warnings.add(delivery.warnings);
  say("Waiting for a change. Ctrl-C stops.");
}
