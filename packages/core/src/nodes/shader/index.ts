import type { NodeTypeName } from "@rayfarm/scene/graph";
import type { ShaderNode } from "../shader-node.js";
import { volumeAbsorption } from "../volume/absorption.js";
import { volumeCoefficients } from "../volume/coefficients.js";
import { volumePrincipled } from "../volume/principled.js";
import { volumeScatter } from "../volume/scatter.js";
import { diffuse } from "./diffuse.js";
import { emission } from "./emission.js";
import { glass } from "./glass.js";
import { glossy } from "./glossy.js";
import { hair } from "./hair.js";
import { holdout } from "./holdout.js";
import { metallic } from "./metallic.js";
import { principledHair } from "./principled-hair.js";
import { principled } from "./principled.js";
import { refraction } from "./refraction.js";
import { sheen } from "./sheen.js";
import { subsurface } from "./subsurface.js";
import { toon } from "./toon.js";
import { translucent } from "./translucent.js";
import { transparent } from "./transparent.js";

export const shaders = {
  "bsdf-anisotropic": glossy,
  "bsdf-diffuse": diffuse,
  "bsdf-glass": glass,
  "bsdf-hair": hair,
  "bsdf-hair-principled": principledHair,
  "bsdf-metallic": metallic,
  "bsdf-principled": principled,
  "bsdf-refraction": refraction,
  "bsdf-sheen": sheen,
  "bsdf-toon": toon,
  "bsdf-translucent": translucent,
  "bsdf-transparent": transparent,
  emission,
  holdout,
  "subsurface-scattering": subsurface,
  "volume-absorption": volumeAbsorption,
  "volume-coefficients": volumeCoefficients,
  "volume-principled": volumePrincipled,
  "volume-scatter": volumeScatter,
} satisfies { [Type in NodeTypeName]?: ShaderNode<Type> };
