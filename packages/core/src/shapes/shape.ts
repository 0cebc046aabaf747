import type { Float, Int, Vec3 } from "@rayfarm/jit";
import type { Part } from "@rayfarm/scene/frame";
import type { CurveForms } from "../bvh/features.js";
import type { Attributes, Uv } from "../geometry/attributes.js";
import type { SurfaceHit } from "./surface.js";

/** The staged side of one kind of shape: what shading needs of it once `bvh/` has found a hit. Its data decides its code. */
export interface Shape {
  readonly type: Part["shape"]["type"];
  /** Of curves. */
  readonly form?: keyof CurveForms;
  /** Whether its vertices move while the shutter is open. */
  readonly deforms?: boolean;
  /** If not, both sets are the first. */
  readonly hasSecondUv: boolean;
  /** If not, its vertex colour is opaque white. */
  readonly hasColors: boolean;
  /** Tangents follow `tangentUvSet`, where the shape has none of its own. */
  surfaceAt(hit: ShapeHit, tangentUvSet: number): SurfaceHit;
  /** Gives a function that emits the look-up, or nothing if the place is on another kind of shape. */
  attributesAt(place: Place): (() => Attributes) | undefined;
}

/** A ray in the world's space, and what it hit. */
export interface ShapeHit {
  origin: Vec3;
  direction: Vec3;
  distance: Float;
  /** On curves, the segment's `Knot`. */
  triangle: Int;
  instance: Int;
  /** False if `instance` is known to be the world's own space. */
  instanced: boolean;
  /** Absent if nothing in the scene is blurred by motion. */
  time: Float | undefined;
}

/** A point of a triangle, of a sphere in its own space, or along a strand's segment. */
export type Place =
  (Uv & { triangle: Int; time?: Float }) | { onSphere: Vec3 } | { instance: Int; knot: Int; u: Float };
