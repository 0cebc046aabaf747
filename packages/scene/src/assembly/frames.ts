import { SceneError } from "../error.js";
import type { Camera, Frame, Instance, Light, Matrix, Part } from "../frame.js";
import { column, IDENTITY, multiply } from "../math/index.js";
import type { SceneObject } from "../models/model.js";
import { isBlack } from "../models/pbr.js";
import { getOrInsert } from "../cache.js";
import { wantsMotion } from "../passes.js";
import type { SceneOutline } from "../scene.js";
import { chooseCamera } from "./automatic-camera.js";
import { hasGround, rigCamera } from "./camera.js";
import { blurAll } from "./deformation.js";
import { letLightThrough } from "./enclosures.js";
import { loadEnvironment, vanishesInStudio } from "./environment.js";
import { Extent } from "./extent.js";
import { loadFog } from "./fog.js";
import { withGround } from "./ground.js";
import { loadLights, moveLight } from "./lights.js";
import { loadContents } from "./objects.js";
import { lastAnimatedFrame } from "./outline.js";
import { placementOf, shutterTimes } from "./placement.js";
import type { ResolvedScene } from "./resolve.js";
import { orbit } from "./turntable.js";

/** An animation is framed by this many of its poses, so that the view depends on no choice of frames. */
export const FRAMED_POSES = 9;

/**
 * Loads what a resolved scene names, and returns the function that makes each frame. A snapshot knows no other frame,
 * so it is given the instances to frame.
 */
export async function prepareFrames(
  resolved: ResolvedScene,
  { render, fps }: SceneOutline,
  framed?: Instance[],
): Promise<(number: number) => Frame> {
  const { description, overrides, loaded } = resolved;
  const label = resolved.assets.label(resolved.entry);
  const contents = await loadContents(resolved, fps, loaded);
  // On a turntable, things hold their first pose unless a clip is asked for.
  const isFrozen = overrides.turntable !== undefined && overrides.clip === undefined;
  const objects = isFrozen ? contents.objects.map((object) => ({ ...object, animated: false })) : contents.objects;
  let instancesAt = instancer(objects, label);
  if (resolved.isBareModel && !framed?.length && objects.every((object) => !object.parts(0).some(isVisible))) {
    throw new SceneError(`${label} has no triangles to show.`);
  }

  const warn = (problem: string): void => void resolved.warnings.add(`${label}: ${problem}`);
  const view = { fps, aspect: render.width / render.height, modelCamera: contents.camera };
  const duration = isFrozen ? 0 : (lastAnimatedFrame(resolved, fps) - 1) / fps;
  const moments = Array.from(
    { length: duration > 0 ? FRAMED_POSES : 1 },
    (_, i) => (duration * i) / (FRAMED_POSES - 1),
  );
  const rig =
    resolved.snapshots.size > 0
      ? rigCamera(resolved, { ...view, measure: () => new Extent(framed ?? instancesAt(0, [])) })
      : chooseCamera(resolved, { ...view, moments, instancesAt: (seconds) => instancesAt(seconds, []), warn });
  const isStudio = resolved.environment.type === "studio" && !description.environment;
  const hasModels = resolved.models.size > 0;
  const environmentAt = await loadEnvironment(
    resolved,
    rig,
    fps,
    loaded,
    isStudio && hasModels && vanishesInStudio(instancesAt(0, []), rig),
  );
  const ownLights = await loadLights(description, loaded.materials, fps);
  const modelLightsAt = (seconds: number): Light[] =>
    contents.lights.flatMap((item) => {
      const light = item.light(seconds);
      return light ? moveLight(light, item.transform(seconds)) : [];
    });

  const fog = await loadFog(description, loaded.materials);
  const sky = environmentAt(0);
  const lighting = {
    viewpoint: column(rig.transform(0), 3),
    lights: [...ownLights.map((lightAt) => lightAt(0)), ...modelLightsAt(0)],
    hasSky: sky.type !== "color" || !isBlack(sky.color),
    isAutomatic: resolved.isBareModel || isStudio,
    warn,
  };
  let staged = hasGround(resolved) ? withGround(objects, rig, instancesAt(0, []), description.up) : objects;
  if (hasModels) staged = letLightThrough(staged, lighting);
  if (staged.length > objects.length) instancesAt = instancer(staged, label);
  const openSeconds = (overrides.shutter ?? description.animation?.shutter ?? 0) / fps;

  const { turntable } = overrides;
  const turnAt = (seconds: number): Matrix => (turntable ? orbit(rig, (seconds * fps) / turntable) : IDENTITY);
  const cameraAt = (seconds: number): Matrix => multiply(turnAt(seconds), rig.transform(turntable ? 0 : seconds));
  const lensAt = (seconds: number): Camera => ({ transform: cameraAt(seconds), ...rig.lens(turntable ? 0 : seconds) });
  // A snapshot that is blurred knows of nothing beyond its shutter, so the motion within that is scaled up.
  const isExported = resolved.snapshots.size > 0 && !turntable;
  const halfShutter = isExported ? (description.animation?.shutter ?? 0) / 2 : 0;
  const reach = wantsMotion(render) ? halfShutter || 1 : undefined;
  if (reach && isExported && !halfShutter && !wantsMotion(description.render ?? {}))
    warn("it was exported without motion, so its motion vectors are 0. Export it again with --pass motion.");
  return (number) => {
    const seconds = (number - 1) / fps;
    const shutter = shutterTimes(seconds, openSeconds);
    const around = reach === undefined ? [] : [(number - 1 - reach) / fps, (number - 1 + reach) / fps];
    const turn = turntable ? orbit(rig, (number - 1) / turntable) : undefined;
    const modelLights = modelLightsAt(isFrozen ? 0 : seconds);
    const lights = ownLights.map((lightAt) => lightAt(isFrozen ? 0 : seconds));
    return {
      settings: render,
      camera: {
        transform: cameraAt(seconds),
        ...placementOf(cameraAt, seconds, shutter, label),
        ...rig.lens(turntable ? 0 : seconds),
      },
      environment: environmentAt(isFrozen ? 0 : seconds, turn),
      ...(fog && { fog }),
      instances: instancesAt(seconds, shutter, around),
      ...(reach && { neighbors: { cameras: [lensAt(around[0]), lensAt(around[1])], frames: reach } }),
      lights: [...lights.map((light) => (turn ? moveLight(light, turn) : light)), ...modelLights],
    };
  };
}

