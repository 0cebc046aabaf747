import type { Instance, Material, Mesh, Placement, Sphere, Vector } from "@rayfarm/scene/frame";
import { RayKind } from "../bvh/ray.js";
import type { MaterialInputs, Shader } from "../materials/material.js";
import { centerOf, diagonalOf, placedBounds, union } from "./box.js";

/** A scene's material, or one that the tracer makes for itself. */
export type Look = Material | { type: "own"; name: string; define: (inputs: MaterialInputs) => Shader };

/** Something that rays can hit: an instance of the scene, or a light's ball. */
export interface Body extends Placement {
  parts: readonly { shape: Mesh | Sphere; material: Look }[];
  id: number;
  animated: boolean;
  /** Bits of `RayKind`. */
  visibleTo: number;
}

/** Shadow catchers become bodies of their own, since only the camera sees them. */
export function bodiesOf(instances: readonly Instance[]): Body[] {
  const bodies: Body[] = [];
  for (const { parts: all, transform, motion, id, animated: moves } of instances) {
    const animated = moves || motion !== undefined;
    for (const catches of [false, true]) {
      const parts = all.filter(
        ({ shape, material }) =>
          (material.type === "shadow-catcher") === catches && (shape.type === "sphere" || shape.indices.length > 0),
      );
      const visibleTo = catches ? RayKind.camera : RayKind.any;
      if (parts.length > 0) bodies.push({ parts, transform, motion, id, animated, visibleTo });
    }
  }
  return bodies;
}

export function boundsOfBody(body: Body): ReturnType<typeof placedBounds> {
  return body.parts.map(({ shape }) => placedBounds(shape, body)).reduce(union);
}

/** Looking at more bodies than this would not find a better origin. */
const ORIGIN_SAMPLE = 1000;

/**
 * The point that the tracer takes as its origin, so that 32-bit floats are finest where the detail is: amid the
 * smaller half of the bodies. It stays put from frame to frame unless everything moves.
 */
export function chooseOrigin(bodies: readonly Body[]): Vector {
  const still = bodies.filter(({ animated }) => !animated);
  const all = still.length > 0 ? still : bodies;
  const stride = Math.ceil(all.length / ORIGIN_SAMPLE);
  const boxes = all.filter((_, index) => index % stride === 0).map(boundsOfBody);
  boxes.sort((a, b) => diagonalOf(a) - diagonalOf(b));
  const centers = boxes.slice(0, Math.ceil(boxes.length / 2)).map(centerOf);
  const median = (axis: number): number =>
    centers
      .map((center) => center[axis])
      .sort((a, b) => a - b)
      .at(centers.length >> 1) ?? 0;
  return [median(0), median(1), median(2)];
}

export function movedBy<T extends Placement>(placed: T, [x, y, z]: Vector): T {
  const move = (matrix: readonly number[]): number[] => {
    const moved = [...matrix];
    moved[3] += x;
    moved[7] += y;
    moved[11] += z;
    return moved;
  };
  return { ...placed, transform: move(placed.transform), motion: placed.motion?.map(move) };
}
