import { compileColumns, type Float, WORD } from "@rayfarm/jit";
import { describe, expect, test } from "vitest";
import { Globals } from "../globals.js";
import { GLOBALS_ADDRESS, Heap } from "../runtime/heap.js";
import { average } from "../testing/pictures.js";
import { Sampler } from "./sampler.js";
import { GROUPS, sobolBitsFor, sobolTable } from "./sobol-table.js";

const upTo = (count: number) => Array.from({ length: count }, (_, index) => index);

/** Whether each rectangle of 2^-i by 2^(i - k) holds exactly one of the first 2^k points. */
function isNet(x: ArrayLike<number>, y: ArrayLike<number>, k: number): boolean {
  const cellOf = (index: number, i: number) =>
    (Math.floor(x[index] * (1 << i)) << k) + Math.floor(y[index] * (1 << (k - i)));
  return upTo(k + 1).every((i) => new Set(upTo(1 << k).map((index) => cellOf(index, i))).size === 1 << k);
}

const BITS = sobolBitsFor(1024);
const heap = new Heap();
const table = sobolTable(BITS, 7);
const sobol = heap.allocate(table.byteLength);
heap.ints.set(table, sobol / WORD);
Globals.write(heap, GLOBALS_ADDRESS, { sobol, sobolBits: BITS, seed: 7 });

/** Gives columns of numbers for some samples of one pixel. */
function drawing(take: (sampler: Sampler, which: Float) => Float[]) {
  const run = compileColumns(
    (sample, pixel, which) =>
      take(new Sampler(Sampler.pixelSeed(pixel.toInt(), pixel.toInt(), sample.toInt()), sample.toInt()), which),
    3,
    heap.memory,
  );
  return (samples: number[], pixel: number, which: number) =>
    run(
      samples,
      samples.map(() => pixel),
      samples.map(() => which),
    );
}

describe("a group's numbers", () => {
  const draw = drawing((sampler, group) => Object.values(sampler.numbers(group.toInt())));

  test("are two pairs, whose first 2^k points form (0, k, 2)-nets", () => {
    for (const group of upTo(GROUPS + 2)) {
      const [x, y, z, w] = draw(upTo(1 << BITS), 3 * group, group);
      expect(
        upTo(BITS + 1).filter((k) => !isNet(x, y, k) || !isNet(z, w, k)),
        `group ${group}`,
      ).toEqual([]);
    }
  });

  test("go on past the table's end with new points, as evenly spread", () => {
    const [first, later] = [0, 1 << BITS].map((start) =>
      draw(
        upTo(256).map((index) => start + index),
        5,
        1,
      ),
    );
    expect(isNet(later[0], later[1], 8)).toBe(true);
    expect(later[0]).not.toEqual(first[0]);
  });

  test("are uniform and independent over the pixels, for any one sample", () => {
    const points = upTo(4096).map((pixel) => [1, 2].flatMap((group) => draw([5], pixel, group).map(([u]) => u - 0.5)));
    for (const a of upTo(8)) {
      for (const b of upTo(a + 1)) {
        const product = average(points.map((point) => point[a] * point[b]));
        expect(Math.abs(12 * product - Number(a === b))).toBeLessThan(5 / Math.sqrt(points.length));
      }
    }
  });
});

test("a key's first 2^k numbers fall one in each interval of 2^-k", () => {
  const draw = drawing((sampler, key) => [sampler.numberFor(key.toInt())]);
  for (const key of upTo(20)) {
    const [numbers] = draw(upTo(1 << BITS), key % 3, key);
    const intervals = (k: number) => new Set(numbers.slice(0, 1 << k).map((u) => Math.floor(u * (1 << k)))).size;
    expect(upTo(BITS + 1).map(intervals)).toEqual(upTo(BITS + 1).map((k) => 1 << k));
  }
});
