/** Builds the light tree that `tree.ts` walks. */
import { LANES, ROW, WORD } from "@rayfarm/jit";
import type { Vector } from "@rayfarm/scene/frame";
import { add, dot, scale } from "@rayfarm/scene/math";
import type { TreeBuilder } from "../bvh/build.js";
import { LINK_ADDRESS, LinkKind, Node } from "../bvh/layout.js";
import type { Box } from "../geometry/box.js";
import { Arena } from "../runtime/heap.js";
import { type Facing, LightHeader } from "./light.js";
import { Fork, TO_FORK } from "./tree.js";

/** What a branch knows of its lights. Those that shine to all sides count as a `normal` of zero in the mean. */
interface Cluster extends Facing {
  link: number;
  power: number;
}

const ALL_SIDES: Facing = { normal: [0, 0, 0], from: 0 };
const NUMBERS_PER_LIGHT = 12;

/** The lights for a tree. They may be millions, which as objects would fill the JavaScript heap. */
export class TreeLights {
  count = 0;
  /** Whether any shines to one side. */
  oriented = false;
  readonly #numbers: Float64Array;

  constructor(capacity: number) {
    this.#numbers = new Float64Array(NUMBERS_PER_LIGHT * capacity);
  }

  add(address: number, power: number, { low, high }: Box, facing = ALL_SIDES): void {
    const [numbers, at] = [this.#numbers, NUMBERS_PER_LIGHT * this.count++];
    this.oriented ||= facing !== ALL_SIDES;
    numbers[at] = address;
    numbers[at + 1] = power;
    numbers[at + 2] = facing.from;
    for (let axis = 0; axis < 3; axis++) {
      numbers[at + 3 + axis] = facing.normal[axis];
      numbers[at + 6 + axis] = low[axis];
      numbers[at + 9 + axis] = high[axis];
    }
  }

  #vector(at: number): Vector {
    return [this.#numbers[at], this.#numbers[at + 1], this.#numbers[at + 2]];
  }

  boundsOf(index: number): Box {
    return { low: this.#vector(NUMBERS_PER_LIGHT * index + 6), high: this.#vector(NUMBERS_PER_LIGHT * index + 9) };
  }

  clusterOf(index: number): Cluster {
    const at = NUMBERS_PER_LIGHT * index;
    const [link, power, from] = this.#vector(at);
    return { link, power, from, normal: this.#vector(at + 3) };
  }
}

/** A light's link in the tree of boxes is this times its number, from 1. */
const LINK_STEP = ~LINK_ADDRESS + 1;

/** How much of its half diagonal, squared, counts as the least squared distance to a branch's lights. */
const SPREAD = 0.1;

/** Mean normals are shortened by this factor, so that no direction's weight is 0. */
const DEFENSIVE = 0.98;

/** Takes its shape from a tree of the lights' boxes. Gives the root's link. */
export async function buildLightTree(arena: Arena, trees: TreeBuilder, lights: TreeLights): Promise<number> {
  const { heap } = arena;
  const scratch = new Arena(heap);
  const { roots } = await trees.overLinks(scratch, lights.count, (index) => ({
    bounds: lights.boundsOf(index),
    link: (index + 1) * LINK_STEP,
  }));
  const forks = arena.allocate(lights.count * Fork.size);
  let next = forks;
  const { floats, ints } = heap;

  const storeBranch = (node: number, fork: number, { link, power, normal, from }: Cluster): void => {
    const wordOf = (name: keyof typeof Fork.fields, axis = 0): number =>
      (fork + Fork.offsets[name] + axis * ROW) / WORD;
    let radiusSquared = 0;
    for (let axis = 0; axis < 3; axis++) {
      const at = (node + Node.offsets.lowX + 2 * axis * ROW) / WORD;
      const half = (floats[at + LANES] - floats[at]) / 2;
      radiusSquared += half * half;
      floats[wordOf("center", axis)] = floats[at] + half;
      floats[wordOf("halfSize", axis)] = half;
      floats[wordOf("normal", axis)] = DEFENSIVE * normal[axis];
    }
    ints[wordOf("link")] = link;
    floats[wordOf("power")] = power;
    floats[wordOf("leastSquared")] = SPREAD * radiusSquared + 1e-24;
    floats[wordOf("normalSquared")] = DEFENSIVE * DEFENSIVE * dot(normal, normal);
    floats[wordOf("fromSquared")] = Math.max(radiusSquared, from * from);
  };

  const convert = (link: number, parent: number): Cluster => {
    const node = (link & LINK_ADDRESS) >>> 0;
    if ((link & LinkKind.node) === 0) {
      const light = lights.clusterOf(node / LINK_STEP - 1);
      LightHeader.write(heap, light.link, { branch: parent });
      return light;
    }
    const fork = next;
    next += Fork.size;
    floats.fill(0, fork / WORD, next / WORD);
    Fork.write(heap, fork, { parent });
    let [power, normal, from] = [0, ALL_SIDES.normal, 0];
    for (let slot = 0; slot < LANES; slot++) {
      const child = ints[(node + Node.offsets.links) / WORD + slot];
      if (child === 0) continue;
      const cluster = convert(child, fork + slot);
      storeBranch(node + slot * WORD, fork + slot * WORD, cluster);
      power += cluster.power;
      normal = add(normal, scale(cluster.normal, cluster.power));
      from = Math.max(from, cluster.from);
    }
    return { link: fork + TO_FORK, power, normal: scale(normal, 1 / power), from };
  };
  const { link } = convert(roots[0], 0);
  heap.shrink(forks, next - forks);
  scratch.free();
  return link;
}
