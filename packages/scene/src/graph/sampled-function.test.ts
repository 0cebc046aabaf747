import fc from "fast-check";
import { expect, test } from "vitest";
import { colorRamp } from "./color-ramp.js";
import { curveMapping } from "./curve-mapping.js";
import type { TableProperty } from "./node-type.js";

const rowsOf = (property: TableProperty, written: unknown) =>
  property.rows(property.schema().parse(written) as never, {} as never);

/** The sample a share of the way along. */
const at = (rows: Float32Array, share: number) => [...rows.subarray(4 + 1024 * share, 8 + 1024 * share)];

test("a ramp goes from black to white by default, and takes stops in any order and any spelling", () => {
  expect(at(rowsOf(colorRamp, undefined), 0.25)).toEqual([0.25, 0.25, 0.25, 1]);
  const elements = [
    { position: 1, color: [0, 0, 4, 0] },
    { position: 0, color: "#ff0000" },
    { position: 0.5, color: 0.5 },
  ];
  const rows = rowsOf(colorRamp, { elements });
  expect([at(rows, 0.25), at(rows, 0.75)]).toEqual([
    [0.75, 0.25, 0.25, 1],
    [0.25, 0.25, 2.25, 0.5],
  ]);
});

test("curves that are left out change nothing", () => {
  expect(at(rowsOf(curveMapping(4), undefined), 0.25)).toEqual([0.25, 0.25, 0.25, 0]);
  const falling = [
    [0, 1],
    [1, 0],
  ];
  expect(at(rowsOf(curveMapping(3), { curves: [falling] }), 0.25)).toEqual([0.75, 0.25, 0.25, 0]);
});

test("stops and points that coincide give finite tables", () => {
  const place = fc.constantFrom(0, 0.25, 0.5, 1);
  const point = fc.tuple(place, place, fc.constantFrom("auto", "auto-clamped", "vector"));
  const curves = fc.array(fc.array(point, { minLength: 2, maxLength: 5 }), { maxLength: 4 });
  const ramp = fc.record({
    elements: fc.array(fc.record({ position: place, color: fc.tuple(place, place, fc.constantFrom(0, 1, 2)) }), {
      minLength: 1,
      maxLength: 4,
    }),
    interpolation: fc.constantFrom("linear", "constant", "cardinal"),
    colorMode: fc.constantFrom("rgb", "hsv", "hsl"),
  });
  const isFinite = (rows: Float32Array) => rows.every(Number.isFinite);
  fc.assert(
    fc.property(curves, (given) => isFinite(rowsOf(curveMapping(4), { curves: given }))),
    { seed: 1, numRuns: 60 },
  );
  fc.assert(
    fc.property(ramp, (given) => isFinite(rowsOf(colorRamp, given))),
    { seed: 1, numRuns: 60 },
  );
});
