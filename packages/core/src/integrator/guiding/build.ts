/** Splits training samples into regions by a k-d tree for each facing, and stores each region's mixture. */
import { WORD } from "@rayfarm/jit";
import type { Arena } from "../../runtime/heap.js";
import { FACING, fitMixture, meanOf, RADIANCE, STRIDE, varianceOf, WEIGHT } from "./fit.js";
import { FACINGS, FieldLobe, FieldNode, FieldShapes, LEAF, Region, REGION_BYTES, SHAPES_OFFSET } from "./layout.js";

/** A region is split while it has more samples than this, and has no mixture with fewer than the least. */
const MOST_SAMPLES = 700;
const LEAST_SAMPLES = 24;

/** A node's radiance is judged as if it also had so many visits with that of its parent. */
const PRIOR_VISITS = 30;

/** A fit makes light seem to come from fewer directions than it does, so at least this share is taken to be spread evenly. */
const LEAST_BSDF_SHARE = 0.35;

const MAX_DEPTH = 20;

type Tree = { members: Float32Array } | { axis: number; split: number; children: [Tree, Tree] };

/** Reorders the samples, and gives those whose number at `word` is at most `split`, and the others. */
function partition(samples: Float32Array, word: number, split: number): [Float32Array, Float32Array] {
  let end = 0;
  for (let at = 0; at < samples.length; at += STRIDE) {
    if (samples[at + word] > split) continue;
    for (let own = at; own < at + STRIDE; own++, end++) {
      const other = samples[end];
      samples[end] = samples[own];
      samples[own] = other;
    }
  }
  return [samples.subarray(0, end), samples.subarray(end)];
}

/** At the mean, along the axis of the largest variance. */
function grow(members: Float32Array, depth: number): Tree {
  if (members.length <= MOST_SAMPLES * STRIDE || depth === MAX_DEPTH) return { members };
  const splits = [0, 1, 2].map((axis) => Math.fround(meanOf(members, axis)));
  const variances = splits.map((mean, axis) => varianceOf(members, axis, mean));
  const axis = Math.max(0, variances.indexOf(Math.max(...variances)));
  const [below, above] = partition(members, axis, splits[axis]);
  if (below.length === 0 || above.length === 0) return { members };
  return { axis, split: splits[axis], children: [grow(below, depth + 1), grow(above, depth + 1)] };
}

const leavesOf = (tree: Tree): number =>
  "members" in tree ? 1 : leavesOf(tree.children[0]) + leavesOf(tree.children[1]);

/** Too low a guess would end the best paths, so the parent's can only raise it. */
function radianceOf(visits: Float32Array, parent: number): number {
  let [light, weight] = [0, 1e-30];
  for (let at = 0; at < visits.length; at += STRIDE) {
    light += visits[at + WEIGHT] * visits[at + RADIANCE];
    weight += visits[at + WEIGHT];
  }
  const count = visits.length / STRIDE;
  return Math.max(light / weight, ((light / weight) * count + parent * PRIOR_VISITS) / (count + PRIOR_VISITS));
}

function byFacing(rest: Float32Array): Float32Array[] {
  return Array.from({ length: FACINGS }, (_, facing) => {
    const [own, others] = partition(rest, FACING, facing);
    rest = others;
    return own;
  });
}

/** Gives the field's address. Reorders the visits. */
export function storeField(arena: Arena, samples: Float32Array, visits: Float32Array): number {
  const trees = byFacing(samples.slice()).map((own) => grow(own, 0));
  const leaves = trees.reduce((sum, tree) => sum + leavesOf(tree), 0);
  const field = arena.allocate(2 * leaves * FieldNode.size);
  let [nextNode, nextRegion] = [field + FACINGS * FieldNode.size, arena.allocate(leaves * REGION_BYTES)];
  const { heap } = arena;

  const storeRegion = (members: Float32Array, radiance: number): number => {
    const mixture = members.length < LEAST_SAMPLES * STRIDE ? undefined : fitMixture(members);
    if (mixture === undefined || mixture.lobes.length === 0) return 0;
    const region = nextRegion;
    nextRegion += REGION_BYTES;
    heap.floats.fill(0, region / WORD, nextRegion / WORD);
    const bsdfShare = LEAST_BSDF_SHARE + (1 - LEAST_BSDF_SHARE) * mixture.bsdfShare;
    Region.write(heap, region, { center: mixture.center, radiance, bsdfShare });
    mixture.lobes.forEach(({ axis, parallax, sharpness, weight }, index) => {
      FieldLobe.write(heap, region + Region.size + index * FieldLobe.size, { axis, parallax });
      const shapes =
        index % 2 === 0 ? { sharpness0: sharpness, weight0: weight } : { sharpness1: sharpness, weight1: weight };
      FieldShapes.write(heap, region + SHAPES_OFFSET + (index >> 1) * FieldShapes.size, shapes);
    });
    return region;
  };
  const storeNode = (tree: Tree, address: number, own: Float32Array, parentRadiance: number): void => {
    const radiance = radianceOf(own, parentRadiance);
    if ("members" in tree)
      return FieldNode.write(heap, address, { split: 0, axis: LEAF, next: storeRegion(tree.members, radiance) });
    const next = nextNode;
    nextNode += 2 * FieldNode.size;
    FieldNode.write(heap, address, { split: tree.split, axis: tree.axis, next });
    const sides = partition(own, tree.axis, tree.split);
    tree.children.forEach((child, side) => storeNode(child, next + side * FieldNode.size, sides[side], radiance));
  };
  byFacing(visits).forEach((own, facing) => storeNode(trees[facing], field + facing * FieldNode.size, own, 0));
  return field;
}
