import type { EnvironmentEntry, SkyEntry } from "../description/light-schema.js";
import { toColor } from "../description/values.js";
import type { Environment, EnvironmentImage, Instance, Material, Matrix, Sky, Vector } from "../frame.js";
import { readEnvironmentImage } from "../images/environment.js";
import { makeStudio } from "../images/studio.js";
import { column, invert, multiply, rotation } from "../math/index.js";
import { PLAIN } from "../models/pbr.js";
import type { CameraRig } from "./camera.js";
import { Extent } from "./extent.js";
import { uprightBasis } from "./framing.js";
import { animate } from "./keyframes.js";
import type { LoadedFiles } from "./loaded-files.js";
import type { ResolvedScene } from "./resolve.js";

type Degrees = number | Vector;
const toAngles = (degrees: Degrees): Vector => (typeof degrees === "number" ? [0, degrees, 0] : degrees);

/** Undoes a rotation about x, then y, then z. */
function unturn(degrees: Degrees): Matrix {
  const [x, y, z] = toAngles(degrees);
  const aboutY = rotation([0, 1, 0], -y);
  return x === 0 && z === 0 ? aboutY : multiply(rotation([1, 0, 0], -x), multiply(aboutY, rotation([0, 0, 1], -z)));
}

const isMirror = (material: Material): boolean =>
  material.type === "pbr" &&
  material.metallic.value > 0.7 &&
  !material.metallic.texture &&
  material.roughness.value < 0.35;

/** Whether the subject would be the grey of the backdrop: a mirror, or a plain grey sheet that faces the camera. */
export function vanishesInStudio(instances: readonly Instance[], { framing }: CameraRig): boolean {
  const [width, height, depth] = framing?.halfSize ?? [0, 0, 0];
  const isSheet = Math.min(width, depth) < 0.1 * Math.min(Math.max(width, depth), height);
  if (isSheet && instances.every(({ parts }) => parts.every(({ material }) => material === PLAIN))) return true;
  const hasMirror = instances.some(({ parts }) => parts.some(({ material }) => isMirror(material)));
  return hasMirror && new Extent(instances).shareOf(isMirror) > 0.6;
}

/** The environment at any time, and as a turntable has turned it. */
export async function loadEnvironment(
  { environment, assets }: Pick<ResolvedScene, "environment" | "assets">,
  rig: CameraRig,
  fps: number,
  loaded: LoadedFiles,
  hasCards: boolean,
): Promise<(seconds: number, turn?: Matrix) => Environment> {
  const images = new Map<string, EnvironmentImage>();
  for (const entry of [environment, environment.backdrop]) {
    if (entry?.type !== "image" || images.has(entry.file)) continue;
    const { file } = entry;
    const read = async (): Promise<EnvironmentImage> =>
      readEnvironmentImage(await assets.read(file), assets.label(file));
    images.set(file, await loaded.recent(["map", file], read));
  }

  const animateSky = (written: EnvironmentEntry | SkyEntry): ((seconds: number, turn?: Matrix) => Sky) => {
    const entryAt = animate(written, fps, { color: toColor, bottom: toColor, top: toColor, rotation: toAngles });
    const image = written.type === "image" ? images.get(written.file) : undefined;
    const studio =
      written.type === "studio" ? loaded.recent(["studio", hasCards], () => makeStudio(hasCards)) : undefined;
    return (seconds, turn) => {
      const entry = entryAt(seconds);
      const { intensity } = entry;
      if (entry.type === "color") return { type: "color", color: toColor(entry.color, intensity) };
      if (entry.type === "gradient") {
        return { type: "gradient", bottom: toColor(entry.bottom, intensity), top: toColor(entry.top, intensity) };
      }
      let toMap = unturn(entry.rotation);
      // The studio is set up around wherever the camera starts.
      if (studio) toMap = multiply(toMap, invert(uprightBasis(rig.up, column(rig.transform(0), 2))));
      if (turn) toMap = multiply(toMap, withoutShift(invert(turn)));
      const tint = entry.type === "image" && entry.color !== undefined ? toColor(entry.color) : undefined;
      return { type: "image", image: (image ?? studio) as EnvironmentImage, intensity, toMap, tint };
    };
  };
  const [skyAt, backdropAt] = [animateSky(environment), environment.backdrop && animateSky(environment.backdrop)];
  const { visibleTo, group } = environment;
  return (seconds, turn) => ({ ...skyAt(seconds, turn), visibleTo, group, backdrop: backdropAt?.(seconds, turn) });
}

const withoutShift = (m: Matrix): Matrix => m.map((value, i) => (i % 4 === 3 ? 0 : value));
