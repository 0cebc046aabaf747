/** Animation as a file for each frame, which is how a .blend is exported. */
import { readSnapshot } from "../description/read.js";
import type { Snapshot } from "../description/schema.js";
import { SceneError } from "../error.js";
import { formatFrames } from "../frame-list.js";
import type { Frame, Instance } from "../frame.js";
import type { SceneOutline } from "../scene.js";
import { FRAMED_POSES, instancer, prepareFrames } from "./frames.js";
import { loadContents } from "./objects.js";
import { type ResolvedScene, withFileNames, withOverrides } from "./resolve.js";

/** The frames of an animation that its framing depends on. */
export const framedFrames = (first: number, last: number): number[] => [
  ...new Set(
    Array.from({ length: FRAMED_POSES }, (_, i) => Math.round(first + ((last - first) * i) / (FRAMED_POSES - 1))),
  ),
];

function withSnapshot(resolved: ResolvedScene, { seed, environment, ...snapshot }: Snapshot): ResolvedScene {
  const { description, overrides, assets, entry } = resolved;
  const named = environment && withFileNames(environment, (file) => assets.nameOf(entry, file));
  return {
    ...resolved,
    description: {
      ...description,
      ...snapshot,
      ...(snapshot.camera &&
        overrides.view !== undefined && { camera: withOverrides(snapshot.camera, overrides, description.up) }),
      render: seed === undefined ? description.render : { ...description.render, seed },
      materials: { ...description.materials, ...snapshot.materials },
      objects: [...description.objects, ...snapshot.objects],
    },
    modelCamera: snapshot.camera ? undefined : resolved.modelCamera,
    environment: named && overrides.environment === undefined ? named : resolved.environment,
  };
}

export function prepareSnapshots(resolved: ResolvedScene, outline: SceneOutline): (number: number) => Promise<Frame> {
  const { snapshots, overrides, assets, entry } = resolved;
  const label = assets.label(entry);
  const { loaded } = resolved;
  const sceneAt = async (number: number): Promise<ResolvedScene> => {
    const name = snapshots.get(number);
    if (name !== undefined) return withSnapshot(resolved, await readSnapshot(name, resolved.description, assets));
    throw new SceneError(
      `${label} has no frame ${number}: it was exported with ${formatFrames([...snapshots.keys()])}. ` +
        `Export it again with --frames.`,
    );
  };
  const isFrozen = overrides.turntable !== undefined && overrides.clip === undefined;

  const [first, last] = [Math.min(...snapshots.keys()), Math.max(...snapshots.keys())];
  // A turntable holds the still frame or, with a clip, plays the animation from its start.
  const frozen = resolved.description.animation?.still ?? first;
  const frameFor = (number: number): number =>
    overrides.turntable === undefined ? number : isFrozen ? frozen : Math.min(first + number - 1, last);

  let poses: Promise<Instance[]> | undefined;
  const gatherPoses = async (): Promise<Instance[]> => {
    const numbers = isFrozen ? [frozen] : framedFrames(first, last);
    const all: Instance[][] = [];
    for (const number of numbers.filter((each) => snapshots.has(each))) {
      const { objects } = await loadContents(await sceneAt(number), outline.fps, loaded);
      const instances = instancer(objects, label)((number - 1) / outline.fps, []);
      all.unshift(all.length === 0 ? instances : instances.filter(({ animated }) => animated));
    }
    return all.flat();
  };

  return async (number) => {
    const scene = await sceneAt(frameFor(number));
    const { camera, render } = scene.description;
    const isFramed = !camera?.position && !scene.modelCamera;
    const framed = isFramed ? await (poses ??= gatherPoses()) : undefined;
    loaded.nextSnapshot();
    const seed = overrides.seed ?? render?.seed ?? outline.render.seed;
    const settings = seed === outline.render.seed ? outline.render : { ...outline.render, seed };
    return (await prepareFrames(scene, { ...outline, render: settings }, framed))(number);
  };
}
