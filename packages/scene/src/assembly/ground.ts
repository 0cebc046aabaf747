import { toVector } from "../description/values.js";
import type { Instance, Mesh } from "../frame.js";
import { add, cosDegrees, IDENTITY, length, multiply, scaling, sinDegrees, translation } from "../math/index.js";
import type { SceneObject } from "../models/model.js";
import { centerOf, sideOf, union } from "./box.js";
import type { CameraRig } from "./camera.js";
import { Extent } from "./extent.js";
import type { Framing } from "./framing.js";
import { quad, staticObject } from "./shapes.js";

/** The objects and then a ground, which takes the place of their own floor. `instances` are their first pose. */
export function withGround(
  objects: readonly SceneObject[],
  rig: CameraRig,
  instances: readonly Instance[],
): SceneObject[] {
  const remains = new Map([...(rig.subject?.remains ?? [])].map(([{ id }, parts]) => [id, parts]));
  const standing = objects.map((object, i) => {
    const parts = remains.get(object.id ?? i + 1);
    return parts ? { ...object, parts: () => parts } : object;
  });
  return [...standing, groundUnder(rig.framing ?? boundsOf(instances))];
}

/** For a view that was not found by framing. */
function boundsOf(instances: readonly Instance[]): Pick<Framing, "center" | "halfSize"> {
  const box = instances.length > 0 ? union(new Extent(instances).boxes(IDENTITY)) : [0, 0, 0, 0, 0, 0];
  return { center: centerOf(box), halfSize: [sideOf(box, 0) / 2, sideOf(box, 1) / 2, sideOf(box, 2) / 2] };
}

/** A shadow catcher under the subject, a little below it so that it never shares a plane with its base. */
function groundUnder({
  center,
  halfSize,
  shadowRadius,
}: Pick<Framing, "center" | "halfSize" | "shadowRadius">): SceneObject {
  const radius = length(halfSize) || 1;
  const middle = add(center, [0, -halfSize[1] - 5e-4 * radius, 0]);
  const ground = shadowRadius
    ? { shape: fadingDisc(), transform: multiply(translation(middle), scaling(toVector(shadowRadius))) }
    : quad(middle, [40 * radius, 0, 0], [0, 0, -40 * radius]);
  return staticObject(ground, { type: "shadow-catcher" });
}

const [RINGS, SPOKES] = [12, 48];
/** The share of the disc's radius within which a shadow has its full strength. */
const FADE_START = 0.4;

/** A level disc of radius 1 whose alpha eases to 0 at its edge, so that a picture's border never cuts a shadow off. */
function fadingDisc(): Mesh {
  const [positions, colors, indices]: number[][] = [[], [], []];
  for (let ring = 0; ring <= RINGS; ring++) {
    const faded = Math.max(0, (ring - 1) / (RINGS - 1));
    const radius = ring === 0 ? 0 : FADE_START + (1 - FADE_START) * faded;
    for (let spoke = 0; spoke < SPOKES; spoke++) {
      const angle = (360 * spoke) / SPOKES;
      positions.push(radius * sinDegrees(angle), 0, radius * cosDegrees(angle));
      colors.push(1, 1, 1, 1 - faded * faded * (3 - 2 * faded));
      const [here, next] = [ring * SPOKES + spoke, ring * SPOKES + ((spoke + 1) % SPOKES)];
      if (ring > 0) indices.push(here - SPOKES, here, next);
      if (ring > 1) indices.push(here - SPOKES, next, next - SPOKES);
    }
  }
  return {
    type: "mesh",
    positions: Float32Array.from(positions),
    colors: Float32Array.from(colors),
    indices: Uint32Array.from(indices),
  };
}
