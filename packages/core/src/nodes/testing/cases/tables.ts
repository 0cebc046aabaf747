import { nodeCase, numbers, vectors } from "../node-case.js";

const fac = [-0.5, 0.07, 0.2, 0.301, 0.47, 0.66, 0.93, 1.5];

const elements = [
  { position: 0.1, color: [0.9, 0.1, 0.2, 1] },
  { position: 0.3, color: [0.1, 0.7, 0.3, 0.2] },
  { position: 0.55, color: [0.1, 0.7, 0.3, 0.6] },
  { position: 0.6, color: [0.5, 0.5, 0.5, 0] },
  { position: 0.85, color: [0.6, 0.1, 1, 0.8] },
];

const RAMPS = [
  ...["linear", "ease", "constant", "cardinal", "b-spline"].map((interpolation) => ({ interpolation })),
  ...["hsv", "hsl"].flatMap((colorMode) =>
    ["near", "far", "cw", "ccw"].map((hueInterpolation) => ({ colorMode, hueInterpolation })),
  ),
  { colorMode: "hsv", interpolation: "constant" },
];

const wavy = (handle: string) =>
  [
    [0.1, 0.2],
    [0.3, 0.9],
    [0.5, 0.95],
    [0.55, 0.1],
    [0.9, 0.6],
  ].map((point) => [...point, handle]);
const line = [
  [0, 1],
  [1, 0.25],
];
const steep = [
  [0.2, 0],
  [0.25, 0.8, "vector"],
  [0.8, 1],
];
const bowed = [
  [0, 0],
  [0.6, 0.35],
  [1, 1],
];
const signed = [
  [-1, -0.5],
  [0.2, 0.6],
  [1, 0.3],
];

// Beyond its ends, a curve magnifies the rounding of its last two samples.
const options = (label: string) => ({ label, tolerance: 3e-4 });

export const TABLE_CASES = [
  ...RAMPS.map((ramp) =>
    nodeCase(
      { type: "val-to-rgb", colorRamp: { elements, ...ramp } },
      { fac },
      { label: Object.values(ramp).join(" ") },
    ),
  ),
  nodeCase({ type: "val-to-rgb", colorRamp: { elements: elements.slice(1, 2) } }, { fac }, { label: "one stop" }),
  ...["extrapolated", "horizontal"].flatMap((extend) => [
    ...["auto", "auto-clamped", "vector"].map((handle) =>
      nodeCase(
        { type: "float-curve", mapping: { curves: [wavy(handle)], extend } },
        { value: fac },
        options(`${handle} ${extend}`),
      ),
    ),
    nodeCase(
      { type: "vector-curve", mapping: { curves: [signed, wavy("auto"), line], extend } },
      { fac: numbers(0, 1), vector: vectors(-1.5, 1.5) },
      options(extend),
    ),
    nodeCase(
      { type: "rgb-curve", mapping: { curves: [steep, line, wavy("auto"), bowed], extend } },
      { fac: numbers(0.5, 1), color: vectors(-0.2, 1.3) },
      options(extend),
    ),
  ]),
  nodeCase(
    { type: "float-curve", mapping: { curves: [steep] } },
    { factor: numbers(0, 1), value: fac },
    options("steep"),
  ),
];
