/** One binary split by the surface area heuristic, binned as in Wald 2007, "On fast Construction of SAH-based BVHs". */
import * as jit from "@rayfarm/jit";
import { type Float, float, forRange, type Int, int, lane, loadFloats, ROW, store, struct, when } from "@rayfarm/jit";
import { Primitive } from "./layout.js";

const MAX_BINS = 32;

/** A run of primitives and their bounds. Here and below a row holds x, y and z, and its fourth lane is ignored. */
export const Range = struct({ low: "floats", high: "floats", begin: "int", end: "int", area: "float", final: "int" });

const Box = struct({ low: "floats", high: "floats" });
const BOXES = 0;
const COUNTS = 4 * Box.size;
/** The cost, on each axis, of all bins from this one up. */
const UPPER_COSTS = COUNTS + ROW;
const BIN_SIZE = UPPER_COSTS + ROW;

export const BINS_BYTES = MAX_BINS * BIN_SIZE;

export interface Bounds {
  low: Float;
  high: Float;
}

/** A box that grows. */
export class Hull {
  readonly #low = jit.variable(float(Infinity));
  readonly #high = jit.variable(float(-Infinity));

  add({ low, high }: Bounds): void {
    this.#low.update((old) => low.min(old));
    this.#high.update((old) => high.max(old));
  }

