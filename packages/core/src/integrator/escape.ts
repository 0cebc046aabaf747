/** The light that a ray finds away from any surface: in the sky, and in the lights that it crosses. */
import { vec3, when } from "@rayfarm/jit";
import { PartFlag } from "../geometry/part-flags.js";
import { addLight } from "./add-light.js";
import { isBlind } from "./camera.js";
import { backdropRadiance, crossedRadiance, skyRadiance } from "./emission.js";
import { isCameraRay } from "./history.js";
import { GroupTally } from "./light-layers.js";
import type { Path, Steps } from "./state.js";
import { cutOut } from "./transparency.js";
import { Transport } from "./transport.js";

/** The path's ray has been traced. Area and sphere lights block nothing: it takes their light on its way. */
export function onRay(steps: Steps): void {
  const lights = steps.scene.crossableLights;
  if (lights === undefined) return;
  when(steps.depth.gt(0).or(lights.seenByCamera), () => steps.run(addCrossedLights));
}

/** The path's ray has left the scene. */
export function onMiss(steps: Steps): void {
  const isFirstRay = steps.depth.eq(0);
  when(isFirstRay.or(steps.scene.hasParts(PartFlag.transparent)), () => steps.run(addBackground));
  when(isFirstRay.not(), () => steps.run(addSkyEmission));
}

function addCrossedLights(path: Path): void {
  const group = new GroupTally(path);
  addLight(path, path.read(Transport).throughput.mul(crossedRadiance(path, group)), { group });
}

/** What camera rays see behind everything. */
function addBackground(path: Path): void {
  const { throughput } = path.read(Transport);
  if (path.scene.features.transparent) return cutOut(path, vec3(0).where(isBlind(path), throughput));
  const group = new GroupTally(path);
  const radiance = backdropRadiance(path, path.intersection().direction, group);
  addLight(path, throughput.mul(radiance).where(isCameraRay(path), 0), { group, isEnvironment: true });
}

function addSkyEmission(path: Path): void {
  const group = new GroupTally(path);
  const light = path.read(Transport).throughput.mul(skyRadiance(path, group));
  addLight(path, light.where(isCameraRay(path).not(), 0), { group, isEnvironment: true });
}
