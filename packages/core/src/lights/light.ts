import { type Bool, type Fields, type Float, type HostFields, type Int, int, struct } from "@rayfarm/jit";
import type { StagedFields, Struct, Vec3 } from "@rayfarm/jit";
import type { SceneObject } from "../geometry/scene-object.js";
import type { Box } from "../geometry/box.js";
import type { SurfaceProbe } from "../shading/variants.js";

/** The point that is being lit. */
export interface Receiver {
  position: Vec3;
  /** Light from behind it is not wanted, unless it `transmits`. */
  normal: Vec3;
  transmits: Bool;
  /** Absent if nothing in the scene is blurred by motion. */
  time: Float | undefined;
  /** Leaves out what glows but also scatters light, as parts of models do. */
  lampsOnly?: boolean;
}

export interface LightSample {
  /** A unit vector toward the light. */
  direction: Vec3;
  /** How far a shadow ray goes: short of the light's own surface. 0 if nothing casts shadows from it. */
  distance: Float;
  /** Radiance divided by the density. */
  weight: Vec3;
  /** Per solid angle. Infinite if no scattered ray can find the light. */
  pdf: Float;
}

/** Where a scattered ray met a light's surface. */
export interface LightHit {
  position: Vec3;
  normal: Vec3;
}

/** The staged side of one kind of light. `light` holds the fields of its record, which has at most `LIGHT_FIELDS` bytes. */
export interface LightKind<F extends Fields = Fields> {
  readonly name: string;
  readonly record: Struct<F>;
  /** `u` and `v` are uniform in [0, 1). */
  sample(light: StagedFields<F>, receiver: Receiver, u: Float, v: Float, surfaces: SurfaceProbe): LightSample;
  /** For a light with a surface: the density with which `sample` gives that point. */
  pdf?(light: StagedFields<F>, receiver: Receiver, hit: LightHit): Float;
  /** For a distant light with a size: what a ray that leaves the scene sees of it, and the density of `sample` there. */
  seen?(light: StagedFields<F>, direction: Vec3): { radiance: Vec3; pdf: Float };
}

/** One light, as the host describes it. */
export interface LightEntry<F extends Fields = Fields> {
  kind: LightKind<F>;
  fields: HostFields<F>;
  /** About the irradiance that it gives, at distance 1 if it has bounds. It is sampled in proportion. */
  power: number;
  /** Absent for a distant light. */
  bounds?: Box;
  /** Anything of it that rays can hit. */
  objects?: SceneObject[];
}

/** Each light's record starts with this, and its kind's fields follow. */
export const LightHeader = struct({
  kind: "int",
  /** Its `Branch` in the light tree; 0 if it is not there. */
  branch: "int",
  /** For a distant light: the chance of choosing it, and that of choosing an earlier one. */
  chance: "float",
  before: "float",
});

const LIGHT_FIELDS = 80;
export const LIGHT_BYTES = LightHeader.size + LIGHT_FIELDS;

/** Lights that are sampled together, with one shadow ray at each scattering. */
export interface LightGroup {
  /** One of several samples is kept, by what it would give. This many are drawn at a path's first vertex, and later. */
  readonly candidates: readonly [first: number, later: number];
  readonly distant: boolean;
  /** False if it is one light, and has no use for `u.z`. */
  readonly choosesLights: boolean;
  /** `u.x` and `u.y` are stratified together, and `u.z` is for choosing a light. */
  sample(receiver: Receiver, u: Vec3): LightSample;
}

export function candidatesAt({ candidates: [first, later] }: LightGroup, depth: Int): Int {
  return depth.eq(0).select(int(first), later);
}
