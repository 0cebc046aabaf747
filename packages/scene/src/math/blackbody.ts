/** In kelvins: where each piece of the fit after the first starts. */
export const BLACKBODY_BREAKS = [800, 965, 1167, 1449, 1902, 3315, 6365, 12_000];

/**
 * Cycles' fit of Planck's law in Rec. 709, at unit luminance. A piece has three rows: red and green are
 * a + bT + c/T, and blue is a cubic in T.
 */
// prettier-ignore
export const BLACKBODY_PIECES = Float32Array.of(
  5.4132945, 0, 0, 0,                     0, 0, 0, 0,                                 0, 0, 0, 0,
  5.0299576, -2.0501092e-3, 1619.1911, 0, -0.075580753, 6.0433075e-4, -488.99975, 0,  -4.0793615e-3, -9.7062225e-5, -4.8574289e-8, 5.9694531e-11,
  3.2262154, -1.1133091e-3, 2488.4547, 0, 0.47830614, 3.167301e-4, -755.99428, 0,     0.028931286, -1.9850371e-4, 5.5502108e-8, 2.4043037e-11,
  1.7648677, -4.8655119e-4, 3341.4319, 0, 0.93666232, 1.2022347e-4, -1023.6398, 0,    0.091076778, -3.5663282e-4, 1.8987897e-7, -1.4094973e-11,
  0.72573164, -1.2744658e-4, 4094.6174, 0, 1.270545, 4.873409e-6, -1265.7132, 0,      0.15672344, -4.9321132e-4, 2.8482201e-7, -3.6146087e-11,
  0.12670344, 2.912582e-5, 4670.2804, 0,  1.4397278, -4.0115043e-5, -1425.2933, 0,    -0.022278327, -2.5054283e-4, 1.7535935e-7, -1.9707574e-11,
  0.15034502, 2.8749565e-5, 4595.0919, 0, 1.3040802, -2.1637805e-5, -1175.5482, 0,    -0.73807742, 3.8621627e-4, -1.6421601e-8, -1.6199796e-13,
  0.39907587, 9.3590783e-6, 3787.1745, 0, 1.0909876, -4.5983203e-6, -500.79957, 0,    -0.75233569, 4.2409826e-4, -2.7307881e-8, 6.7265028e-13,
  0.82629548, 0, 0, 0,                    0.99450805, 0, 0, 0,                        1.5663077, 0, 0, 0,
);

export function blackbodyColor(temperature: number): number[] {
  const kelvins = Math.min(Math.max(temperature, 1), 20_000);
  const first = 12 * BLACKBODY_BREAKS.filter((start) => kelvins >= start).length;
  return [0, 4, 8].map((row) => {
    const [a, b, c, d] = BLACKBODY_PIECES.subarray(first + row);
    return Math.max(row < 8 ? a + b * kelvins + c / kelvins : a + kelvins * (b + kelvins * (c + kelvins * d)), 0);
  });
}
