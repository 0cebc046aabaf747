/**
 * The solids that a path is inside of, as a stack: Wächter and Raab 2019, "Automatic Handling of Materials in Nested
 * Volumes". Where two overlap, the one that was entered last fills the space.
 */
import { type Bool, exp, type Float, float, type Int, int, type Vec3 } from "@rayfarm/jit";
import { Solid } from "../geometry/solids.js";
import { globals } from "../globals.js";
import { pathState, type Values } from "./state.js";

/** Handles of `Solid`s, from the innermost; 0 is air. */
export const Interior = pathState({ first: "int", second: "int", third: "int", fourth: "int" }, () => {
  const { cameraSolid0, cameraSolid1, cameraSolid2, cameraSolid3 } = globals().read();
  return { first: cameraSolid0, second: cameraSolid1, third: cameraSolid2, fourth: cameraSolid3 };
});
export type Stack = Values<typeof Interior.fields>;

export const iorOf = (solid: Int): Float => solid.eq(0).select(1, Solid.at(solid).get("ior"));

/** An open surface, such as a window that is one quad, does not say where its inside ends. It borders only on air. */
const isClosed = (solid: Int): Bool => Solid.at(solid).get("closed").ne(0);

/** Beer-Lambert: the share of light that is left after this distance. */
export function transmittanceWithin({ first }: Stack, distance: Float): Vec3 {
  return Solid.at(first).get("absorption").mul(distance.neg()).map(exp);
}

/** The index of refraction beside a solid's surface. Where another solid has displaced it, that is its own: no boundary. */
export function iorOutside({ first, second, third, fourth }: Stack, solid: Int, entering: Bool): Float {
  const isDisplaced = second.eq(solid).or(third.eq(solid)).or(fourth.eq(solid));
  const beyond = entering.select(first, first.eq(solid).select(second, isDisplaced.select(solid, first)));
  return isClosed(solid).and(isClosed(beyond)).select(iorOf(beyond), float(1));
}

/** The stack on the far side of a solid's surface, where the path `crosses` it. */
export function afterCrossing(stack: Stack, solid: Int, entering: Bool, crosses: Bool): Stack {
  const entries = [stack.first, stack.second, stack.third, stack.fourth];
  const isKnown = entries.map((entry) => entry.eq(solid)).reduce((any, one) => any.or(one));
  // A solid that is made of several open parts is left by another part than it was entered by.
  let removed = isKnown.not().and(isClosed(stack.first).not());
  const [first, second, third, fourth] = entries.map((entry, level) => {
    removed = removed.or(entry.eq(solid));
    const left = removed.select(entries.at(level + 1) ?? int(0), entry);
    return crosses.select(entering.select(level === 0 ? solid : entries[level - 1], left), entry);
  });
  return { first, second, third, fourth };
}
