import {
  type Bool,
  bool,
  broadcast,
  eachLane,
  type Float,
  float,
  type FloatLike,
  type Int,
  int,
  type IntLike,
  lane,
} from "@rayfarm/jit";
import { loadFloat, ROW, store, struct, type StructView, type Vec3, vec3 } from "@rayfarm/jit";

/**
 * A ray as the box and triangle tests want it, in the world's space or in an instance's. Tests read it by rows, so
 * the plural fields hold one number four times.
 */
export const RaySpace = struct({
  origin: "vec3s",
  inverse: "vec3",
  /** A byte for each axis: the offset, in a node, of the planes that the ray meets first. */
  nearPlanes: "int",
  /** Axes are turned so that the ray runs mostly along z, and then sheared so that it does exactly. */
  shear: "vec3",
  /** A byte for each turned axis: its offset in `origin` and in a leaf's vertex. */
  axes: "int",
  /** The triangle that the ray left, which it cannot hit. */
  skip: "ints",
});

/** Among curves, this takes the place of `shear` and `axes`: the unit direction, and the reciprocal of its length. */
export const CurveRay = struct({ direction: "vec3", scale: "float" });
export const CURVE_RAY_OFFSET = RaySpace.offsets.shear;

/** A ray's kind goes by the lobe that sent it. The sums of these bits say which rays see an instance. */
const KINDS = {
  camera: 1,
  shadow: 2,
  diffuse: 4,
  roughReflection: 8,
  mirror: 16,
  diffuseTransmission: 32,
  roughTransmission: 64,
  refraction: 128,
  volume: 256,
} as const;

export const RayKind = {
  ...KINDS,
  glossy: KINDS.roughReflection | KINDS.mirror,
  transmission: KINDS.diffuseTransmission | KINDS.roughTransmission | KINDS.refraction,
  delta: KINDS.mirror | KINDS.refraction,
  scattered: KINDS.diffuse | KINDS.roughReflection | KINDS.diffuseTransmission | KINDS.roughTransmission | KINDS.volume,
  any: 511,
} as const;

export function rayKindOfSample({ isDelta, isDiffuse }: Record<"isDelta" | "isDiffuse", Bool>, transmitted: Bool): Int {
  const reflected = isDelta.select(int(KINDS.mirror), isDiffuse.select(int(KINDS.diffuse), KINDS.roughReflection));
  return transmitted.select(reflected.shl(Math.log2(KINDS.refraction / KINDS.mirror)), reflected);
}

/** A ray's record is its world space, this, its local space, and its `RayState`. */
export const RayWalk = struct({
  /** The bits of how far the ray reaches, in lengths of its direction. */
  reach: "ints",
  /** The link on top of its stack, and the address of that. */
  link: "int",
  stackTop: "int",
  /** 0 for a miss or a sphere. For a shadow ray, anything but 0 means that it is blocked: see `reportsBlocker`. */
  triangle: "int",
  /** To the nearest hit so far. */
  distance: "float",
});

const RayState = struct({
  direction: "vec3",
  part: "int",
  /** From 0 to 1 over the shutter. */
  time: "float",
  seed: "int",
  sample: "int",
  /** Tells apart the rays of one path. */
  tag: "int",
  hitInstance: "int",
  fromInstance: "int",
  /** The one that the local space belongs to. */
  instance: "int",
  kind: "int",
});

export const WALK_OFFSET = RaySpace.size;
export const LOCAL_SPACE_OFFSET = WALK_OFFSET + RayWalk.size;
const STATE_OFFSET = LOCAL_SPACE_OFFSET + RaySpace.size;
export const RAY_BYTES = STATE_OFFSET + RayState.size;

/** Further than anything, yet finite. */
export const FAR = 1e37;

export const rayWalk = (ray: Int): StructView<typeof RayWalk.fields> => RayWalk.at(ray, WALK_OFFSET);
export const rayState = (ray: Int): StructView<typeof RayState.fields> => RayState.at(ray, STATE_OFFSET);

/** Fills a row of each of four rays with that ray's number. */
function writeSpread(rays: Int, offset: number, values: Float | Int): void {
  eachLane((index) => store(lane(rays, index), values.uniform ? values.spread() : broadcast(values, index), offset));
}

export function writeReach(rays: Int, distance: FloatLike): void {
  writeSpread(rays, WALK_OFFSET + RayWalk.offsets.reach, float(distance));
}

export function reachOf(rays: Int): Float {
  return loadFloat(rays, WALK_OFFSET + RayWalk.offsets.reach);
}

export function skippedBy(rays: Int): Int {
  return loadFloat(rays, RaySpace.offsets.skip).bits();
}

export function originOf(rays: Int): Vec3 {
  const [x, y, z] = [0, 1, 2].map((axis) => loadFloat(rays, RaySpace.offsets.origin + axis * ROW));
  return vec3(x, y, z);
}

export function writeSpace(
  rays: Int,
  offset: number,
  origin: Vec3,
  direction: Vec3,
  skip: IntLike,
  amongCurves = bool(false),
): void {
  const size = direction.abs();
  // Finite, so that 0 · inverse is no NaN; and by comparison, so that −0 acts as +0.
  const backward = direction.components.map((component) => component.lt(0));
  const [x, y, z] = size.components.map((length, axis) => {
    const inverse = length.max(1e-30).reciprocal();
    return backward[axis].select(inverse.neg(), inverse);
  });
  const inverse = vec3(x, y, z);
  const nearPlanes = backward.reduce(
    (bytes, flip, axis) => bytes.or(flip.select(int(ROW << (8 * axis)), 0)),
    int(0x402000),
  );

  const alongX = size.x.gt(size.y).and(size.x.gt(size.z));
  const alongY = size.y.gt(size.z);
  const turn = (v: Vec3): Vec3 => vec3(v.y, v.z, v.x).where(alongX, vec3(v.z, v.x, v.y).where(alongY, v));
  const turned = turn(direction);
  const scale = turn(inverse).z;
  origin.components.forEach((part, axis) => writeSpread(rays, offset + RaySpace.offsets.origin + axis * ROW, part));
  writeSpread(rays, offset + RaySpace.offsets.skip, int(skip));
  const toUnit = direction.length().reciprocal();
  RaySpace.at(rays, offset).write({
    inverse,
    nearPlanes,
    shear: direction.mul(toUnit).where(amongCurves, vec3(turned.x.mul(scale), turned.y.mul(scale), scale)),
    axes: amongCurves.select(toUnit.bits(), alongX.select(0x002010, alongY.select(int(0x100020), 0x201000))),
  });
}

export interface RayStart {
  origin: Vec3;
  direction: Vec3;
  distance: FloatLike;
  kind: IntLike;
  /** The instance that stands for the world's own space. */
  world: Int;
  from?: { instance: Int; triangle: Int };
}

export function startRay(
  rays: Int,
  { origin, direction, distance, kind, world, from }: RayStart,
  { instanced, keepsDirection }: { instanced: boolean; keepsDirection: boolean },
): void {
  writeSpace(rays, 0, origin, direction, from?.triangle ?? 0);
  writeReach(rays, distance);
  if (instanced || keepsDirection) rayState(rays).write({ direction, part: 0 });
  if (instanced) rayState(rays).write({ hitInstance: world, fromInstance: from?.instance ?? 0, instance: world, kind });
}
