import { exp2, log2, pow, srgbToLinear } from "@rayfarm/scene/math";
import { Curve } from "./curve.js";

/** Turns scene light into linear display light, in place. What is then outside 0 to 1 is clipped. */
export type ToneMap = (rgb: Float64Array) => void;

/** Each makes its function, so that only the one in use builds tables. */
export const TONE_MAPS = {
  clamp: (): ToneMap => () => {},
  "max-to-one": (): ToneMap => maxToOne,
  neutral: (): ToneMap => neutral,
  agx: createAgx,
};

/** Keeps hue and saturation. */
function maxToOne(rgb: Float64Array): void {
  const peak = Math.max(rgb[0], rgb[1], rgb[2], 1);
  for (let c = 0; c < 3; c++) rgb[c] /= peak;
}

/** Khronos PBR Neutral: https://github.com/KhronosGroup/ToneMapping/blob/main/PBR_Neutral/README.md */
function neutral(rgb: Float64Array): void {
  const fresnel = 0.04;
  const knee = 0.8 - fresnel;
  const desaturation = 0.15;

  const lowest = Math.min(rgb[0], rgb[1], rgb[2]);
  const offset = lowest < 2 * fresnel ? lowest - (lowest * lowest) / (4 * fresnel) : fresnel;
  for (let c = 0; c < 3; c++) rgb[c] -= offset;

  const peak = Math.max(rgb[0], rgb[1], rgb[2]);
  if (peak <= knee) return;
  const newPeak = 1 - ((1 - knee) * (1 - knee)) / (peak + 1 - 2 * knee);
  const colorShare = 1 / (desaturation * (peak - newPeak) + 1);
  for (let c = 0; c < 3; c++) rgb[c] = newPeak * ((colorShare * rgb[c]) / peak + 1 - colorShare);
}

/**
 * Troy Sobotka's AgX (https://github.com/sobotka/AgX), the view "AgX" on an sRGB display: inset the primaries toward
 * white, and put each channel through a sigmoid over 16.5 stops. That is the display's signal; no outset follows.
 */
function createAgx(): ToneMap {
  const [middleGrey, stopsBelow, stopsAbove] = [0.18, 10, 6.5];
  const [slope, toePower, shoulderPower] = [2, 3, 3.25];
  const inset = [
    [0.842479062, 0.0784336, 0.079223745],
    [0.042328242, 0.878468636, 0.079166127],
    [0.042375655, 0.0784336, 0.879142974],
  ];

  /** Half of the sigmoid: rises from 0 with `slope`, and reaches 1/2 at `end`. */
  const arm = (power: number, end: number): ((x: number) => number) => {
    const bend = pow(2, power) - pow(slope * end, -power);
    return (x) => slope * x * pow(1 + bend * pow(slope * x, power), -1 / power);
  };
  const range = stopsBelow + stopsAbove;
  const toe = arm(toePower, stopsBelow / range);
  const shoulder = arm(shoulderPower, stopsAbove / range);
  const sigmoid = new Curve(middleGrey * exp2(-stopsBelow), middleGrey * exp2(stopsAbove), (light) => {
    const x = log2(light / middleGrey) / range;
    return x < 0 ? 0.5 - toe(-x) : 0.5 + shoulder(x);
  });
  // The encoder undoes this, which leaves the signal.
  const toLight = new Curve(1 / 1_048_576, 1, srgbToLinear);

  return (rgb) => {
    const [r, g, b] = [rgb[0], rgb[1], rgb[2]];
    for (let c = 0; c < 3; c++) rgb[c] = toLight.at(sigmoid.at(inset[c][0] * r + inset[c][1] * g + inset[c][2] * b));
  };
}
