/**
 * Turns triangles into the builder's primitives. A long, thin triangle that lies askew has a box that is mostly
 * empty, so it is cut into pieces, each with a box of its own: after Karras and Aila 2013, "Fast Parallel
 * Construction of High-Quality BVHs", section 4. Cuts lie on a grid of powers of two, so neighbours share them.
 */
import * as jit from "@rayfarm/jit";
import { type Float, float, forRange, type Int, int, lane, shuffle, store, struct, when } from "@rayfarm/jit";
import { Triangle } from "../geometry/layout.js";
import type { LeafKind } from "./builder.js";
import { Leaf, LinkKind, Primitive } from "./layout.js";
import { type Bounds, Hull } from "./split.js";

/** Some triangles of one tree. */
export const Run = struct({
  triangles: "int",
  trianglesEnd: "int",
  /** Where their primitives go; 0 to only measure and count them. */
  output: "int",
  /** A triangle is cut into about as many pieces as the root of its wasted area is times this. */
  unit: "float",
  pieces: "int",
  area: "float",
  /** The sum of the roots of the wasted areas. */
  waste: "float",
  /** The greatest of those roots. */
  worst: "float",
});

/** A box is not wasteful up to this many times the least area that a triangle so turned can have. */
const TOLERATED = 4;

const MOST_PIECES = 64;

/** Boxes grow by this much of their longest side, which covers the rounding in the triangle test. */
const PADDING = 1 / (1 << 23);

const xyz = (row: Float): Float =>
  row
    .bits()
    .and(jit.intLanes(-1, -1, -1, 0))
    .asFloat();
const turned = (row: Float): Float => shuffle(row, [1, 2, 0, 3]);
const sumOf = (row: Float): Float => jit.reduceLanes(row, (a, b) => a.add(b));
const largestOf = (row: Float): Float => jit.reduceLanes(row, (a, b) => a.max(b));

/** The box around the part of a triangle between two planes. `along` gives a row's coordinate across them. */
function clip(corners: Float[], along: (row: Float) => Float, from: Float, to: Float): Bounds {
  const hull = new Hull();
  corners.forEach((start, index) => {
    const edge = corners[(index + 1) % 3].sub(start);
    const [a, b] = [from, to].map((plane) => plane.sub(along(start)).div(along(edge)));
    const [enter, leave] = [a.min(b).max(0), a.max(b).min(1)];
    const [first, last] = [enter, leave].map((t) => start.add(edge.mul(t)));
    when(enter.le(leave), () => hull.add({ low: first.min(last), high: first.max(last) }));
  });
  return hull.get();
}

/** A run that is measured and has no triangle to cut is not counted again. */
function boundRun(run: Int): void {
  const { output, unit, worst } = Run.at(run).read();
  when(output.ne(0).or(unit.eq(Infinity)).or(worst.ge(unit)), () => boundTriangles(run));
}

function boundTriangles(run: Int): void {
  const { triangles, trianglesEnd, output, unit } = Run.at(run).read();
  const [pieces, areas, wastes] = [jit.uniformVariable(int(0)), jit.variable(float(0)), jit.variable(float(0))];

  const worst = jit.variable(float(0));

  forRange(triangles, trianglesEnd, Triangle.size, (triangle) => {
    const { a, b, c } = Triangle.at(triangle).read();
    const corners = [a, b, c].map((vertex) => xyz(jit.loadFloats(vertex)));
    const [low, high] = [corners.reduce((p, q) => p.min(q)), corners.reduce((p, q) => p.max(q))];
    const sides = high.sub(low);
    const longest = largestOf(sides);
    const emit = (box: Bounds): void => {
      when(output.ne(0), () => {
        const primitive = output.add(pieces.get().mul(Primitive.size));
        store(primitive, box.low.sub(longest.mul(PADDING)), Primitive.offsets.low);
        store(primitive, box.high.add(longest.mul(PADDING)), Primitive.offsets.high);
        Primitive.at(primitive).write({ id: triangle, size: lane(sumOf(box.high.sub(box.low)), 0) });
      });
      pieces.update((count) => count.add(1));
    };

    const [first, second] = [corners[1].sub(corners[0]), corners[2].sub(corners[0])];
    const least = sumOf(first.mul(turned(second)).sub(turned(first).mul(second)).abs());
    const area = sumOf(sides.mul(turned(sides)));
    const waste = area.sub(least.mul(TOLERATED)).max(0).sqrt();
    areas.update((sum) => sum.add(area));
    wastes.update((sum) => sum.add(waste));
    worst.update((most) => waste.max(most));

    const wanted = waste.div(unit);
    const cut = (): void => {
      const width = longest.div(wanted.min(MOST_PIECES)).mul(Math.SQRT2).bits().and(0x7f800000).asFloat();
      const axis = int(3).sub(jit.maskBytes(sides.eq(longest)).leadingZeros().shr(3));
      const along = (row: Float): Float => jit.pickBytes(row, axis.mul(0x04040404).add(0x03020100).spread());
      const [begin, end] = [along(low).div(width).floor(), along(high).div(width).neg().floor().neg()];
      const slack = largestOf(low.abs().max(high.abs())).mul(4 * PADDING);
      forRange(0, lane(end.sub(begin).toInt(), 0), 1, (index) => {
        const from = begin.add(index.toFloat()).mul(width);
        const piece = clip(corners, along, from.sub(slack), from.add(width).add(slack));
        emit({ low: piece.low.sub(slack).max(low), high: piece.high.add(slack).min(high) });
      });
    };
    // Far from the origin, floats may be too coarse to tell the cuts apart.
    const precise = longest.mul(4096).gt(largestOf(low.abs()));
    when(wanted.ge(2).and(precise).any(), cut, () => emit({ low, high }));
  });
  Run.at(run).write({
    pieces: pieces.get(),
    area: lane(areas.get(), 0),
    waste: lane(wastes.get(), 0),
    worst: lane(worst.get(), 0),
  });
}

export const TRIANGLE_LEAVES: LeafKind = {
  size: Leaf.size,
  write(leaf, triangles) {
    const corners = Triangle.at(triangles).read();
    const [a, b, c] = [corners.a, corners.b, corners.c].map((vertex) => Primitive.at(vertex).get("low"));
    Leaf.at(leaf).write({ a, b, c, triangles });
    return corners.part.and(LinkKind.cutouts).ne(0).any().select(int(LinkKind.cutouts), LinkKind.triangles);
  },
  bound: (runs, index) => boundRun(runs.add(index.mul(Run.size))),
};
