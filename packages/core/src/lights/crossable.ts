/**
 * Finds the lights that a ray passes through. They block nothing and a ray may cross several, so they are kept out of
 * the scene's BVH, in a small threaded one that four rays walk together without a stack.
 */
import { type Float, type Int, repeatWhile, struct, uniformVariable, type Vec3, when } from "@rayfarm/jit";
import type { Vector } from "@rayfarm/scene/frame";
import { add, length, subtract } from "@rayfarm/scene/math";
import { type Box, centerOf, diagonalOf, union } from "../geometry/box.js";
import { globals } from "../globals.js";
import type { Arena } from "../runtime/heap.js";

/** Nodes lie in depth-first order. `after` is the first one past this one's subtree; `light` is 0 but in a leaf. */
const CrossingNode = struct({ low: "vec3", after: "int", high: "vec3", light: "int" });

export interface CrossableLight {
  address: number;
  bounds: Box;
}

/** So few are tested one by one. */
const LEAVES = 4;

/** A flat light's box needs a thickness that rounding cannot cross. */
const PADDING = 1e-5;

export function storeCrossable(arena: Arena, lights: CrossableLight[]): { start: number; end: number } {
  const start = arena.allocate(2 * lights.length * CrossingNode.size);
  let end = start;
  const addNode = (bounds: Box, light: number, addChildren?: () => void): void => {
    const node = end;
    end += CrossingNode.size;
    addChildren?.();
    const margin = PADDING * (diagonalOf(bounds) + length(centerOf(bounds)));
    const padding: Vector = [margin, margin, margin];
    const [low, high] = [subtract(bounds.low, padding), add(bounds.high, padding)];
    CrossingNode.write(arena.heap, node, { low, high, after: end, light });
  };
  const boundsOf = (some: CrossableLight[]): Box => some.map(({ bounds }) => bounds).reduce(union);
  const addAll = (some: CrossableLight[]): void => {
    if (some.length <= LEAVES) return some.forEach(({ address, bounds }) => addNode(bounds, address));
    const { low, high } = boundsOf(some);
    const sides = subtract(high, low);
    const axis = sides.indexOf(Math.max(...sides));
    some.sort((a, b) => centerOf(a.bounds)[axis] - centerOf(b.bounds)[axis]);
    for (const half of [some.slice(0, some.length >> 1), some.slice(some.length >> 1)])
      addNode(boundsOf(half), 0, () => addAll(half));
  };
  addAll(lights);
  return { start, end };
}

/** Stages `visit` for each light whose box the ray meets within `reach`. */
export function forEachCrossable(origin: Vec3, direction: Vec3, reach: Float, visit: (light: Int) => void): void {
  const inverse = direction.map((part) => part.lt(0).select(-1, 1).div(part.abs().max(1e-20)));
  const next = uniformVariable(globals().get("crossableLights"));
  repeatWhile(
    () => next.get().ne(globals().get("crossableLightsEnd")),
    () => {
      const node = next.get();
      const { low, high, after, light } = CrossingNode.at(node).read();
      const [a, b] = [low, high].map((corner) => corner.sub(origin).mul(inverse));
      const [entry, exit] = [a.min(b).maxComponent().max(0), a.max(b)];
      next.set(after);
      when(
        entry.le(
          exit.x
            .min(exit.y)
            .min(exit.z)
            .min(reach)
            .mul(1 + PADDING),
        ),
        () => {
          next.set(node.add(CrossingNode.size));
          when(light.ne(0), () => visit(light));
        },
      );
    },
  );
}
