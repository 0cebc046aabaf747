/**
 * Chooses among any number of lights by about what each gives a point, in a few steps: after Conty Estevez and Kulla
 * 2018, "Importance Sampling of Many Lights with Adaptive Tree Splitting", with four branches to a fork.
 */
import {
  eachLane,
  type Float,
  float,
  type Int,
  int,
  LANES,
  loadInt,
  repeatWhile,
  struct,
  variable,
  WORD,
} from "@rayfarm/jit";
import type { TreeBuilder } from "../bvh/build.js";
import { LINK_ADDRESS, LinkKind, Node } from "../bvh/layout.js";
import type { Box } from "../geometry/box.js";
import { Arena } from "../runtime/heap.js";
import { LightHeader, type Receiver } from "./light.js";

/** A fork is four of these, and then the address of the branch that leads to it. */
const Branch = struct({ center: "vec3", power: "float", halfSize: "vec3", link: "int" });
const PARENT = LANES * Branch.size;
const FORK_BYTES = PARENT + 32;

/** Set in a link that leads to a fork, not to a light. A branch is named by its fork plus its slot. */
const TO_FORK = 4;
const SLOT = 3;

const NUMBERS_PER_LIGHT = 8;

/** The lights for a tree. They may be millions, which as objects would fill the JavaScript heap. */
export class TreeLights {
  count = 0;
  readonly #numbers: Float64Array;

  constructor(capacity: number) {
    this.#numbers = new Float64Array(NUMBERS_PER_LIGHT * capacity);
  }

