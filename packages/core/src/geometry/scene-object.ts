import type { Instance, Material, Part, Placement, Vector } from "@rayfarm/scene/frame";
import { RayKind } from "../bvh/ray.js";
import type { Glass, MaterialInputs, Shader } from "../materials/material.js";
import { centerOf, diagonalOf, placedBounds, union } from "./box.js";
import { PartFlag } from "./part-flags.js";

/** A scene's material, or one that the tracer makes for itself. */
export type ObjectMaterial = Material | { type: "own"; name: string; define: (inputs: MaterialInputs) => Shader };

export interface ObjectPart {
  shape: Part["shape"];
  material: ObjectMaterial;
  materialName?: string;
  /** Bits of `PartFlag`. */
  flags?: number;
  /** The material that fills it. */
  medium?: ObjectMaterial;
  /** What is inside it, if it bounds solid glass. */
  solid?: NonNullable<Glass["interior"]> & { closed: boolean };
}

/** Something that rays can hit: an instance of the scene, or a light's ball. */
export interface SceneObject extends Placement, Pick<Instance, "name" | "asset" | "group" | "neighbors"> {
  parts: readonly ObjectPart[];
  id: number;
  animated: boolean;
  /** Bits of `RayKind`. */
  visibleTo: number;
  attributes?: Instance["attributes"];
}

/** Whether it moves or deforms while the shutter is open. */
export const isBlurred = ({ motion, parts: [{ shape }] }: Pick<SceneObject, "motion" | "parts">): boolean =>
  motion !== undefined || (shape.type === "mesh" && shape.motion !== undefined);

const isVisible = ({ shape }: Part): boolean => shape.type !== "mesh" || shape.indices.length > 0;

/** Empty meshes are left out. */
export function objectsOf(instances: readonly Instance[]): SceneObject[] {
  const objects: SceneObject[] = [];
  for (const instance of instances) {
    const { parts: all, transform, motion, id, animated, holdout, visibleTo: rays, attributes } = instance;
    const { name, asset, group, neighbors } = instance;
    const visible = all.every(isVisible) ? all : all.filter(isVisible);
    if (visible.length === 0) continue;
    const parts = holdout === true ? visible.map((part) => ({ ...part, flags: PartFlag.holdout })) : visible;
    const visibleTo = rays?.reduce((bits, ray) => bits | RayKind[ray], 0) ?? RayKind.any;
    objects.push({
      parts,
      transform,
      motion,
      id,
      animated: animated || isBlurred({ parts, motion }),
      visibleTo,
      attributes,
      name,
      asset,
      group,
      neighbors,
    });
  }
  return objects;
}

export function boundsOfObject(object: SceneObject): ReturnType<typeof placedBounds> {
  return object.parts.map(({ shape }) => placedBounds(shape, object)).reduce(union);
}

/** Looking at more objects than this would not find a better origin. */
const ORIGIN_SAMPLE = 1000;

/**
 * The point that the tracer takes as its origin, so that 32-bit floats are finest where the detail is: amid the
 * smaller half of the objects. It stays put from frame to frame unless everything moves.
 */
export function chooseOrigin(objects: readonly SceneObject[]): Vector {
  const still = objects.filter(({ animated }) => !animated);
  const all = still.length > 0 ? still : objects;
  const stride = Math.ceil(all.length / ORIGIN_SAMPLE);
  const boxes = all.filter((_, index) => index % stride === 0).map(boundsOfObject);
  boxes.sort((a, b) => diagonalOf(a) - diagonalOf(b));
  const centers = boxes.slice(0, Math.ceil(boxes.length / 2)).map(centerOf);
  const median = (axis: number): number =>
    centers
      .map((center) => center[axis])
      .sort((a, b) => a - b)
      .at(centers.length >> 1) ?? 0;
  return [median(0), median(1), median(2)];
}

export function movedBy<T extends Placement & Pick<Instance, "neighbors">>(placed: T, [x, y, z]: Vector): T {
  const move = (matrix: readonly number[]): number[] => {
    const moved = [...matrix];
    moved[3] += x;
    moved[7] += y;
    moved[11] += z;
    return moved;
  };
  return {
    ...placed,
    transform: move(placed.transform),
    motion: placed.motion?.map(move),
    neighbors: placed.neighbors?.map(move),
  };
}
