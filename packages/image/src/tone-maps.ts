import { exp2, log2, pow } from "@rayfarm/scene/math";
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
 * Troy Sobotka's AgX (https://github.com/sobotka/AgX): pull the primaries toward white, put each channel through a
 * sigmoid over 16.5 stops, and push the primaries out again.
 */
function createAgx(): ToneMap {
  const [middleGrey, stopsBelow, stopsAbove] = [0.18, 10, 6.5];
  const [slope, toePower, shoulderPower] = [2, 3, 3.25];
  // Each channel keeps this much of itself, and takes the rest from a mix of all three.
  const kept = 0.8;
  const mix = (rgb: Float64Array): number => 0.212005 * rgb[0] + 0.392183 * rgb[1] + 0.395812 * rgb[2];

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
  const display = new Curve(1 / 1024, 1, (signal) => pow(signal, 2.2));

  return (rgb) => {
    const before = (1 - kept) * mix(rgb);
    for (let c = 0; c < 3; c++) rgb[c] = sigmoid.at(kept * rgb[c] + before);
    const after = (1 - kept) * mix(rgb);
    for (let c = 0; c < 3; c++) rgb[c] = display.at((rgb[c] - after) / kept);
  };
}