  add(address: number, power: number, { low, high }: Box): void {
    const [numbers, at] = [this.#numbers, NUMBERS_PER_LIGHT * this.count++];
    numbers[at] = address;
    numbers[at + 1] = power;
    for (let axis = 0; axis < 3; axis++) {
      numbers[at + 2 + axis] = low[axis];
      numbers[at + 5 + axis] = high[axis];
    }
  }

  at(index: number): { address: number; power: number; bounds: Box } {
    const n = this.#numbers;
    const at = NUMBERS_PER_LIGHT * index;
    const bounds: Box = { low: [n[at + 2], n[at + 3], n[at + 4]], high: [n[at + 5], n[at + 6], n[at + 7]] };
    return { address: n[at], power: n[at + 1], bounds };
  }
}

/** A light's link in the tree of boxes is this times its number, from 1. */
const LINK_STEP = ~LINK_ADDRESS + 1;

/** Takes its shape from a tree of the lights' boxes. Gives the root's link. */
export async function buildLightTree(arena: Arena, trees: TreeBuilder, lights: TreeLights): Promise<number> {
  const { heap } = arena;
  const scratch = new Arena(heap);
  const { roots } = await trees.overLinks(scratch, lights.count, (index) => ({
    bounds: lights.at(index).bounds,
    link: (index + 1) * LINK_STEP,
  }));
  let next = arena.allocate(lights.count * FORK_BYTES);
  const { floats, ints } = heap;
  const middle = (low: number): number => (floats[low + LANES] + floats[low]) / 2;
  const half = (low: number): number => (floats[low + LANES] - floats[low]) / 2;

  const convert = (link: number, parent: number): { link: number; power: number } => {
    const node = (link & LINK_ADDRESS) >>> 0;
    if ((link & LinkKind.node) === 0) {
      const { address, power } = lights.at(node / LINK_STEP - 1);
      LightHeader.write(heap, address, { branch: parent });
      return { link: address, power };
    }
    const fork = next;
    next += FORK_BYTES;
    floats.fill(0, fork / WORD, next / WORD);
    ints[(fork + PARENT) / WORD] = parent;
    let total = 0;
    for (let slot = 0; slot < LANES; slot++) {
      const child = ints[(node + Node.offsets.links) / WORD + slot];
      if (child === 0) continue;
      const { link: childLink, power } = convert(child, fork + slot);
      const x = (node + Node.offsets.lowX) / WORD + slot;
      const y = (node + Node.offsets.lowY) / WORD + slot;
      const z = (node + Node.offsets.lowZ) / WORD + slot;
      const center = [middle(x), middle(y), middle(z)];
      Branch.write(heap, fork + slot * Branch.size, {
        center,
        halfSize: [half(x), half(y), half(z)],
        power,
        link: childLink,
      });
      total += power;
    }
    return { link: fork + TO_FORK, power: total };
  };
  const { link } = convert(roots[0], 0);
  scratch.free();
  return link;
}

/** How much of its half diagonal, squared, counts as the least squared distance to a branch's lights. */
const SPREAD = 0.1;

/** Within 4%, which does for a weight: halving a float's bits halves its exponent. */
const roughInverseRoot = (value: Float): Float => int(0x5f376430).sub(value.bits().shr(1)).asFloat();

function weighBranches(fork: Int, { position, normal, transmits }: Receiver): { weights: Float[]; links: Int[] } {
  const branches = eachLane((slot) => Branch.at(fork, slot * Branch.size).read());
  const slope = normal.abs();
  const weights = branches.map(({ center, halfSize, power }) => {
    const offset = center.sub(position);
    const inverse = roughInverseRoot(offset.lengthSquared().add(halfSize.lengthSquared().mul(SPREAD)).add(1e-24));
    const height = offset.dot(normal);
    // The box's highest corner: no light below the horizon is chosen, and every one above it can be.
    const top = transmits.select(height.abs(), height).add(halfSize.dot(slope));
    return top.mul(inverse).clamp(0, 1).mul(power).mul(inverse.square()).min(1e37);
  });
  return { weights, links: branches.map(({ link }) => link) };
}

const sumOf = (weights: Float[]): Float => weights.reduce((sum, weight) => sum.add(weight));

/** Gives a light's address, or 0 if none can light the receiver, and the chance with which it was chosen. */
export function chooseLight(root: Int, receiver: Receiver, u: Float): { light: Int; chance: Float } {
  const [link, chance, rest] = [variable(root), variable(float(1)), variable(u)];
  repeatWhile(
    () => link.get().and(TO_FORK).ne(0),
    () => {
      const { weights, links } = weighBranches(link.get().sub(TO_FORK), receiver);
      const total = sumOf(weights);
      const target = rest.get().mul(total);
      let [chosen, weight, start, end] = [links[0], weights[0], float(0), weights[0]];
      for (let slot = 1; slot < LANES; slot++) {
        const passed = target.ge(end).and(weights[slot].gt(0));
        [chosen, weight, start] = [
          passed.select(links[slot], chosen),
          passed.select(weights[slot], weight),
          passed.select(end, start),
        ];
        end = end.add(weights[slot]);
      }
      link.set(weight.gt(0).select(chosen, 0));
      chance.update((old) => old.mul(weight.div(total)));
      rest.set(target.sub(start).div(weight).clamp(0, 1));
    },
  );
  return { light: link.get(), chance: chance.get() };
}

/** The chance that `chooseLight` gives this light. */
export function chanceOfLight(light: Int, root: Int, receiver: Receiver): Float {
  const branch = variable(LightHeader.at(light).get("branch"));
  const chance = variable(branch.get().ne(0).or(light.eq(root)).select(1, 0));
  repeatWhile(
    () => branch.get().ne(0),
    () => {
      const [fork, slot] = [branch.get().and(~SLOT), branch.get().and(SLOT)];
      const { weights } = weighBranches(fork, receiver);
      const weight = weights.reduce((found, other, index) => slot.eq(int(index)).select(other, found));
      chance.update((old) => old.mul(weight.div(sumOf(weights)).max(0)));
      branch.set(loadInt(fork, PARENT));
    },
  );
  return chance.get();
}

const floorLog2 = (count: number): number => 31 - Math.clz32(count);

/**
 * The deeper the tree, the rougher its guess, and the more it pays to compare candidates by the BSDF. The triangles of
 * one of the `sources` are much alike, so they count for less.
 */
export function candidatesAmong(lights: number, sources: number): [first: number, later: number] {
  const first = Math.max(1, Math.min(6, floorLog2(lights), Math.max(3, floorLog2(sources) + 1)));
  return [first, Math.max(1, first >> 1)];
}
