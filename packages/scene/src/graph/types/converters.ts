import { colorRamp } from "../color-ramp.js";
import { curveMapping } from "../curve-mapping.js";
import { choice, color, flag, float, type NodeType, vector } from "../node-type.js";

// prettier-ignore
const blendType = choice(
  "mix", "darken", "multiply", "burn", "lighten", "screen", "dodge", "add", "overlay", "soft-light", "linear-light",
  "difference", "exclusion", "subtract", "divide", "hue", "saturation", "color", "value",
);

// prettier-ignore
const PER_COMPONENT = [
  "add", "subtract", "multiply", "divide", "multiply-add", "power", "absolute", "sign", "minimum", "maximum", "round",
  "floor", "ceil", "modulo", "wrap", "snap", "sine", "cosine", "tangent",
] as const;

// prettier-ignore
const mathOperation = choice(
  ...PER_COMPONENT, "logarithm", "sqrt", "inverse-sqrt", "exponent", "less-than", "greater-than", "compare", "smooth-min",
  "smooth-max", "trunc", "fract", "floored-modulo", "pingpong", "arcsine", "arccosine", "arctangent", "arctan2", "sinh",
  "cosh", "tanh", "radians", "degrees",
);

const MEASURES = ["dot-product", "distance", "length"] as const;

// prettier-ignore
const vectorOperation = choice(
  ...PER_COMPONENT, "fraction", "cross-product", "project", "reflect", "refract", "faceforward", "scale", "normalize",
  ...MEASURES,
);

const mode = choice("rgb", "hsv", "hsl");
const oneColor = { color: "color" } as const;
const oneVector = { vector: "vector" } as const;

