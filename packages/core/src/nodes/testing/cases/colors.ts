import { nodeCase, numbers, vectors } from "../node-case.js";
import { everyMode } from "./choices.js";

const share = numbers(0, 1);
const fac = [1, 0.5, 0.3, 1, 0.8, -0.5, 1.5, 0.6];

/** Black, grey, and colours out of range, among ordinary ones. */
const color = (random: () => number) => [
  [0, 0, 0],
  [0.4, 0.4, 0.4],
  [1.6, 0.2, -0.1],
  ...vectors(0, 1)(random).slice(3),
];
const other = (random: () => number) => color(random).map((_, index, all) => all[(index + 5) % all.length]);

const hues = [0, 0.1, 0.3, 0.55, 0.7, 1, 1.3, -0.4];

// The two Blenders' matrices from XYZ differ in the fourth digit.
const spectral = { tolerance: 1e-3 };

export const COLOR_CASES = [
  nodeCase({ type: "rgb", color: [0.1, 0.5, 2] }, {}),
  ...everyMode("mix", "blendType").map((node) =>
    nodeCase({ ...node, dataType: "rgba", clampFactor: false }, { factorFloat: fac, aColor: color, bColor: other }),
  ),
  nodeCase(
    { type: "mix", dataType: "rgba", blendType: "add", clampResult: true },
    { factorFloat: fac, aColor: color, bColor: other },
  ),
  ...everyMode("mix-rgb", "blendType").map((node) => nodeCase(node, { fac, color1: other, color2: color })),
  nodeCase({ type: "mix-rgb", blendType: "linear-light", useClamp: true }, { fac, color1: color, color2: other }),
  nodeCase({ type: "hue-saturation" }, { hue: hues, saturation: numbers(0, 2), value: numbers(0, 2), fac, color }),
  nodeCase({ type: "bright-contrast" }, { color, bright: numbers(-0.5, 0.5), contrast: numbers(-1, 2) }),
  nodeCase({ type: "gamma" }, { color, gamma: [0, 2.2, 0.45, 1, 0, -1, 5, 0.1] }),
  nodeCase({ type: "invert" }, { fac, color }),
  nodeCase({ type: "rgb-to-bw" }, { color }),
  nodeCase({ type: "blackbody" }, { temperature: [0, 900, 1000, 1300, 1700, 2700, 5000, 9000] }, spectral),
  nodeCase(
    { type: "blackbody" },
    { temperature: [799, 800, 965, 1902, 6365, 11_999, 12_000, 1e6] },
    { ...spectral, label: "edges" },
  ),
  nodeCase({ type: "wavelength" }, { wavelength: numbers(400, 700) }, spectral),
  nodeCase(
    { type: "wavelength" },
    { wavelength: [0, 377, 380, 445, 555, 700, 780, 1000] },
    { ...spectral, label: "edges" },
  ),
  ...everyMode("separate-color", "mode").map((node) => nodeCase(node, { color })),
  ...everyMode("combine-color", "mode").map((node) => nodeCase(node, { red: hues, green: share, blue: share })),
  nodeCase({ type: "separate-rgb" }, { image: color }, { blender: 4 }),
  nodeCase({ type: "separate-hsv" }, { color }, { blender: 4 }),
  nodeCase({ type: "combine-rgb" }, { r: share, g: share, b: share }, { blender: 4 }),
  nodeCase({ type: "combine-hsv" }, { h: hues, s: share, v: share }, { blender: 4 }),
];
