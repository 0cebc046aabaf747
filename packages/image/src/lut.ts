import type { Lut, LutTable } from "@rayfarm/scene/lut";
import { exp2, log2 } from "@rayfarm/scene/math";
import { Curve } from "./curve.js";

/** Changes a colour in place. */
export type ColorMap = (rgb: Float64Array) => void;

/** Takes scene light to a table's 0 to 1, evenly in stops. */
export function createShaper([low, high]: NonNullable<Lut["log2"]>): ColorMap {
  const curve = new Curve(exp2(low), exp2(high), (light) => (log2(light) - low) / (high - low));
  return (rgb) => {
    for (let c = 0; c < 3; c++) rgb[c] = curve.at(rgb[c]);
  };
}

/** Takes a colour to its place among a table's entries, just short of the last so that each has a next. */
function createLocator({ size, low, high }: LutTable): ColorMap {
  const start = Float64Array.from(low);
  const steps = start.map((least, c) => (size - 1) / (high[c] - least));
  const last = size - 1 - 1e-9;
  return (rgb) => {
    for (let c = 0; c < 3; c++) {
      const place = (rgb[c] - start[c]) * steps[c];
      rgb[c] = place > 0 ? (place < last ? place : last) : 0;
    }
  };
}

export function createCurves(table: LutTable): ColorMap {
  const [locate, { values }] = [createLocator(table), table];
  return (rgb) => {
    locate(rgb);
    for (let c = 0; c < 3; c++) {
      const entry = rgb[c] | 0;
      const from = values[3 * entry + c];
      rgb[c] = from + (values[3 * entry + 3 + c] - from) * (rgb[c] - entry);
    }
  };
}

/**
 * Tetrahedral interpolation, which keeps greys grey: it walks from a cell's first corner to its last along the axes,
 * the one with the largest fraction first.
 */
export function createCube(table: LutTable): ColorMap {
  const [locate, { size, values }] = [createLocator(table), table];
  const [red, green, blue] = [3, 3 * size, 3 * size * size];
  return (rgb) => {
    locate(rgb);
    const r = rgb[0] - (rgb[0] | 0);
    const g = rgb[1] - (rgb[1] | 0);
    const b = rgb[2] - (rgb[2] | 0);
    const most = Math.max(r, g, b);
    const least = Math.min(r, g, b);
    const middle = r + g + b - most - least;
    const first = (rgb[0] | 0) * red + (rgb[1] | 0) * green + (rgb[2] | 0) * blue;
    const last = first + red + green + blue;
    const second = first + (r === most ? red : g === most ? green : blue);
    const third = last - (b === least ? blue : g === least ? green : red);
    for (let c = 0; c < 3; c++) {
      rgb[c] =
        values[first + c] * (1 - most) +
        values[second + c] * (most - middle) +
        values[third + c] * (middle - least) +
        values[last + c] * least;
    }
  };
}
