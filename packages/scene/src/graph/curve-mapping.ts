/** The `mapping` of a curve node. */
import * as z from "zod/mini";
import { preset, real } from "../description/values.js";
import { type CurvePoint, curveThrough } from "./curve.js";
import { table, type TableProperty } from "./node-type.js";
import { sampleFunction } from "./sampled-function.js";

const MAX_POINTS = 1024;

interface Mapping {
  curves: CurvePoint[][];
  extend: "extrapolated" | "horizontal";
  clipX: [number, number];
}

const identity = (): [number, number][] => [
  [0, 0],
  [1, 1],
];

/** For a node with this many curves. A fourth comes before each of the other three. */
export function curveMapping(count: 1 | 3 | 4): TableProperty {
  const makeSchema = (): z.ZodMiniType<Mapping> => {
    const handle = z.optional(z.enum(["auto", "auto-clamped", "vector"]));
    const point = z.tuple([real, real, handle], "A point is [x, y], or [x, y, handle].");
    const curve = z.array(point).check(z.minLength(2), z.maxLength(MAX_POINTS));
    const mapping = z.strictObject({
      curves: preset(
        z.array(curve).check(z.maxLength(count)),
        [],
        "Lists of points. A curve left out changes nothing.",
      ),
      extend: preset(z.enum(["extrapolated", "horizontal"]), "extrapolated", "How curves go on past their ends."),
      clipX: preset(
        z.tuple([real, real]),
        [count === 3 ? -1 : 0, 1],
        "The width of Blender's widget, which it samples.",
      ),
    });
    return z.prefault(mapping, {});
  };
  return table(makeSchema, ({ curves, extend, clipX }) => {
    const extrapolates = extend === "extrapolated";
    const given = curves.length > 0 ? curves : [identity()];
    const [first, second, third, all] = [0, 1, 2, 3].map((index) =>
      index < given.length ? curveThrough(given[index], extrapolates, clipX) : (x: number): number => x,
    );
    const places = given.flat().map(([place]) => place);
    const valuesAt = (place: number): number[] =>
      [first, second, third].map((curve) => curve(count === 4 ? all(place) : place));
    return sampleFunction(valuesAt, [Math.min(...places), Math.max(...places)], extrapolates ? "extended" : "clamped");
  });
}
