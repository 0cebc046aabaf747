import { type Pass, PLANES } from "./canvas.js";
import { finish } from "./finish.js";
import { calibrateNoise, demodulate, measureNoise, tameFireflies } from "./prepare.js";
import { regress } from "./regress.js";
import { smooth } from "./smooth.js";

const { noisy, pilot, spare } = PLANES;

/** The whole filter. It leaves its result in the planes of the input's colour and alpha. */
export const PASSES: readonly Pass[] = [
  demodulate(pilot),
  tameFireflies(pilot, spare),
  measureNoise(spare),
  calibrateNoise(spare, noisy),
  smooth(noisy, pilot, 1),
  smooth(pilot, spare, 2),
  smooth(spare, pilot, 4),
  regress(noisy, pilot, spare),
  finish(noisy, spare),
];
