/** Motion blur of meshes whose vertices move. */
import { getOrInsert } from "../cache.js";
import type { Mesh, Part, Pose } from "../frame.js";
import type { SceneObject } from "../models/model.js";
import { MOTION_ATTRIBUTES } from "../passes.js";

/** Each interval between two poses takes a tree of its own. So the larger a mesh, the fewer it gets, down to two. */
const MOST_POSED_TRIANGLES = 400_000;

/** A pose is left out if no vertex is further from where its neighbours would put it than this share of the longest way. */
const TOLERANCE = 0.01;

const isPoseOf = (mesh: Part["shape"], other: Part["shape"] | undefined): other is Mesh =>
  mesh.type === "mesh" &&
  other?.type === "mesh" &&
  other.indices === mesh.indices &&
  other.positions.length === mesh.positions.length;

/** The parts of each animated object. A mesh keeps only its last pose, so all its copies are asked for one time first. */
export function blurAll(
  objects: readonly SceneObject[],
  seconds: number,
  shutter: readonly number[],
  neighbors: readonly number[],
): (readonly Part[] | undefined)[] {
  const inMotion = (parts: readonly Part[], partsAt: SceneObject["parts"]): readonly Part[] =>
    withVertexMotion(
      shutter.length > 0 ? blurredParts(parts, partsAt, shutter) : parts,
      neighbors.map((moment) => partsAt(moment)),
    );
  const known = new Map<readonly Part[], readonly Part[]>();
  return objects
    .map(({ animated, parts }) => (animated ? parts(seconds) : undefined))
    .map((parts, i) => parts && getOrInsert(known, parts, () => inMotion(parts, objects[i].parts)));
}

/** The parts in mid-shutter, with their `motion` if they deform. `shutter` has a power of two of intervals. */
function blurredParts(
  parts: readonly Part[],
  partsAt: SceneObject["parts"],
  shutter: readonly number[],
): readonly Part[] {
  const triangles = parts.reduce((sum, { shape }) => sum + (shape.type === "mesh" ? shape.indices.length / 3 : 0), 0);
  let times = shutter;
  while (times.length > 3 && (times.length - 1) * triangles > MOST_POSED_TRIANGLES) times = everyOther(times);
  const moments = times.map((seconds, at) => (2 * at + 1 === times.length ? parts : partsAt(seconds)));
  if (moments.every((others) => others === parts)) return parts;
  if (!moments.every((others) => parts.every(({ shape }, i) => isPoseOf(shape, others.at(i)?.shape)))) return parts;

  let poses = moments.map((others) => others.map(({ shape }) => shape as Mesh));
  const travel = Math.max(...poses.slice(1).map((pose) => farthest(pose, poses[0], poses[0])));
  if (travel === 0) return parts;
  const isBetweenNeighbours = (pose: Mesh[], at: number): boolean =>
    at % 2 === 0 || farthest(pose, poses[at - 1], poses[at + 1]) <= TOLERANCE * travel;
  while (poses.length > 2 && poses.every(isBetweenNeighbours)) poses = everyOther(poses);
  return parts.map((part, i) => {
    const motion = poses.map((pose): Pose => ({ positions: pose[i].positions, normals: pose[i].normals }));
    return { ...part, shape: { ...(part.shape as Mesh), motion } };
  });
}

/** The parts, with the `MOTION_ATTRIBUTES` that lead to those of two other moments if they deform. */
function withVertexMotion(parts: readonly Part[], moments: (readonly Part[])[]): readonly Part[] {
  const moved = parts.map((part, i) => {
    const mesh = part.shape as Mesh;
    const others = moments.map((each) => each.at(i)?.shape).map((other) => (isPoseOf(mesh, other) ? other : mesh));
    if (others.every(({ positions }) => positions === mesh.positions)) return part;
    const offsets = others.map(({ positions }, side): [string, Float32Array] => [
      MOTION_ATTRIBUTES[side],
      positions.map((x, at) => x - mesh.positions[at]),
    ]);
    return { ...part, shape: { ...mesh, attributes: { ...mesh.attributes, ...Object.fromEntries(offsets) } } };
  });
  return moved.every((part, i) => part === parts[i]) ? parts : moved;
}

const everyOther = <Item>(items: readonly Item[]): Item[] => items.filter((_, at) => at % 2 === 0);

/** The most by which any coordinate differs from the mean of those in two other poses. */
function farthest(pose: Mesh[], before: Mesh[], after: Mesh[]): number {
  let most = 0;
  pose.forEach(({ positions }, part) => {
    const [a, b] = [before[part].positions, after[part].positions];
    for (let i = 0; i < positions.length; i++) most = Math.max(most, Math.abs(positions[i] - (a[i] + b[i]) / 2));
  });
  return most;
}

/** A mesh without its `motion`, as it is at a share of the time that its poses span. */
export function posedAt({ motion, ...mesh }: Mesh, share: number): Mesh {
  if (!motion) return mesh;
  const position = share * (motion.length - 1);
  // Times are rounded on their way from frames to seconds.
  if (Math.abs(position - Math.round(position)) < 1e-6) return { ...mesh, ...motion[Math.round(position)] };
  const [from, to] = [motion[Math.floor(position)], motion[Math.ceil(position)]];
  const blend = (a: Float32Array, b: Float32Array): Float32Array => a.map((x, i) => x + (b[i] - x) * (position % 1));
  const normals = from.normals && to.normals ? blend(from.normals, to.normals) : mesh.normals;
  return { ...mesh, positions: blend(from.positions, to.positions), normals };
}
