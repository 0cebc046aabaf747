import { expect, test } from "vitest";
import { Arena, Heap } from "../runtime/heap.js";
import { storeStrata, Stratum } from "./sky-strata.js";

const SIDE = 512;

type Weight = (x: number, y: number) => number;

function tableOf(weight: Weight) {
  const weights = Float32Array.from({ length: SIDE * SIDE }, (_, cell) => weight(cell % SIDE, Math.floor(cell / SIDE)));
  const mean = weights.reduce((sum, each) => sum + each) / weights.length;
  const wanted = weights.map((each) => each / mean);
  const [arena, cells] = [new Arena(new Heap()), wanted.slice()];
  const { strata, strataCount } = storeStrata(arena, cells, SIDE);
  const entries = Array.from({ length: strataCount }, (_, index) =>
    (["left", "top", "size"] as const).map(
      (name) => SIDE * Stratum.read(arena.heap, strata + index * Stratum.size, name),
    ),
  );
  return { wanted, cells, entries };
}

const skies: Record<string, Weight> = {
  "a gradient": (_, y) => y + 1,
  "a sun in the dark": (x, y) => Number(x === 300 && y === 77),
  "small lamps": (x, y) => (x % 37 === 5 && y % 41 === 9 ? 300 : 1),
};

test.each(Object.entries(skies))("%s is drawn with the density that MIS is told, close to its own", (_, weight) => {
  const { wanted, cells, entries } = tableOf(weight);
  const drawn = new Float64Array(cells.length);
  for (const [left, top, size] of entries) {
    for (let y = top; y < top + size; y++)
      for (let x = left; x < left + size; x++) drawn[y * SIDE + x] += (SIDE / size) ** 2 / entries.length;
  }
  expect(cells.every((density, cell) => density > 0 && Math.abs(drawn[cell] / density - 1) < 1e-5)).toBe(true);
  const secondMoment = wanted.reduce((sum, each, cell) => sum + (each * each) / cells[cell], 0) / cells.length;
  expect(secondMoment).toBeLessThan(1.1);
});

test("entries that follow each other touch, so stratified numbers give stratified directions", () => {
  const { entries } = tableOf(skies["small lamps"]);
  const touch = (a: number[], b: number[]) =>
    [0, 1].every((axis) => a[axis] <= b[axis] + b[2] && b[axis] <= a[axis] + a[2]);
  expect(entries.slice(1).every((entry, index) => touch(entries[index], entry))).toBe(true);
});
