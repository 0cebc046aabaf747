import { basename, extname } from "node:path";
import { UsageError } from "@rayfarm/api/errors";
import { checkOutputs, checkPictureSize } from "@rayfarm/api/outputs/checks";
import { Delivery } from "@rayfarm/api/outputs/delivery";
import { hasFrameNumber, isVideo, outputNamesOf, type Pattern } from "@rayfarm/api/outputs/patterns";
import { checkRegion } from "@rayfarm/api/region";
import { isCatalogue, listViews, viewSources, type ViewChoice, type ViewLists } from "@rayfarm/api/views";
import {
  inspectScene,
  localSource,
  SharedLoad,
  type Overrides,
  type SceneOutline,
  type SceneSource,
} from "@rayfarm/scene";
import { parseFrames, parseSize } from "@rayfarm/scene/settings";
import { messageOf } from "../errors.js";
import type { SceneFlags } from "../program/flags.js";
import { WarningLog } from "../terminal/warning-log.js";
import { openSource } from "./source.js";

/** One view of one input of a command, with the frames and files that are wanted of it. */
export interface Shot<Outline extends SceneOutline = SceneOutline> {
  /** As the user named it. */
  input: string;
  choice: ViewChoice;
  /** For progress and for a job: the file's name, with the choice if there may be others. */
  name: string;
  source: SceneSource;
  outline: Outline;
  frames: number[];
  delivery: Delivery;
  warnings: WarningLog;
}

/** An input that cannot be read. Among several, it fails alone. */
export interface BadInput {
  input: string;
  choice?: ViewChoice;
  error: unknown;
}

const OVERRIDES = [
  "samples",
  "noise",
  "guiding",
  "denoise",
  "maxBounces",
  "seed",
  "environment",
  "toneMap",
  "exposure",
  "transparent",
  "passes",
  "pass",
  "pictureOnly",
  "fps",
  "clip",
  "shutter",
  "turntable",
  "allowMissing",
  "background",
  "margin",
  "up",
  "ground",
  "studio",
  "viewLayer",
  "allowScripts",
] as const;

export const viewListsOf = ({ view, camera, variant }: SceneFlags): ViewLists => ({
  views: view,
  cameras: camera,
  variants: variant,
});

/** What a command calls one picture of several. */
export function labelOf(input: string, { variant, view, camera }: ViewChoice = {}): string {
  const parts = [variant, view, camera].filter((part) => part !== undefined);
  return parts.length > 0 ? `${input} (${parts.join(", ")})` : input;
}

/** Those that hold for every view. */
export function overridesOf(flags: SceneFlags): Overrides {
  const given = OVERRIDES.filter((key) => flags[key] !== undefined).map((key) => [key, flags[key]]);
  return { ...(flags.size !== undefined && parseSize(flags.size)), ...(Object.fromEntries(given) as Overrides) };
}

/** Tries the options on an empty scene, so that a mistake in them is not blamed on the inputs. */
export async function checkOverrides(flags: SceneFlags): Promise<void> {
  for (const view of flags.view ?? [undefined]) await inspectScene(localSource({}, { ...overridesOf(flags), view }));
}

/** Reads every input with `read`, and refuses the whole command if their outputs collide or cannot be written. */
export async function planShots<Outline extends SceneOutline>(
  inputs: string[],
  flags: SceneFlags,
  patterns: Pattern[],
  read: (source: SceneSource, shared: SharedLoad) => Promise<Outline>,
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

  const lists = viewListsOf(flags);
  const shared = new SharedLoad();

  async function planShot(
    input: string,
    choice: ViewChoice,
    opened: SceneSource,
    said: Set<string>,
  ): Promise<Shot<Outline>> {
    const outline = await read(opened, shared);
    // Overrides are part of a job's identity, so one that changes nothing would keep equal jobs from sharing frames.
    const { still: _, ...others } = opened.overrides;
    const source = outline.mayFrameAnimation ? opened : { ...opened, overrides: others };
    const warnings = new WarningLog(said);
    warnings.add(outline.warnings);
    if (flags.region) checkRegion(flags.region, outline.render, basename(input));
    checkPictureSize(patterns, flags.region ?? outline.render);
    const frames = framesOf(outline);
    const { fps, render, output } = outline;
    const shown = isCatalogue(lists) ? choice : {};
    const name = [basename(input, extname(input)), ...Object.values(shown)].join("-") + extname(input);
    const names = outputNamesOf(input, choice);
    const subject = { label: labelOf(input, shown), names, frames, fps, transparent: render.transparent, output };
    return { input, choice, name, source, outline, frames, warnings, delivery: new Delivery(patterns, subject, flags) };
  }

  const planned: (Shot<Outline> | BadInput)[] = [];
  for (const input of inputs) {
    const exported = listed ?? (wantsStill ? "current" : "all");
    const sourceOf = viewSources((choice) => openSource(input, { ...overrides, ...choice }, exported));
    // What is wrong with a whole input is said once, not for each view.
    const [warned, failures] = [new Set<string>(), new Set<string>()];
    const fail = (error: unknown, choice?: ViewChoice): [] => {
      if (inputs.length === 1 || error instanceof UsageError) throw error;
      if (!failures.has(messageOf(error))) planned.push({ input, choice, error });
      failures.add(messageOf(error));
      return [];
    };
    const choices = listViews(lists, async (choice) => inspectScene(await sourceOf(choice), shared));
    for (const choice of await choices.catch(fail)) {
      try {
        planned.push(await planShot(input, choice, await sourceOf(choice), warned));
      } catch (error) {
        fail(error, choice);
      }
    }
  }

  checkOutputs(
    planned.filter(isShot).map(({ input, choice, source, outline, delivery }) => ({
      input: labelOf(input, choice),
      names: outputNamesOf(input, choice),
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
