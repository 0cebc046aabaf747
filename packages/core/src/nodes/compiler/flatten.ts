/** Passes nested records of staged values through a function's arguments or results, as their bits. */
import { Bool, Float, Int, Vec3, vec3 } from "@rayfarm/jit";

type Scalar = Float | Int | Bool;

function mapScalars(tree: unknown, change: (scalar: Scalar) => Scalar): unknown {
  if (tree instanceof Float || tree instanceof Int || tree instanceof Bool) return change(tree);
  if (tree instanceof Vec3) return vec3(change(tree.x) as Float, change(tree.y) as Float, change(tree.z) as Float);
  if (Array.isArray(tree)) return tree.map((branch) => mapScalars(branch, change));
  if (typeof tree !== "object" || tree === null) return tree;
  return Object.fromEntries(Object.entries(tree).map(([key, branch]) => [key, mapScalars(branch, change)]));
}

export function flatten(tree: object): Float[] {
  const floats: Float[] = [];
  mapScalars(tree, (scalar) => floats[floats.push(new Float(scalar.spread().node)) - 1]);
  return floats;
}

/** A record in the form of `like`, whose staged values are these. */
export function unflatten<Tree extends object>(like: Tree, floats: readonly Float[]): Tree {
  let next = 0;
  return mapScalars(like, (scalar) => scalar.withNode(floats[next++].node)) as Tree;
}
