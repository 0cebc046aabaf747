import { choice, color, flag, float, type NodeType, vector } from "../node-type.js";

const dimensions = choice("3d", "1d", "2d", "4d");
const place = { vector: vector("generated"), scale: float(5) };
const octaves = { roughness: float(0.5), lacunarity: float(2) };
const colorAndFac = { color: "color", fac: "float" } as const;

/** The procedural textures. */
export const TEXTURES = {
  "tex-noise": {
    about: "Perlin noise, summed over `detail` more octaves.",
    inputs: {
      ...place,
      w: float(0),
      detail: float(2),
      ...octaves,
      offset: float(0),
      gain: float(1),
      distortion: float(0),
    },
    properties: {
      noiseDimensions: dimensions,
      noiseType: choice("fbm", "multifractal", "hybrid-multifractal", "ridged-multifractal", "hetero-terrain"),
      normalize: flag(true),
    },
    outputs: { fac: "float", color: "color" },
  },
  "tex-voronoi": {
    about: "Cells around random points.",
    inputs: {
      ...place,
      w: float(0),
      detail: float(0),
      ...octaves,
      smoothness: float(1),
      exponent: float(0.5),
      randomness: float(1),
    },
    properties: {
      voronoiDimensions: dimensions,
      feature: choice("f1", "f2", "smooth-f1", "distance-to-edge", "n-sphere-radius"),
      distance: choice("euclidean", "manhattan", "chebychev", "minkowski"),
      normalize: flag(),
      // Blender 5.0 changed it, which moved every cell.
      hash: choice("pcg", "jenkins"),
    },
    outputs: { distance: "float", color: "color", position: "vector", w: "float", radius: "float" },
    mainOutput: ({ feature }) => (feature === "n-sphere-radius" ? "radius" : "distance"),
  },
  "tex-wave": {
    about: "Bands or rings, distorted by noise.",
    inputs: {
      ...place,
      distortion: float(0),
      detail: float(2),
      detailScale: float(1),
      detailRoughness: float(0.5),
      phaseOffset: float(0),
    },
    properties: {
      waveType: choice("bands", "rings"),
      bandsDirection: choice("x", "y", "z", "diagonal"),
      ringsDirection: choice("x", "y", "z", "spherical"),
      waveProfile: choice("sin", "saw", "tri"),
    },
    outputs: colorAndFac,
  },
  "tex-gradient": {
    about: "From 0 to 1 along x, around z, or toward the origin.",
    inputs: { vector: place.vector },
    properties: {
      gradientType: choice("linear", "quadratic", "easing", "diagonal", "spherical", "quadratic-sphere", "radial"),
    },
    outputs: colorAndFac,
  },
  "tex-checker": {
    about: "Cubes of two colours.",
    inputs: { ...place, color1: color(0.8), color2: color(0.2) },
    outputs: colorAndFac,
  },
  "tex-brick": {
    about: "Rows of bricks in the xy plane; fac is 1 on the mortar.",
    inputs: {
      ...place,
      color1: color(0.8),
      color2: color(0.2),
      mortar: color(0),
      mortarSize: float(0.02),
      mortarSmooth: float(0.1),
      bias: float(0),
      brickWidth: float(0.5),
      rowHeight: float(0.25),
      offset: float(0.5),
      offsetFrequency: float(2),
      squash: float(1),
      squashFrequency: float(2),
    },
    outputs: colorAndFac,
  },
  "tex-magic": {
    about: "Colourful nested waves.",
    inputs: { ...place, distortion: float(1), turbulenceDepth: float(2) },
    outputs: colorAndFac,
  },
  "tex-white-noise": {
    about: "A random value for each distinct input.",
    inputs: { vector: vector(0), w: float(0) },
    properties: { noiseDimensions: dimensions },
    outputs: { value: "float", color: "color" },
  },
  "tex-gabor": {
    about: "Random stripes of one frequency and, if anisotropic, one direction.",
    inputs: {
      ...place,
      frequency: float(2),
      anisotropy: float(1),
      orientation2d: float(Math.PI / 4),
      orientation3d: vector([Math.SQRT2, Math.SQRT2, 0]),
    },
    properties: { gaborType: choice("2d", "3d") },
    outputs: { value: "float", phase: "float", intensity: "float" },
  },
} satisfies Record<string, NodeType>;