const isVisible = ({ shape }: Part): boolean => shape.type !== "mesh" || shape.indices.length > 0;

/** An object that never moves is the same `Instance` in every frame. `neighbors` are the moments for motion vectors. */
export function instancer(
  objects: readonly SceneObject[],
  label: string,
): (seconds: number, shutter: number[], neighbors?: number[]) => Instance[] {
  const still = objects.map((): Instance | null => null);
  const visibleParts = new WeakMap<readonly Part[], readonly Part[]>();
  const instanceOf = (
    object: SceneObject,
    id: number,
    seconds: number,
    shutter: number[],
    neighbors: number[],
    blurred?: readonly Part[],
  ): Instance | null => {
    const placement = placementOf((moment) => object.transform(moment), seconds, shutter, label);
    if (!placement) return null;
    const all = blurred ?? object.parts(seconds);
    const parts = all.every(isVisible) ? all : getOrInsert(visibleParts, all, () => all.filter(isVisible));
    if (parts.length === 0) return null;
    const instance: Instance = {
      transform: placement.transform,
      parts,
      id: object.id ?? id,
      animated: object.animated,
    };
    if (object.visibleTo) instance.visibleTo = object.visibleTo;
    if (object.holdout) instance.holdout = true;
    if (object.dicing) instance.dicing = object.dicing;
    if (object.attributes) instance.attributes = object.attributes;
    if (object.name !== undefined) Object.assign(instance, { name: object.name, asset: object.asset });
    if (object.group) instance.group = object.group;
    if (neighbors.length > 0) instance.neighbors = neighbors.map((moment) => object.transform(moment));
    if (placement.motion) instance.motion = placement.motion;
    return instance;
  };
  return (seconds, shutter, neighbors = []) => {
    const blurred = shutter.length + neighbors.length > 0 ? blurAll(objects, seconds, shutter, neighbors) : [];
    return objects
      .map((object, i) =>
        object.animated
          ? instanceOf(object, i + 1, seconds, shutter, neighbors, blurred[i])
          : (still[i] ??= instanceOf(object, i + 1, 0, [], [])),
      )
      .filter((instance) => instance !== null);
  };
}
