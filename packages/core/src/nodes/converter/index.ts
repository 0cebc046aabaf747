import type { NodeDefinitions } from "../node.js";
import { blackbody } from "./blackbody.js";
import { brightContrast } from "./bright-contrast.js";
import { clamp } from "./clamp.js";
import { combineColor } from "./combine-color.js";
import { combineHsv } from "./combine-hsv.js";
import { combineRgb } from "./combine-rgb.js";
import { combineXyz } from "./combine-xyz.js";
import { floatCurve } from "./float-curve.js";
import { gamma } from "./gamma.js";
import { hueSaturation } from "./hue-saturation.js";
import { invert } from "./invert.js";
import { mapRange } from "./map-range.js";
import { mapping } from "./mapping.js";
import { math } from "./math.js";
import { mixRgb } from "./mix-rgb.js";
import { mix } from "./mix.js";
import { normal } from "./normal.js";
import { radialTiling } from "./radial-tiling.js";
import { rgbCurve } from "./rgb-curve.js";
import { rgbToBw } from "./rgb-to-bw.js";
import { rgb } from "./rgb.js";
import { separateColor } from "./separate-color.js";
import { separateHsv } from "./separate-hsv.js";
import { separateRgb } from "./separate-rgb.js";
import { separateXyz } from "./separate-xyz.js";
import { valToRgb } from "./val-to-rgb.js";
import { value } from "./value.js";
import { vectorCurve } from "./vector-curve.js";
import { vectorMath } from "./vector-math.js";
import { vectorRotate } from "./vector-rotate.js";
import { wavelength } from "./wavelength.js";

export const converters = {
  blackbody,
  "bright-contrast": brightContrast,
  clamp,
  "combine-color": combineColor,
  "combine-hsv": combineHsv,
  "combine-rgb": combineRgb,
  "combine-xyz": combineXyz,
  "float-curve": floatCurve,
  gamma,
  "hue-saturation": hueSaturation,
  invert,
  "map-range": mapRange,
  mapping,
  math,
  mix,
  "mix-rgb": mixRgb,
  normal,
  "radial-tiling": radialTiling,
  rgb,
  "rgb-curve": rgbCurve,
  "rgb-to-bw": rgbToBw,
  "separate-color": separateColor,
  "separate-hsv": separateHsv,
  "separate-rgb": separateRgb,
  "separate-xyz": separateXyz,
  "val-to-rgb": valToRgb,
  value,
  "vector-curve": vectorCurve,
  "vector-math": vectorMath,
  "vector-rotate": vectorRotate,
  wavelength,
} satisfies NodeDefinitions;
