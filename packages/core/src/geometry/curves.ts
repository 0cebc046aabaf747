/** Copies strands and point clouds into the shared memory, as `Knot` records and tables of attributes. */
import { WORD } from "@rayfarm/jit";
import { pointCountOf } from "@rayfarm/scene/curves";
import type { CurveAttribute, Curves, Part, Vector } from "@rayfarm/scene/frame";
import { LinkKind } from "../bvh/layout.js";
import type { Arena } from "../runtime/heap.js";
import { CurveTable, FIXED_TABLES, Knot, KnotFlag } from "./curve-layout.js";

export interface StoredCurves {
  firstKnot: number;
  knotsEnd: number;
  tables: number;
  /** Of all strands together. */
  length: number;
}

/** Whether a ray that enters the shape meets it again on its way out. */
export const hasInside = (shape: Part["shape"]): boolean =>
  shape.type !== "curves" || (shape.form === "spheres" && shape.selfShadow);

export function isInSphereOf({ points }: Curves, [px, py, pz]: Vector): boolean {
  for (let at = 0; at < points.length; at += 4) {
    const [x, y, z] = [points[at] - px, points[at + 1] - py, points[at + 2] - pz];
    if (x * x + y * y + z * z < points[at + 3] * points[at + 3]) return true;
  }
  return false;
}

const tablesOf = ({ uvs, colors, attributes = {} }: Curves): (CurveAttribute | undefined)[] => [
  uvs,
  colors,
  ...Object.values(attributes),
];

export const curveBytesOf = (curves: Curves): number =>
  tablesOf(curves).reduce(
    (sum, table) => sum + (table?.values.byteLength ?? 0),
    pointCountOf(curves) * Knot.size + (curves.starts?.byteLength ?? 0),
  );

/** The offset of a named attribute's `CurveTable`. The name "" means `colors`. */
export function tableOffsetOf(curves: Curves, name: string): { offset: number; width: number } | undefined {
  const index = Object.keys(curves.attributes ?? {}).indexOf(name);
  const table = index >= 0 ? curves.attributes?.[name] : name === "" ? curves.colors : undefined;
  return table && { offset: FIXED_TABLES.colors + (index + 1) * CurveTable.size, width: table.width };
}

const FORM_FLAGS: Record<Curves["form"], number> = {
  ribbon: KnotFlag.ribbon,
  round: KnotFlag.capped,
  tube: 0,
  spheres: KnotFlag.sphere | KnotFlag.first | KnotFlag.last | 1,
};

/** A segment's steps stray from the curve by at most the larger of these shares of its radius and of its length. */
const STRAY = { radius: 0.1, length: 1 / 300 };

/** By the second derivative across the chord, at the segment's ends. `before` and `after` are its neighbours' indices. */
function stepsFor(p: Float32Array, before: number, start: number, after: number, length: number): number {
  let bend = 0;
  for (let end = 0; end < 2; end++) {
    let [squared, along] = [0, 0];
    for (let axis = 0; axis < 3; axis++) {
      const chord = p[start + 4 + axis] - p[start + axis];
      const [from, to] = [p[start + axis] - p[before + axis] - chord, p[after + axis] - p[start + 4 + axis] - chord];
      const second = (1 + end) * to + (2 - end) * from;
      squared += second * second;
      along += second * chord;
    }
    bend = Math.max(bend, squared - (along * along) / (length * length || 1));
  }
  const needed = Math.sqrt(bend) / (8 * Math.max(STRAY.radius * p[start + 3], STRAY.length * length));
  return needed > 64 ? 16 : needed > 16 ? 8 : 4;
}

export function storeCurves(arena: Arena, curves: Curves, opaque: boolean): StoredCurves {
  const { points, starts, steps, firstStrand = 0 } = curves;
  const [count, lengths] = [pointCountOf(curves), new Float32Array((starts?.length ?? 1) - 1)];
  const firstKnot = arena.allocate(count * Knot.size);
  const { floats, ints } = arena.heap;
  const common = FORM_FLAGS[curves.form] | (curves.selfShadow ? KnotFlag.selfShadow : 0);
  const [base, stride] = [firstKnot / WORD, Knot.size / WORD];
  const [strandAt, interceptAt, flagsAt, partAt, positionAt] = (
    ["strand", "intercept", "flags", "part", "position"] as const
  ).map((name) => base + Knot.offsets[name] / WORD);

  for (let point = 0, at = 0; point < count; point++, at += stride) {
    ints[at + strandAt] = firstStrand + point;
    floats[at + interceptAt] = 0;
    ints[at + flagsAt] = common;
    ints[at + partAt] = opaque ? 0 : LinkKind.cutouts;
    for (let i = 0; i < 4; i++) floats[at + positionAt + i] = points[4 * point + i];
  }
  let total = 0;
  for (let strand = 0; starts !== undefined && strand < lengths.length; strand++) {
    const [first, last] = [starts[strand], starts[strand + 1] - 1];
    let sum = 0;
    for (let point = first; point < last; point++) {
      const [from, length] = [4 * point, chordOf(points, 4 * point)];
      const [before, after] = [4 * Math.max(point - 1, first), 4 * Math.min(point + 2, last)];
      ints[point * stride + flagsAt] |=
        (steps ?? stepsFor(points, before, from, after, length)) |
        (point === first ? KnotFlag.first : 0) |
        (point === last - 1 ? KnotFlag.last : 0);
      floats[(point + 1) * stride + interceptAt] = sum += length;
    }
    for (let point = first; point <= last; point++) {
      ints[point * stride + strandAt] = firstStrand + strand;
      floats[point * stride + interceptAt] /= sum || 1;
    }
    total += lengths[strand] = sum;
  }

  const all = [starts && { values: lengths, width: 1, perPoint: false }, ...tablesOf(curves)];
  const tables = arena.allocate(all.length * CurveTable.size);
  all.forEach((table, index) => {
    const values = table === undefined ? 0 : arena.allocate(table.values.byteLength);
    if (table !== undefined) arena.heap.floats.set(table.values, values / WORD);
    const [width, perPoint] = [table?.width ?? 0, Number(table?.perPoint === true)];
    const origin = perPoint === 1 ? firstKnot : firstStrand;
    CurveTable.write(arena.heap, tables + index * CurveTable.size, { values, width, perPoint, origin });
  });
  return { firstKnot, knotsEnd: firstKnot + count * Knot.size, tables, length: total };
}

/** The distance from the point at this index to the one `stride` further on. */
export function chordOf(numbers: Float32Array, at: number, stride = 4): number {
  const x = numbers[at + stride] - numbers[at];
  const y = numbers[at + stride + 1] - numbers[at + 1];
  const z = numbers[at + stride + 2] - numbers[at + 2];
  return Math.sqrt(x * x + y * y + z * z);
}
