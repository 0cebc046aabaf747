import { type FloatLike, type Int, int, type IntLike, ROW, struct, type Vec3, vec3 } from "@rayfarm/jit";

/** A ray as the box and triangle tests want it, in the world's space or in an instance's. Tests read it by rows. */
export const RaySpace = struct({
  origin: "vec3",
  /** A byte for each axis: the offset, in a node, of the planes that the ray meets first. */
  nearPlanes: "int",
  inverse: "vec3",
  /** The instance whose space this is. */
  instance: "int",
  /** Woop, Benthin and Wald 2013: axes are turned so that the ray runs mostly along z, then sheared so it does exactly. */
  turnedOrigin: "vec3",
  /** The triangle that the ray left, which it cannot hit. */
  skip: "int",
  shear: "vec3",
  /** A byte for each turned axis: its offset in a leaf's vertex. */
  axes: "int",
});

/** Bits for which rays see an instance. */
export const RayKind = { camera: 1, delta: 2, scattered: 4, shadow: 8, any: 15 } as const;

/** A ray's record starts with its world space; this follows. */
export const RayState = struct({
  direction: "vec3",
  stackTop: "int",
  /** The weights of the hit triangle's second and third vertices. */
  u: "float",
  v: "float",
  /** 0 for a miss or a sphere. For a shadow ray, anything but 0 means that it is blocked. */
  triangle: "int",
  /** How far the ray reaches, in lengths of `direction`: in the end, to the hit. */
  distance: "float",
  hitInstance: "int",
  fromInstance: "int",
  part: "int",
  kind: "int",
  /** From 0 to 1 over the shutter. */
  time: "float",
  seed: "int",
  sample: "int",
  /** For the ray's owner. */
  tag: "int",
});

export const STATE_OFFSET = RaySpace.size;
export const LOCAL_SPACE_OFFSET = STATE_OFFSET + RayState.size;
export const RAY_BYTES = LOCAL_SPACE_OFFSET + RaySpace.size;

/** Further than anything, yet finite. */
export const FAR = 1e37;

export const rayState = (ray: Int): ReturnType<typeof RayState.at> => RayState.at(ray, STATE_OFFSET);

export function writeSpace(
  ray: Int,
  offset: number,
  origin: Vec3,
  direction: Vec3,
  instance: IntLike,
  skip: IntLike,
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
  RaySpace.at(ray, offset).write({
    origin,
    nearPlanes,
    inverse,
    instance,
    turnedOrigin: turn(origin),
    skip,
    shear: vec3(turned.x.mul(scale), turned.y.mul(scale), scale),
    axes: alongX.select(0x002010, alongY.select(int(0x100020), 0x201000)),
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
  ray: Int,
  { origin, direction, distance, kind, world, from }: RayStart,
  instanced: boolean,
): void {
  writeSpace(ray, 0, origin, direction, world, from?.triangle ?? 0);
  rayState(ray).write({ direction, stackTop: 0, u: 0, v: 0, triangle: 0, distance });
  if (instanced) rayState(ray).write({ hitInstance: world, fromInstance: from?.instance ?? 0, part: 0, kind });
}
