import { struct } from "@rayfarm/jit";

/**
 * A link is the address of what it leads to, with one of these kinds in its low bits; 0 leads nowhere.
 * `cutouts` is a leaf with a triangle that is not wholly opaque.
 */
export const LinkKind = { instance: 2, node: 4, triangles: 8, cutouts: 16 } as const;

/** Further kinds, in a scene that has curves. There a kind is told by all of `LINK_KIND`, and not by one bit. */
export const CurveLink = { capsules: 18, segment: 24 } as const;
export const LINK_KIND = 30;

/** Set in the links of a tree that lies in an instance's own space. */
export const LINK_LOCAL = 1;
export const LINK_ADDRESS = ~31;

/** Four children side by side. An unused one has low +∞ and high −∞. */
export const Node = struct({
  lowX: "floats",
  highX: "floats",
  lowY: "floats",
  highY: "floats",
  lowZ: "floats",
  highZ: "floats",
  links: "ints",
  padding: "ints",
});

/** Four triangles side by side; with fewer, the last is repeated. */
export const Leaf = struct({ a: "vec3s", b: "vec3s", c: "vec3s", triangles: "ints" });

/** Four capsules side by side, each around a piece of the segment that it links to. An unused one has radius −∞. */
export const Capsules = struct({ start: "vec3s", axis: "vec3s", radius: "floats", links: "ints" });

/**
 * The most links that a walk through one tree leaves waiting. Past `BALANCE_FROM` the builder splits in halves,
 * which adds three for each factor of four in the primitives.
 */
export const MAX_WAITING = 120;
export const BALANCE_FROM = 72;

/** The builder's input. `id` is a triangle's address, or the link that stands for anything else. `size` is the sum of the sides. */
export const Primitive = struct({ low: "vec3", id: "int", high: "vec3", size: "float" });
