import fc from "fast-check";
import { expect, test } from "vitest";
import { areaOf, cellsAround, intersect, paste, planBuckets, rectOf, stitch } from "./index.js";

const side = fc.integer({ min: 1, max: 70 });

test("buckets of any size cover a picture once, in whole cells, and stitch back into it", () => {
  const property = fc.property(side, side, side, (width, height, bucket) => {
    const film = stitch(rectOf({ width, height }), 2);
    film.pixels.forEach((_, i) => (film.pixels[i] = i + 1));
    const buckets = [...planBuckets(film.rect, bucket)];
    expect(buckets.reduce((sum, rect) => sum + areaOf(rect), 0)).toBe(width * height);
    expect(buckets.filter(({ x, y }) => x % 8 !== 0 || y % 8 !== 0)).toEqual([]);
    const tiles = buckets.map((rect) => stitch(rect, 2, [film])).reverse();
    expect(stitch(film.rect, 2, tiles).pixels).toEqual(film.pixels);
  });
  fc.assert(property, { seed: 1, numRuns: 50 });
});

test("tiles that do not meet leave each other alone", () => {
  const film = stitch({ x: 0, y: 0, width: 4, height: 4 }, 1);
  for (const [x, y] of [
    [4, 0],
    [0, 9],
    [20, 2],
  ]) {
    const rect = { x, y, width: 2, height: 2 };
    expect(areaOf(intersect(rect, film.rect))).toBe(0);
    paste({ rect, pixels: new Float32Array(4).fill(1) }, film);
  }
  expect(film.pixels).toEqual(new Float32Array(16));
});

test("a region's cells go as far as the picture does", () => {
  const region = { x: 13, y: 50, width: 4, height: 49 };
  expect(cellsAround(region, { width: 100, height: 99 })).toEqual({ x: 8, y: 48, width: 16, height: 51 });
});
