import { type Bool, type Fields, type Float, type HostFields, type Int, int, type IntLike, struct } from "@rayfarm/jit";
import type { StagedFields, Struct, Vec3 } from "@rayfarm/jit";
import type { Mesh, Vector } from "@rayfarm/scene/frame";
import type { SceneObject } from "../geometry/scene-object.js";
import type { Box } from "../geometry/box.js";
import type { SurfaceProbe } from "../shading/variants.js";

/** A shadow ray stops this much of the way to a light, which covers rounding along the ray. */
export const SHADOW_REACH = 1 - 1 / (1 << 14);

/** The point that is being lit. */
export interface Receiver {
  position: Vec3;
  /** Light from behind it is not wanted, unless it `transmits`. */
  normal: Vec3;
  transmits: Bool;
  /** How many vertices lie before it on its path. */
  depth: Int;
  /** Absent if nothing in the scene is blurred by motion. */
  time: Float | undefined;
  /** Leaves out what emits but also scatters light, as parts of models do. */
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
  /** Bits of `RAY_TYPES`, for the scatterings that get it. Absent: all. */
  visibleTo?: Int;
  /** The number of its group among the film's light groups. Absent: 0. */
  group?: Int;
}

/** Where a scattered ray met a light's surface. */
export interface LightHit {
  position: Vec3;
  normal: Vec3;
}

/** What a ray sees of a light that it passes through. The radiance is 0 for a miss, and the rest then means nothing. */
export interface LightCrossing {
  distance: Float;
  radiance: Vec3;
  /** The density with which `sample` gives the ray's direction. */
  pdf: Float;
  /** Bits of `RAY_TYPES`. Absent: all but the camera. */
  visibleTo?: Int;
  group?: Int;
}

/** Is told each term of a sum of light, with its `group`. */
export interface LightTally {
  add(light: Vec3, group?: IntLike): void;
}

/** The staged side of one kind of light. `light` holds the fields of its record. */
export interface LightKind<F extends Fields = Fields> {
  /** Lights of one name share their code. */
  readonly name: string;
  readonly record: Struct<F>;
  /** Whether its results have `visibleTo`, and whether that includes the camera. */
  readonly restricted?: boolean;
  readonly seenByCamera?: boolean;
  /** Whether they have a `group`. */
  readonly grouped?: boolean;
  /** `u` and `v` are uniform in [0, 1). */
  sample(light: StagedFields<F>, receiver: Receiver, u: Float, v: Float, surfaces: SurfaceProbe): LightSample;
  /** For a light with a surface: the density with which `sample` gives that point. */
  pdf?(light: StagedFields<F>, receiver: Receiver, hit: LightHit): Float;
  /** For a light that has a size but blocks nothing, near or distant: what a ray from the receiver sees of it. */
  intersect?(light: StagedFields<F>, receiver: Receiver, direction: Vec3, surfaces: SurfaceProbe): LightCrossing;
}

/** Of a flat light that shines to one side. */
export interface Facing {
  normal: Vector;
  /** Nearer than this, its back may be seen too: inside a closed mesh. */
  from: number;
}

/** One light, as the host describes it. */
export interface LightEntry<F extends Fields = Fields> {
  kind: LightKind<F>;
  fields: Required<HostFields<F>>;
  /** About the irradiance that it gives, at distance 1 if it has bounds. It is sampled in proportion. */
  power: number;
  /** Whether its own fields already say that it casts no shadows, if it does not. */
  omitsShadows?: boolean;
  /** The shape among its `objects` that only holds its pattern. */
  card?: Mesh;
  /** Absent for a distant light. */
  bounds?: Box;
  facing?: Facing;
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

export const recordBytesOf = ({ record }: { record: { size: number } }): number => LightHeader.size + record.size;

/** What a derived kind does to the results of the kind beneath it. */
interface Adjustments {
  sample(sample: LightSample): LightSample;
  hit(hit: LightCrossing, direction: Vec3): LightCrossing;
}

/** The same light, of a kind that has more fields and adjusts its results by them. */
export function deriveKind<F extends Fields, More extends Fields>(
  entry: LightEntry<F>,
  name: string,
  more: Struct<More>,
  fields: Required<HostFields<More>>,
  adjust: (light: StagedFields<More>, receiver: Receiver, surfaces: SurfaceProbe) => Adjustments,
): LightEntry<F> {
  const base = entry.kind;
  const clash = Object.keys(more.fields).find((field) => field in base.record.fields);
  if (clash !== undefined)
    throw new Error(`The light kinds "${name}" and "${base.name}" both have the field ${clash}.`);
  const by = (light: unknown, receiver: Receiver, surfaces: SurfaceProbe): Adjustments =>
    adjust(light as StagedFields<More>, receiver, surfaces);
  const intersect = base.intersect?.bind(base);
  const kind: LightKind<F> = {
    ...base,
    name: `${name} ${base.name}`,
    record: struct({ ...base.record.fields, ...more.fields }) as unknown as Struct<F>,
    sample: (light, receiver, u, v, surfaces) =>
      by(light, receiver, surfaces).sample(base.sample(light, receiver, u, v, surfaces)),
    intersect:
      intersect &&
      ((light, receiver, toward, surfaces) =>
        by(light, receiver, surfaces).hit(intersect(light, receiver, toward, surfaces), toward)),
  };
  return { ...entry, kind, fields: { ...entry.fields, ...fields } };
}

/** Lights that are sampled together, with one shadow ray at each scattering. */
export interface LightGroup {
  /** For resampled importance sampling: how many samples are drawn at a path's first vertex, and later, to keep one. */
  readonly candidates: readonly [first: number, later: number];
  readonly distant: boolean;
  /** Whether its samples have `visibleTo`. */
  readonly restricted: boolean;
  /** `u.x` and `u.y` are stratified together, and `u.z` is for choosing a light, or a part of the sky. `index` counts the candidates, where all are drawn. */
  sample(receiver: Receiver, u: Vec3, index?: Int): LightSample;
}

export function candidatesAt({ candidates: [first, later] }: LightGroup, depth: Int): Int {
  return depth.eq(0).select(int(first), later);
}
