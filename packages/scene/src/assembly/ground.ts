import { toVector } from "../description/values.js";
import type { Instance, Matrix, Mesh, Vector } from "../frame.js";
import {
  add,
  cosDegrees,
  length,
  multiply,
  scaling,
  sinDegrees,
  transformDirection,
  translation,
} from "../math/index.js";
import type { SceneObject } from "../models/model.js";
import { centerOf, sideOf, union } from "./box.js";
import type { CameraRig } from "./camera.js";
import { Extent } from "./extent.js";
import { uprightBasis, type Framing } from "./framing.js";
import { quad, staticObject } from "./shapes.js";

/** The objects and then a ground, which takes the place of their own floor. `instances` are their first pose. */
export function withGround(
  objects: readonly SceneObject[],
  rig: CameraRig,
  instances: readonly Instance[],
  up: "y" | "z" | undefined,
): SceneObject[] {
  const remains = new Map([...(rig.subject?.remains ?? [])].map(([{ id }, parts]) => [id, parts]));
  const standing = objects.map((object, i) => {
    const parts = remains.get(object.id ?? i + 1);
    return parts ? { ...object, parts: () => parts } : object;
  });
  const basis = uprightBasis(rig.framing ? rig.up : up === "z" ? [0, 0, 1] : [0, 1, 0]);
  return [...standing, groundUnder(rig.framing ?? boundsAlong(basis, instances), basis)];
}

/** For a view that was not found by framing. */
function boundsAlong(basis: Matrix, instances: readonly Instance[]): Pick<Framing, "center" | "halfSize"> {
  const box = instances.length > 0 ? union(new Extent(instances).boxes(basis)) : [0, 0, 0, 0, 0, 0];
  return {
    center: transformDirection(basis, centerOf(box)),
    halfSize: [sideOf(box, 0) / 2, sideOf(box, 1) / 2, sideOf(box, 2) / 2],
  };
}

/** A shadow catcher under the subject, a little below it so that it never shares a plane with its base. */
function groundUnder(
  { center, halfSize, shadowRadius }: Pick<Framing, "center" | "halfSize" | "shadowRadius">,
  basis: Matrix,
): SceneObject {
  const radius = length(halfSize) || 1;
  const turned = (x: number, y: number, z: number): Vector => transformDirection(basis, [x, y, z]);
  const middle = add(center, turned(0, -halfSize[1] - 5e-4 * radius, 0));
  const ground = shadowRadius
    ? {
        shape: fadingDisc(),
        transform: multiply(translation(middle), multiply(basis, scaling(toVector(shadowRadius)))),
      }
    : quad(middle, turned(40 * radius, 0, 0), turned(0, 0, -40 * radius));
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