/** The converter, colour and vector nodes. */
export const CONVERTERS = {
  value: { about: "A number for several nodes to share.", inputs: { value: float(0.5) }, outputs: { value: "float" } },
  rgb: { about: "A colour for several nodes to share.", inputs: { color: color(0.5) }, outputs: oneColor },
  math: {
    about: "An operation on up to three numbers. Where it has no result, it gives 0.",
    inputs: { value: float(0.5), value001: float(0.5), value002: float(0.5) },
    properties: { operation: mathOperation, useClamp: flag() },
    outputs: { value: "float" },
  },
  "vector-math": {
    about: "An operation on up to three vectors.",
    inputs: { vector: vector(), vector001: vector(), vector002: vector(), scale: float(1) },
    properties: { operation: vectorOperation },
    outputs: { vector: "vector", value: "float" },
    mainOutput: ({ operation }) => (MEASURES.some((measure) => measure === operation) ? "value" : "vector"),
  },
  mix: {
    about: "From a at factor 0 to b at 1, for the inputs that `dataType` picks. Colours (rgba) have blend modes.",
    inputs: {
      factorFloat: float(0.5),
      factorVector: vector(0.5),
      aFloat: float(0),
      bFloat: float(0),
      aVector: vector(),
      bVector: vector(),
      aColor: color(0.5),
      bColor: color(0.5),
    },
    properties: {
      dataType: choice("float", "vector", "rgba"),
      factorMode: choice("uniform", "non-uniform"),
      blendType,
      clampFactor: flag(true),
      clampResult: flag(),
    },
    outputs: { resultFloat: "float", resultVector: "vector", resultColor: "color" },
    mainOutput: ({ dataType }) =>
      dataType === "rgba" ? "resultColor" : dataType === "vector" ? "resultVector" : "resultFloat",
  },
  "mix-rgb": {
    about: "Lays color2 over color1 in a blend mode.",
    inputs: { fac: float(0.5), color1: color(0.5), color2: color(0.5) },
    properties: { blendType, useClamp: flag() },
    outputs: oneColor,
  },
  "map-range": {
    about: "Takes a number, or a vector with the inputs that end in Float3, from one range to another.",
    inputs: {
      value: float(1),
      fromMin: float(0),
      fromMax: float(1),
      toMin: float(0),
      toMax: float(1),
      steps: float(4),
      vector: vector(),
      fromMinFloat3: vector(0),
      fromMaxFloat3: vector(1),
      toMinFloat3: vector(0),
      toMaxFloat3: vector(1),
      stepsFloat3: vector(4),
    },
    properties: {
      dataType: choice("float", "float-vector"),
      interpolationType: choice("linear", "stepped", "smoothstep", "smootherstep"),
      clamp: flag(true),
    },
    outputs: { result: "float", vector: "vector" },
    mainOutput: ({ dataType }) => (dataType === "float" ? "result" : "vector"),
  },
  clamp: {
    about: "Keeps a number between two others, which for `range` may come in either order.",
    inputs: { value: float(1), min: float(0), max: float(1) },
    properties: { clampType: choice("minmax", "range") },
    outputs: { result: "float" },
  },
  "val-to-rgb": {
    about: "Blender's Color Ramp: the colour at a position from 0 to 1.",
    inputs: { fac: float(0.5) },
    properties: { colorRamp },
    outputs: { color: "color", alpha: "float" },
  },
  "float-curve": {
    about: "Passes a number through a curve.",
    inputs: { factor: float(1), value: float(1) },
    properties: { mapping: curveMapping(1) },
    outputs: { value: "float" },
  },
  "vector-curve": {
    about: "Passes x, y and z through a curve each.",
    inputs: { fac: float(1), vector: vector() },
    properties: { mapping: curveMapping(3) },
    outputs: oneVector,
  },
  "rgb-curve": {
    about: "Passes all channels through the fourth curve, and then red, green and blue through the first three.",
    inputs: { fac: float(1), color: color(1) },
    properties: { mapping: curveMapping(4) },
    outputs: oneColor,
  },
  "hue-saturation": {
    about: "Turns the hue, where 0.5 is no change, and multiplies saturation and value.",
    inputs: { hue: float(0.5), saturation: float(1), value: float(1), fac: float(1), color: color(0.8) },
    outputs: oneColor,
  },
  "bright-contrast": {
    about: "Adds brightness, and stretches about 0.5.",
    inputs: { color: color(1), bright: float(0), contrast: float(0) },
    outputs: oneColor,
  },
  gamma: { about: "Raises each channel to a power.", inputs: { color: color(1), gamma: float(1) }, outputs: oneColor },
  invert: {
    about: "From the colour at fac 0 to its negative at 1.",
    inputs: { fac: float(1), color: color(0) },
    outputs: oneColor,
  },
  "rgb-to-bw": { about: "A colour's luminance.", inputs: { color: color(0.5) }, outputs: { val: "float" } },
  blackbody: {
    about: "The colour of a glowing body at a temperature in kelvins.",
    inputs: { temperature: float(6500) },
    outputs: oneColor,
  },
  wavelength: {
    about: "The colour of light of one wavelength in nanometres.",
    inputs: { wavelength: float(500) },
    outputs: oneColor,
  },
  "separate-xyz": {
    about: "A vector's components.",
    inputs: { vector: vector() },
    outputs: { x: "float", y: "float", z: "float" },
  },
  "combine-xyz": {
    about: "A vector from its components.",
    inputs: { x: float(), y: float(), z: float() },
    outputs: oneVector,
  },
  "separate-color": {
    about: "A colour's components. In every mode they are named red, green and blue.",
    inputs: { color: color(0.8) },
    properties: { mode },
    outputs: { red: "float", green: "float", blue: "float" },
  },
  "combine-color": {
    about: "A colour from its components. In every mode they are named red, green and blue.",
    inputs: { red: float(), green: float(), blue: float() },
    properties: { mode },
    outputs: oneColor,
  },
  "separate-rgb": {
    about: "Blender 4's older form of separate-color.",
    inputs: { image: color(0.8) },
    outputs: { r: "float", g: "float", b: "float" },
  },
  "combine-rgb": {
    about: "Blender 4's older form of combine-color.",
    inputs: { r: float(), g: float(), b: float() },
    outputs: { image: "color" },
  },
  "separate-hsv": {
    about: "Blender 4's older form of separate-color.",
    inputs: { color: color(0.8) },
    outputs: { h: "float", s: "float", v: "float" },
  },
  "combine-hsv": {
    about: "Blender 4's older form of combine-color.",
    inputs: { h: float(), s: float(), v: float() },
    outputs: oneColor,
  },
  mapping: {
    about: "Scales, rotates about x, y and z, and moves a vector. `texture` does the inverse.",
    inputs: { vector: vector(), location: vector(), rotation: vector(), scale: vector(1) },
    properties: { vectorType: choice("point", "texture", "vector", "normal") },
    outputs: oneVector,
  },
  "vector-rotate": {
    about: "Turns a vector about a centre.",
    inputs: { vector: vector(), center: vector(), axis: vector([0, 0, 1]), angle: float(), rotation: vector() },
    properties: { rotationType: choice("axis-angle", "x-axis", "y-axis", "z-axis", "euler-xyz"), invert: flag() },
    outputs: oneVector,
  },
  normal: {
    about: "A direction, and the cosine of its angle with `normal`.",
    inputs: { normal: vector([0, 0, 1]), direction: vector([0, 0, 1]) },
    outputs: { normal: "vector", dot: "float" },
  },
  "radial-tiling": {
    about: "Coordinates within each segment of a rounded polygon about the origin of the xy plane.",
    inputs: { vector: vector(), sides: float(5), roundness: float(0) },
    properties: { normalize: flag() },
    outputs: { segmentCoordinates: "vector", segmentId: "float", segmentWidth: "float", segmentRotation: "float" },
  },
} satisfies Record<string, NodeType>;
