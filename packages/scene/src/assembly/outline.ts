import { SceneError } from "../error.js";
import { oneLine } from "../files/assets.js";
import type { SceneSource } from "../files/files.js";
import { parseFrames } from "../frame-list.js";
import type { RenderSettings } from "../frame.js";
import { checkLimit, LIMITS } from "../limits.js";
import { clamp } from "../math/index.js";
import type { SceneOutline } from "../scene.js";
import { parseBackground } from "../settings.js";
import { passSettingsOf } from "./pass-settings.js";
import { backgroundOf, fpsOf, type ResolvedScene } from "./resolve.js";

/** The command line rules over the scene file, and that over the defaults. */
export function outlineOf(resolved: ResolvedScene, { files, exportedFrom }: SceneSource): SceneOutline {
  const { description, overrides, assets } = resolved;
  const { output } = description;
  const fps = fpsOf(description, overrides);
  const models = [...new Set(resolved.models.values())];
  // Punctual lights come in many units, which a file does not state.
  const exposure = resolved.isBareModel && resolved.lightSources.length > 0 ? "auto" : 0;
  const listed = [...resolved.snapshots.keys()];
  const isExported = listed.length > 0 && overrides.turntable === undefined;
  // A tone map that is asked for takes the place of the scene's view transform.
  const lut = output?.lut?.log2 && overrides.toneMap ? undefined : output?.lut;
  const background = backgroundOf(resolved);
  const isPlaced = description.camera?.position !== undefined && overrides.view === undefined;
  const mayFrameAnimation = listed.length === 0 && !isPlaced && lastAnimatedFrame(resolved, fps) > 1;
  return {
    render: renderSettings(resolved),
    output: {
      toneMap: overrides.toneMap ?? output?.toneMap ?? "clamp",
      exposure: overrides.exposure ?? output?.exposure ?? exposure,
      transfer: overrides.transfer ?? output?.transfer ?? "srgb",
      ...(background !== undefined && { background: parseBackground(background) }),
      ...(lut && { lut: { ...lut, file: assets.nameOf(resolved.entry, lut.file) } }),
    },
    fps,
    frames: defaultFrames(resolved),
    ...(isExported && { stillFrame: description.animation?.still ?? listed[0] }),
    firstFrame: isExported ? listed[0] : 1,
    lastFrame: overrides.turntable ?? listed.at(-1) ?? lastAnimatedFrame(resolved, fps),
    ...(mayFrameAnimation && { mayFrameAnimation }),
    cameras: exportedFrom?.cameras ?? [
      ...new Set(models.flatMap(({ cameras = [] }) => cameras.map(({ names }) => names[0]))),
    ],
    variants: [...new Set(models.flatMap(({ variants = [] }) => variants))],
    clips: [...new Set(models.flatMap(({ clips = [] }) => clips))],
    files: [...assets.needed].map((name) => ({
      name,
      path: files.path(name),
      ...(files.isOutside?.(name) && { outside: true as const }),
    })),
    warnings: warningsOf(resolved),
  };
}

export const warningsOf = ({ assets, warnings }: ResolvedScene): string[] => [
  ...new Set([...assets.warnings, ...[...warnings].map(oneLine)]),
];

const OPTIONAL_SETTINGS = [
  "filterWidth",
  "noise",
  "coincidentShadows",
  "guiding",
  "glassBounces",
  "bounces",
  "clamp",
  "filterGlossy",
  "caustics",
] as const;

function renderSettings(resolved: ResolvedScene): RenderSettings {
  const { overrides, description } = resolved;
  const given = <Key extends keyof RenderSettings>(key: Key): RenderSettings[Key] | undefined =>
    (overrides as Partial<RenderSettings>)[key] ?? (description.render as Partial<RenderSettings> | undefined)?.[key];
  const { width, height } = pictureSize(resolved, given("width"), given("height"));
  checkLimit(`The picture size ${width}x${height}`, width * height, "pixels", LIMITS.picturePixels);
  const present = OPTIONAL_SETTINGS.map((key) => [key, given(key)]).filter(
    ([key, value]) => value !== undefined && !(key === "noise" && overrides.noise === false),
  );
  return {
    width,
    height,
    samples: given("samples") ?? 64,
    maxBounces: given("maxBounces") ?? 8,
    ...(given("maxBounces") === undefined && { glassBounces: 64 }),
    seed: given("seed") ?? 0,
    filter: given("filter") ?? "smooth",
    ...(Object.fromEntries(present) as Partial<RenderSettings>),
    transparent: backgroundOf(resolved) !== undefined || (given("transparent") ?? false),
    passes: given("passes") ?? false,
    ...passSettingsOf(resolved),
    denoise: given("denoise") ?? false,
  };
}

/** What is not given follows from the shape of the model's camera, and fits within 1280 by 720. */
function pictureSize(resolved: ResolvedScene, width?: number, height?: number): { width: number; height: number } {
  const aspect = clamp(resolved.modelCamera?.aspect || (resolved.overrides.turntable ? 1 : 16 / 9), 0.1, 10);
  const side = (pixels: number): number => clamp(2 * Math.round(pixels / 2), 2, LIMITS.pictureSide);
  width ??= side(height === undefined ? Math.min(1280, 720 * aspect) : height * aspect);
  return { width, height: height ?? side(width / aspect) };
}

function defaultFrames({ description, overrides, document, snapshots }: ResolvedScene): number[] {
  if (overrides.turntable) return parseFrames(`1-${overrides.turntable}`);
  if (snapshots.size > 0 && description.animation?.frames === undefined) return [...snapshots.keys()];
  try {
    return parseFrames(`${description.animation?.frames ?? 1}`);
  } catch (error) {
    throw new SceneError(`${document.place(["animation", "frames"])}: ${(error as SceneError).message}`);
  }
}

export function lastAnimatedFrame({ description, models }: ResolvedScene, fps: number): number {
  const { camera, environment, objects, lights } = description;
  let last = 1;
  for (const { seconds = 0 } of models.values()) last = Math.max(last, 1 + Math.round(seconds * fps));
  for (const keyed of [camera, environment, environment?.backdrop, ...objects, ...lights])
    last = Math.max(last, Math.ceil(keyed?.keyframes?.at(-1)?.frame ?? 1));
  return Math.min(last, LIMITS.frameNumber);
}
