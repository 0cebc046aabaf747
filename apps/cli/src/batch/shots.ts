import { basename } from "node:path";
import { UsageError } from "@rayfarm/api/errors";
import { checkOutputs } from "@rayfarm/api/outputs/checks";
import { Delivery } from "@rayfarm/api/outputs/delivery";
import { hasFrameNumber, isVideo, nameOf, type Pattern } from "@rayfarm/api/outputs/patterns";
import { checkRegion } from "@rayfarm/api/region";
import { inspectScene, localSource, type Overrides, type SceneOutline, type SceneSource } from "@rayfarm/scene";
import { parseFrames, parseSize } from "@rayfarm/scene/settings";
import type { SceneFlags } from "../program/flags.js";
import { WarningLog } from "../terminal/warning-log.js";
import { openSource } from "./source.js";

/** One input of a command, with the frames and files that are wanted of it. */
export interface Shot<Outline extends SceneOutline = SceneOutline> {
  /** As the user named it. */
  input: string;
  source: SceneSource;
  outline: Outline;
  frames: number[];
  delivery: Delivery;
  warnings: WarningLog;
}

/** An input that cannot be read. Among several, it fails alone. */
export interface BadInput {
  input: string;
  error: unknown;
}

const OVERRIDES = [
  "samples",
  "noise",
  "denoise",
  "maxBounces",
  "seed",
  "environment",
  "toneMap",
  "exposure",
  "transparent",
  "passes",
  "fps",
  "clip",
  "shutter",
  "turntable",
  "allowMissing",
  "camera",
  "view",
  "margin",
  "up",
  "ground",
  "studio",
  "variant",
  "viewLayer",
  "allowScripts",
] as const;

export function overridesOf(flags: SceneFlags): Overrides {
  const given = OVERRIDES.filter((key) => flags[key] !== undefined).map((key) => [key, flags[key]]);
  return { ...(flags.size !== undefined && parseSize(flags.size)), ...(Object.fromEntries(given) as Overrides) };
}

/** Tries the options on an empty scene, so that a mistake in them is not blamed on the inputs. */
export async function checkOverrides(flags: SceneFlags): Promise<void> {
  await inspectScene(localSource({}, { ...overridesOf(flags), camera: undefined }));
}

/** Reads every input with `read`, and refuses the whole command if their outputs collide or cannot be written. */
export async function planShots<Outline extends SceneOutline>(
  inputs: string[],
  flags: SceneFlags,
  patterns: Pattern[],
  read: (source: SceneSource) => Promise<Outline>,
): Promise<(Shot<Outline> | BadInput)[]> {
  if (inputs.length > 1) await checkOverrides(flags);
  const isStill = flags.frames === undefined && flags.turntable === undefined && !patterns.some(isVideo);
  const overrides = { ...overridesOf(flags), ...(isStill && { still: true }) };
  const wantsAll = flags.frames?.trim().toLowerCase() === "all";
  const listed = flags.frames === undefined || wantsAll ? undefined : parseFrames(flags.frames);

  const wantsStill =
    !wantsAll && patterns.length > 0 && patterns.every((each) => !hasFrameNumber(each) && !isVideo(each));

  function framesOf({ frames, lastFrame, stillFrame }: SceneOutline): number[] {
    if (stillFrame !== undefined) return listed ?? (wantsStill ? [stillFrame] : frames);
    // A video of one frame is not what anyone means.
    const wantsAnimation = wantsAll || (frames.length === 1 && patterns.some(isVideo));
    return listed ?? (wantsAnimation ? parseFrames(`1-${lastFrame}`) : frames);
  }

  const planned: (Shot<Outline> | BadInput)[] = [];
  for (const input of inputs) {
    try {
      const opened = await openSource(input, overrides, listed ?? (wantsStill ? "current" : "all"));
      const outline = await read(opened);
      // Overrides are part of a job's identity, so one that changes nothing would keep equal jobs from sharing frames.
      const { still: _, ...others } = opened.overrides;
      const source = outline.mayFrameAnimation ? opened : { ...opened, overrides: others };
      const warnings = new WarningLog();
      warnings.add(outline.warnings);
      if (flags.region) checkRegion(flags.region, outline.render, basename(input));
      const frames = framesOf(outline);
      const { fps, render, output } = outline;
      const subject = { label: input, name: nameOf(input), frames, fps, transparent: render.transparent, output };
      planned.push({ input, source, outline, frames, warnings, delivery: new Delivery(patterns, subject, flags) });
    } catch (error) {
      if (inputs.length === 1 || error instanceof UsageError) throw error;
      planned.push({ input, error });
    }
  }

  checkOutputs(
    planned.filter(isShot).map(({ input, source, outline, delivery }) => ({
      input,
      reads: pathsOf(outline, source),
      writes: delivery.files,
    })),
  );
  return planned;
}

export function isShot<Outline extends SceneOutline>(planned: Shot<Outline> | BadInput): planned is Shot<Outline> {
  return "delivery" in planned;
}

/** The user's own files that a scene is read from. */
export function pathsOf({ files }: SceneOutline, { exportedFrom, overrides }: SceneSource): string[] {
  if (exportedFrom)
    return [
      ...exportedFrom.paths,
      ...files.flatMap(({ name, path }) => (name === overrides.environment && path) || []),
    ];
  return files.flatMap(({ path }) => path ?? []);
}
