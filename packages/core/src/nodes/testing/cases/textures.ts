import { nodeCase, numbers, vectors } from "../node-case.js";
import { everyMode } from "./choices.js";

const vector = vectors(-2, 2);
const place = { vector, w: numbers(-2, 2), scale: numbers(0.5, 4) };
const octaves = {
  detail: [0, 1, 2.5, 0.3, 3, -1, 1.9, 2],
  roughness: [0.5, 0.8, 0.4, 1, 0, 0.5, 1.3, -0.2],
  lacunarity: numbers(1.3, 2.5),
};

const noise = {
  ...place,
  ...octaves,
  offset: numbers(-0.2, 1.2),
  gain: numbers(0.3, 3),
  distortion: [0, 0.5, 0, 1, -0.3, 2, 0, 0.1],
};
// Distortion reads the noise 100 to 200 units away, where floats are 1.5e-5 apart, and each octave magnifies that.
const coarse = { tolerance: 1e-3 };
const farOut = [99_999.25, 100_000.5, -250_001.75, 999_999.5, 1e6, -3_000_001, 1.5e7, 0.25].map((x) => [
  x,
  0.375,
  x + 1,
]);

const NOISE = [
  ...everyMode("tex-noise", "noiseDimensions", "noiseType").map((node) => nodeCase(node, noise, coarse)),
  nodeCase({ type: "tex-noise", normalize: false }, noise, coarse),
  nodeCase({ type: "tex-noise" }, { vector }),
  nodeCase({ type: "tex-noise", detail: 20, roughness: 0.7 }, { vector }, { outputs: ["fac"] }),
  nodeCase({ type: "tex-noise", scale: 1, detail: 0 }, { vector: farOut }, { outputs: ["fac"] }),
];

const voronoi = {
  ...place,
  ...octaves,
  smoothness: [1, 0.5, 0.2, 0, 2, 0.05, 0.7, 0.3],
  exponent: [0.5, 1, 2, 3.3, 0.8, 6, 1.5, 0.6],
  randomness: [1, 1, 0.5, 1, 0, 1.5, 0.9, 0.2],
};

const VORONOI = (["pcg", "jenkins"] as const).flatMap((hash) => {
  const blender = hash === "pcg" ? 5 : 4;
  const metrics = everyMode("tex-voronoi", "feature", "distance").filter(
    ({ feature }) => String(feature).includes("f") && hash === "pcg",
  );
  return [
    ...everyMode("tex-voronoi", "voronoiDimensions", "feature").map((node) =>
      nodeCase({ ...node, hash }, voronoi, { blender }),
    ),
    ...metrics.map((node, index) =>
      nodeCase({ ...node, voronoiDimensions: ["2d", "3d", "4d"][index % 3], normalize: true, hash }, voronoi, {
        blender,
      }),
    ),
    ...["distance-to-edge", "smooth-f1"].map((feature) =>
      nodeCase({ type: "tex-voronoi", feature, normalize: true, hash }, voronoi, { blender, outputs: ["distance"] }),
    ),
  ];
});

const wave = {
  vector,
  scale: numbers(0.2, 1),
  distortion: [0, 1, 5, -2, 0.3, 10, 2, 0],
  detail: octaves.detail.map(Math.abs),
  detailScale: numbers(0.5, 2),
  detailRoughness: numbers(0, 1),
  phaseOffset: numbers(-3, 3),
};

const WAVE = [
  ...everyMode("tex-wave", "bandsDirection"),
  ...everyMode("tex-wave", "ringsDirection").map((node) => ({ ...node, waveType: "rings" })),
  ...everyMode("tex-wave", "waveProfile"),
].map((node, index) => nodeCase(node, wave, index > 0 ? { outputs: ["fac"] } : {}));

const colors = { color1: vectors(0, 1), color2: vectors(0, 1) };
const onEdges = [0, 1, -1, 2, -2, 3, 0.5, -0.5].map((x, index) => [x, index % 3, 0]);
const brick = {
  vector,
  ...colors,
  mortar: vectors(0, 1),
  mortarSize: numbers(0.01, 0.1),
  mortarSmooth: [0, 0.1, 1, 0.5, 0, 0.9, 1, 0.7],
  bias: numbers(-0.5, 0.5),
  brickWidth: numbers(0.3, 1),
  rowHeight: numbers(0.15, 0.4),
};
const gabor = {
  vector,
  scale: place.scale,
  frequency: [2, 1, 4, 0, 3, 0.5, 2.5, 6],
  anisotropy: [1, 0, 0.5, 0.2, 1.5, -1, 0.9, 1],
  orientation2d: numbers(-4, 4),
  orientation3d: vectors(-1, 1),
};

export const TEXTURE_CASES = [
  ...NOISE,
  ...VORONOI,
  ...WAVE,
  ...everyMode("tex-gradient", "gradientType").map((node) => nodeCase(node, { vector: vectors(-0.5, 0.9) })),
  nodeCase({ type: "tex-checker" }, { vector, ...colors, scale: place.scale }),
  nodeCase({ type: "tex-checker", scale: 1 }, { vector: onEdges }),
  nodeCase({ type: "tex-brick" }, brick),
  nodeCase({ type: "tex-brick", offset: 0.3, offsetFrequency: 3, squash: 0.6, squashFrequency: 2 }, brick),
  nodeCase({ type: "tex-brick", offset: 0.8, offsetFrequency: 1, squash: 1.7, squashFrequency: 3 }, brick),
  ...Array.from({ length: 11 }, (_, turbulenceDepth) =>
    nodeCase(
      { type: "tex-magic", turbulenceDepth },
      { vector, scale: place.scale, distortion: [1, 0, 0.5, -1, 1.5, 0.2, 1.2, 0.8] },
    ),
  ),
  ...everyMode("tex-white-noise", "noiseDimensions").map((node) => nodeCase(node, { vector, w: place.w })),
  ...everyMode("tex-gabor", "gaborType").flatMap((node) => [
    nodeCase(node, gabor),
    nodeCase({ ...node, anisotropy: 1 }, { vector }),
  ]),
];
