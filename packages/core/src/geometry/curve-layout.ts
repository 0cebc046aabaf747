import { struct } from "@rayfarm/jit";

/**
 * A control point. Its address also stands for the segment that starts there, or for a cloud's sphere, wherever a mesh
 * has a triangle's. So `part` lies where a `Triangle` has it.
 */
export const Knot = struct({
  /** Its strand's number, counted from `Curves.firstStrand`. */
  strand: "int",
  /** The share of the strand's length that lies before it. */
  intercept: "float",
  /** The segment's straight steps in the low byte, its pieces in the tree in the next, and bits of `KnotFlag`. */
  flags: "int",
  part: "int",
  position: "vec3",
  radius: "float",
});

export const STEPS_MASK = 255;
export const PIECES_SHIFT = 8;

export const KnotFlag = {
  /** The first and the last segment of a strand. A sphere is both. */
  first: 1 << 16,
  last: 1 << 17,
  /** The next segment has no place of its own in the tree, and is tested after this one. */
  continues: 1 << 18,
  ribbon: 1 << 19,
  sphere: 1 << 20,
  /** The strand's ends are rounded. */
  capped: 1 << 21,
  selfShadow: 1 << 22,
} as const;

/**
 * One attribute: `width` numbers for each point or strand, side by side. A shape's tables lie in a row, in the order
 * of `tablesOf`, at `Instance.curves`. `origin` is the address of the first knot, or the first strand's number.
 */
export const CurveTable = struct({ values: "int", width: "int", perPoint: "int", origin: "int" });

/** The tables that every shape has. One that is not given has a width of 0. */
export const FIXED_TABLES = { length: 0, uvs: CurveTable.size, colors: 2 * CurveTable.size } as const;
