import type { Matrix } from "../../frame.js";
import { checkLimit, LIMITS } from "../../limits.js";
import { IDENTITY, multiply } from "../../math/index.js";
import { byMoment, getOrInsert } from "../../cache.js";
import type { Accessors } from "./accessors.js";
import type { Channel } from "./clips.js";
import type { GltfFile } from "./file.js";
import type { Pointers } from "./pointers.js";
import { readTrack, type Track } from "./tracks.js";

/** Each node's parent, or -1. Refuses what is not a forest. */
export function findParents(file: GltfFile): Int32Array {
  const { nodes } = file.json;
  const parents = new Int32Array(nodes.length).fill(-1);
  nodes.forEach(({ children = [] }, parent) => {
    for (const child of children) {
      file.get("nodes", child);
      if (parents[child] >= 0) throw file.damaged(`nodes[${child}] has two parents, which glTF does not allow.`);
      parents[child] = parent;
    }
  });
  let level = [...nodes.keys()].filter((node) => parents[node] < 0);
  let reached = 0;
  for (let depth = 1; level.length > 0; depth++) {
    checkLimit(file.label, depth, "levels of nodes", LIMITS.nodeDepth);
    reached += level.length;
    level = level.flatMap((node) => nodes[node].children ?? []);
  }
  if (reached < nodes.length) throw file.damaged("a node is its own ancestor.");
  return parents;
}

/** The nodes of the file's default scene, else of its first, else of the whole file; and those that are ever shown. */
export function sceneNodes(
  file: GltfFile,
  parents: Int32Array,
  pointers: Pointers,
): { all: number[]; shown: number[] } {
  const { nodes, scenes, scene = 0 } = file.json;
  const roots = scenes.length > 0 ? file.get("scenes", scene).nodes : [...nodes.keys()].filter((i) => parents[i] < 0);
  const all = new Set<number>();
  const shown: number[] = [];
  const visit = (index: number, isParentShown: boolean): void => {
    const node = file.get("nodes", index);
    const { children = [], extensions } = node;
    if (all.has(index)) return;
    all.add(index);
    const isShown =
      isParentShown && (extensions?.KHR_node_visibility?.visible !== false || pointers.animates(node, "extensions"));
    if (isShown) shown.push(index);
    for (const child of children) visit(child, isShown);
  };
  for (const root of roots) visit(root, true);
  return { all: [...all], shown };
}

/** Whether a node is shown at any time; nothing if neither it nor any ancestor has its visibility animated. */
export function visibilityOf(
  pointers: Pointers,
  parents: Int32Array,
  accessors: Accessors,
): (node: number) => ((seconds: number) => boolean) | undefined {
  type Visibility = ((seconds: number) => boolean) | undefined;
  const known = new Map<number, Visibility>();
  const of = (index: number): Visibility =>
    getOrInsert(known, index, () => {
      const [node, above] = [pointers.file.get("nodes", index), parents[index] < 0 ? undefined : of(parents[index])];
      if (!pointers.animates(node, "extensions")) return above;
      const own = pointers.play(node, accessors, ({ extensions }) => extensions?.KHR_node_visibility?.visible === true);
      return (seconds) => own(seconds) && (above?.(seconds) ?? true);
    });
  return of;
}

/** Scales, then rotates by a quaternion of any length, then translates. */
export function compose(
  translation: ArrayLike<number> = [0, 0, 0],
  rotation: ArrayLike<number> = [0, 0, 0, 1],
  scale: ArrayLike<number> = [1, 1, 1],
): Matrix {
  const [x, y, z, w] = [rotation[0], rotation[1], rotation[2], rotation[3]];
  const squared = x * x + y * y + z * z + w * w;
  const k = squared > 1e-30 ? 2 / squared : 0;
  // prettier-ignore
  return [
    (1 - k * (y * y + z * z)) * scale[0], k * (x * y - z * w) * scale[1], k * (x * z + y * w) * scale[2], translation[0],
    k * (x * y + z * w) * scale[0], (1 - k * (x * x + z * z)) * scale[1], k * (y * z - x * w) * scale[2], translation[1],
    k * (x * z - y * w) * scale[0], k * (y * z + x * w) * scale[1], (1 - k * (x * x + y * y)) * scale[2], translation[2],
  ];
}

/** From glTF's 16 numbers, which go column by column. */
export function fromColumnMajor(m: ArrayLike<number>): Matrix {
  return [m[0], m[4], m[8], m[12], m[1], m[5], m[9], m[13], m[2], m[6], m[10], m[14]];
}

type Tracks = Partial<Record<string, Track>>;

/** More than a frame's motion blur asks about. */
const MOMENTS_KEPT = 12;

/** Where each node is, and how its morph targets are weighted, at any time. */
export class Poses {
  private readonly tracks = new Map<number, Tracks>();
  private readonly moving = new Map<number, boolean>();
  private readonly still = new Map<number, Matrix>();
  private readonly moment = byMoment(() => new Map<number, Matrix>(), MOMENTS_KEPT);

  constructor(
    private readonly file: GltfFile,
    private readonly parents: Int32Array,
    accessors: Accessors,
    channels: Channel[],
  ) {
    for (const channel of channels) {
      const { node, path } = channel;
      if (node === undefined) continue;
      const width = path === "weights" ? 1 : path === "rotation" ? 4 : 3;
      getOrInsert(this.tracks, node, (): Tracks => ({}))[path] ??= readTrack(file, accessors, channel, width);
    }
  }

  moves(node: number): boolean {
    if (node < 0 || this.tracks.size === 0) return false;
    return getOrInsert(this.moving, node, () => {
      const { translation, rotation, scale } = this.tracks.get(node) ?? {};
      return [translation, rotation, scale].some((track) => track?.varies) || this.moves(this.parents[node]);
    });
  }

  weights(node: number): Track | undefined {
    return this.tracks.get(node)?.weights;
  }

  world(node: number, seconds: number): Matrix {
    if (node < 0) return IDENTITY;
    return getOrInsert(this.moves(node) ? this.moment(seconds) : this.still, node, () => {
      const parent = this.parents[node];
      return parent < 0 ? this.local(node, seconds) : multiply(this.world(parent, seconds), this.local(node, seconds));
    });
  }

  private local(index: number, seconds: number): Matrix {
    const node = this.file.get("nodes", index);
    const { translation, rotation, scale } = this.tracks.get(index) ?? {};
    if (node.matrix && !translation && !rotation && !scale) return fromColumnMajor(node.matrix);
    return compose(
      translation?.at(seconds) ?? node.translation,
      rotation?.at(seconds) ?? node.rotation,
      scale?.at(seconds) ?? node.scale,
    );
  }
}