  get(): Bounds {
    return { low: this.#low.get(), high: this.#high.get() };
  }
}

/** The id would be a slow subnormal as a float. */
function boundsOf(primitive: Int): Bounds {
  const low = jit.loadInts(primitive, Primitive.offsets.low).and(jit.intLanes(-1, -1, -1, 0));
  return { low: low.asFloat(), high: loadFloats(primitive, Primitive.offsets.high) };
}

/** What primitives are sorted by: twice the centre, and the size. The size parts a wall from the things before it. */
function keysOf(primitive: Int): Float {
  const { low, high } = boundsOf(primitive);
  return low.add(high);
}

/** Half the surface area of four boxes, one in each lane. */
function halfAreas(boxes: Bounds[]): Float {
  const [x, y, z] = jit.transpose(boxes.map(({ low, high }) => high.sub(low)));
  return x.mul(y.add(z)).add(y.mul(z));
}

function writeRange(range: Int, begin: Int, end: Int, bounds: Bounds): void {
  const area = lane(halfAreas(jit.eachLane(() => bounds)), 0);
  Range.at(range).write({ ...bounds, begin, end, area, final: 0 });
}

export function measureRange(range: Int, begin: Int, end: Int): void {
  const hull = new Hull();
  forRange(begin, end, Primitive.size, (primitive) => hull.add(boundsOf(primitive)));
  writeRange(range, begin, end, hull.get());
}

export const countOf = (begin: Int, end: Int): Int => end.sub(begin).shr(Math.log2(Primitive.size));

const AXES = [0, 1, 2, 3];

function fillBins(bins: Int, binsEnd: Int, begin: Int, end: Int, binsOf: (primitive: Int) => Int): void {
  forRange(bins, binsEnd, BIN_SIZE, (bin) => {
    for (const axis of AXES) Box.at(bin, BOXES + axis * Box.size).write({ low: Infinity, high: -Infinity });
    store(bin, int(0).spread(), COUNTS);
  });
  forRange(begin, end, Primitive.size, (primitive) => {
    const { low, high } = boundsOf(primitive);
    const offsets = binsOf(primitive).mul(BIN_SIZE);
    for (const axis of AXES) {
      const bin = bins.add(lane(offsets, axis));
      const box = Box.at(bin, BOXES + axis * Box.size);
      box.write({ low: low.min(box.get("low")), high: high.max(box.get("high")) });
      store(bin, jit.loadInt(bin, COUNTS + axis * jit.WORD).add(1), COUNTS + axis * jit.WORD);
    }
  });
}

/** Adds up bins on all axes at once, and gives the cost of those so far: NaN while there are none. */
function sweep(leafShift: Int): (bin: Int) => Float {
  const hulls = AXES.map(() => new Hull());
  const counts = jit.variable(int(1).shl(leafShift).sub(1));
  return (bin) => {
    hulls.forEach((hull, axis) => hull.add(Box.at(bin, BOXES + axis * Box.size).read()));
    counts.update((old) => old.add(jit.loadInts(bin, COUNTS)));
    // Leaves to the power 3/4: a subtree costs less than its leaves would. On six scenes this took the fewest steps.
    const root = counts.get().shr(leafShift).toFloat().sqrt();
    return halfAreas(hulls.map((hull) => hull.get())).mul(root.mul(root.sqrt()));
  };
}

/** The cheapest cut: its axis, and the address of the first bin above it, or 0 if there is no cut. */
function cheapestCut(bins: Int, binsEnd: Int, leafShift: Int): { axis: Int; bin: Int } {
  const addUpper = sweep(leafShift);
  forRange(BIN_SIZE, binsEnd.sub(bins), BIN_SIZE, (back) => {
    store(binsEnd.sub(back), addUpper(binsEnd.sub(back)), UPPER_COSTS);
  });
  const addLower = sweep(leafShift);
  const [costs, cuts] = [jit.variable(float(Infinity)), jit.variable(int(0))];
  forRange(bins.add(BIN_SIZE), binsEnd, BIN_SIZE, (bin) => {
    const cost = addLower(bin.sub(BIN_SIZE)).add(loadFloats(bin, UPPER_COSTS));
    cuts.update((old) => cost.lt(costs.get()).select(bin, old));
    costs.update((old) => cost.min(old));
  });
  const least = jit.reduceLanes(costs.get(), (a, b) => a.min(b));
  const axis = int(3).sub(jit.maskBytes(costs.get().eq(least)).leadingZeros().shr(3));
  return { axis, bin: lane(jit.pickBytes(cuts.get(), bytesOfLane(axis)), 0) };
}

const bytesOfLane = (index: Int): Int => index.mul(0x04040404).add(0x03020100).spread();

/** Moves the primitives that `isLower` picks (with all bits) to the front, with no branch, and gives where they end. */
function partition(begin: Int, end: Int, isLower: (primitive: Int) => Int): Int {
  const middle = jit.uniformVariable(begin);
  forRange(begin, end, Primitive.size, (primitive) => {
    const other = middle.get();
    middle.set(other.add(isLower(primitive).and(Primitive.size)));
    const [mine, theirs] = [Box.at(primitive).read(), Box.at(other).read()];
    Box.at(primitive).write(theirs);
    Box.at(other).write(mine);
  });
  return middle.get();
}

/**
 * Reorders a range of two or more primitives, and writes its two parts. Leaves hold 2^`leafShift` primitives.
 * With `inHalves`, or if all centres coincide, it cuts at the middle of the list.
 */
export function splitRange(range: Int, lower: Int, upper: Int, bins: Int, leafShift: Int, inHalves: Int): void {
  const { begin, end } = Range.at(range).read();
  const count = countOf(begin, end);
  const centers = new Hull();
  forRange(begin, end, Primitive.size, (primitive) => {
    const center = keysOf(primitive);
    centers.add({ low: center, high: center });
  });
  const { low, high } = centers.get();
  const binCount = count.shr(2).add(4).min(MAX_BINS);
  const binsEnd = bins.add(binCount.mul(BIN_SIZE));
  const scale = binCount.toFloat().mul(0.999).div(high.sub(low)).min(1e30);
  const binsOf = (primitive: Int): Int => keysOf(primitive).sub(low).mul(scale).toInt();

  fillBins(bins, binsEnd, begin, end, binsOf);
  const cut = cheapestCut(bins, binsEnd, leafShift);
  when(
    cut.bin.eq(0).or(inHalves.ne(0)),
    () => {
      const middle = begin.add(count.shr(1).mul(Primitive.size));
      measureRange(lower, begin, middle);
      measureRange(upper, middle, end);
    },
    () => {
      const firstUpper = cut.bin.sub(bins).quotient(int(BIN_SIZE));
      const axisBytes = bytesOfLane(cut.axis);
      const middle = partition(begin, end, (primitive) =>
        lane(jit.pickBytes(binsOf(primitive), axisBytes), 0)
          .sub(firstUpper)
          .sar(31),
      );
      const hullOf = (from: Int, to: Int): Bounds => {
        const hull = new Hull();
        forRange(from, to, BIN_SIZE, (bin) => hull.add(Box.at(bin.add(cut.axis.mul(Box.size)), BOXES).read()));
        return hull.get();
      };
      writeRange(lower, begin, middle, hullOf(bins, cut.bin));
      writeRange(upper, middle, end, hullOf(cut.bin, binsEnd));
    },
  );
}
