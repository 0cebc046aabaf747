import { areaOf } from "@rayfarm/image";
import fc from "fast-check";
import { expect, test } from "vitest";
import { CellGrid, cellCountOf, GridSet } from "./cell-grid.js";

const areas = fc.record({
  x: fc.nat(4).map((cells) => 8 * cells),
  y: fc.nat(4).map((cells) => 8 * cells),
  width: fc.integer({ min: 1, max: 150 }),
  height: fc.integer({ min: 1, max: 150 }),
});
const moves = fc.array(fc.tuple(fc.integer({ min: 0, max: 40 }), fc.boolean()), { minLength: 1 });

test("whatever sizes are asked for and whatever is handed back, each pixel is finished exactly once", () => {
  const property = fc.property(areas, fc.integer({ min: 1, max: 200 }), moves, (area, tileSide, moves) => {
    const grid = new CellGrid(new GridSet(area, tileSide));
    const finished = new Uint8Array(areaOf(area));
    for (let turn = 0; grid.free > 0; turn++) {
      const [size, handsBack] = moves[turn % moves.length];
      const rect = grid.take(size)!;
      expect(grid.fits(rect) && cellCountOf(rect) <= Math.max(1, size)).toBe(true);
      if (handsBack && turn < moves.length) {
        grid.release(rect);
        continue;
      }
      grid.finish(rect);
      for (let pixel = 0; pixel < areaOf(rect); pixel++) {
        finished[
          (rect.y - area.y + Math.floor(pixel / rect.width)) * area.width + rect.x - area.x + (pixel % rect.width)
        ]++;
      }
    }
    expect(finished.every((count) => count === 1)).toBe(true);
    expect([grid.done, grid.take(1)]).toEqual([grid.total, undefined]);
  });
  fc.assert(property, { seed: 1 });
});

test("buckets are cut around cells that were finished under another plan", () => {
  const grid = new CellGrid(new GridSet({ x: 0, y: 0, width: 64, height: 64 }, 64));
  grid.finish({ x: 8, y: 8, width: 24, height: 40 });
  let cells = 0;
  for (let rect; (rect = grid.take(Infinity)); cells += cellCountOf(rect)) expect(grid.doneIn(rect)).toBe(0);
  expect(cells).toBe(64 - 15);
});

test("only rectangles of its own cells fit", () => {
  const grid = new CellGrid(new GridSet({ x: 8, y: 8, width: 20, height: 16 }, 64));
  const fits = (x: number, width: number) => grid.fits({ x, y: 8, width, height: 8 });
  expect([fits(8, 8), fits(24, 4), fits(8, 20)]).toEqual([true, true, true]);
  expect([fits(0, 16), fits(12, 8), fits(8, 4), fits(24, 8)]).toEqual([false, false, false, false]);
});

test("a set counts the cells of its open grids, which are cut independently", () => {
  const set = new GridSet({ x: 0, y: 0, width: 64, height: 128 }, 64);
  const [first, second] = [new CellGrid(set), new CellGrid(set)];
  const rect = first.take(Infinity)!;
  expect(second.take(Infinity)).toEqual(rect);
  first.finish(rect);
  expect([set.free, set.gridsDone]).toEqual([128, 0.5]);
  second.release(rect);
  first.close();
  expect([set.free, set.gridsDone]).toEqual([128, 0]);
});
