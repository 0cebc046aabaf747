// Conversion between linear RGB spaces: SMPTE RP 177, with Bradford's chromatic adaptation.
import type { Matrix, Vector } from "../frame.js";
import { fromColumns, IDENTITY, invert, multiply, scaling, transformDirection } from "../math/index.js";
import type { Chromaticities, Raster } from "./raster.js";

const REC_709: Chromaticities = [0.64, 0.33, 0.3, 0.6, 0.15, 0.06, 0.3127, 0.329];

/** By the IDs of the Color Interop Forum, which Blender and OpenImageIO write. */
export const NAMED_CHROMATICITIES = new Map<string, Chromaticities>([
  ["lin_ap0_scene", [0.7347, 0.2653, 0, 1, 0.0001, -0.077, 0.32168, 0.33767]],
  ["lin_ap1_scene", [0.713, 0.293, 0.165, 0.83, 0.128, 0.044, 0.32168, 0.33767]],
  ["lin_rec2020_scene", [0.708, 0.292, 0.17, 0.797, 0.131, 0.046, 0.3127, 0.329]],
  ["lin_p3d65_scene", [0.68, 0.32, 0.265, 0.69, 0.15, 0.06, 0.3127, 0.329]],
]);

const BRADFORD: Matrix = [0.8951, 0.2664, -0.1614, 0, -0.7502, 1.7135, 0.0367, 0, 0.0389, -0.0685, 1.0296, 0];

const xyzOf = (xy: Chromaticities, i: number): Vector => [xy[2 * i], xy[2 * i + 1], 1 - xy[2 * i] - xy[2 * i + 1]];
const whiteOf = (xy: Chromaticities): Vector => [xy[6] / xy[7], 1, (1 - xy[6] - xy[7]) / xy[7]];

function toXyz(xy: Chromaticities): Matrix {
  const primaries = fromColumns(xyzOf(xy, 0), xyzOf(xy, 1), xyzOf(xy, 2));
  return multiply(primaries, scaling(transformDirection(invert(primaries), whiteOf(xy))));
}

export const luminanceWeights = (xy = REC_709): readonly number[] => toXyz(xy).slice(4, 7);

/** Nothing for Rec. 709 itself, nor for the zeros that some programs write. White stays white. */
export function matrixToRec709(xy: Chromaticities | undefined): Matrix | undefined {
  if (!xy || xy.every((value, i) => Math.abs(value - REC_709[i]) < 5e-4)) return undefined;
  const [from, to] = [xy, REC_709].map((space) => transformDirection(BRADFORD, whiteOf(space)));
  const gains = scaling([to[0] / from[0], to[1] / from[1], to[2] / from[2]]);
  // CIE XYZ itself has no white to adapt from.
  const isXyz = xy.slice(0, 6).join() === "1,0,0,1,0,0";
  const adaptation = isXyz ? IDENTITY : multiply(invert(BRADFORD), multiply(gains, BRADFORD));
  const matrix = multiply(invert(toXyz(REC_709)), multiply(adaptation, toXyz(xy)));
  return matrix.every(Number.isFinite) ? matrix : undefined;
}

/** Works in place. Colours outside the gamut are clipped. */
export function transformColors(raster: Raster, m: Matrix): Raster {
  const { channels, pixels } = raster;
  for (let i = 0; i < pixels.length; i += channels) {
    const r = pixels[i];
    const g = pixels[i + 1];
    const b = pixels[i + 2];
    for (let row = 0; row < 3; row++)
      pixels[i + row] = Math.max(m[4 * row] * r + m[4 * row + 1] * g + m[4 * row + 2] * b, 0);
  }
  return raster;
}
