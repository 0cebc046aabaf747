import { choice, color, flag, float, type NodeType, shader, vector } from "../node-type.js";

const normal = vector("normal");
const tangent = vector("tangent");
const bsdf = { bsdf: "shader" } as const;
const thinFilm = { thinFilmThickness: float(0), thinFilmIor: float(1.33) };
const anisotropic = { roughness: float(0.5), anisotropy: float(0), rotation: float(0), normal, tangent };
const subsurfaceMethod = choice("random-walk", "burley", "random-walk-skin", "random-walk-legacy");

export const SHADERS = {
  "bsdf-principled": {
    about: "Blender's all-purpose surface: sheen over a coat over metal, glass or a glossy diffuse base.",
    inputs: {
      baseColor: color(0.8),
      metallic: float(0),
      roughness: float(0.5),
      ior: float(1.5),
      alpha: float(1),
      normal,
      diffuseRoughness: float(0),
      subsurfaceWeight: float(0),
      subsurfaceRadius: vector([1, 0.2, 0.1]),
      subsurfaceScale: float(0.05),
      subsurfaceIor: float(1.4),
      subsurfaceAnisotropy: float(0),
      specularIorLevel: float(0.5),
      specularTint: color(1),
      anisotropic: float(0),
      anisotropicRotation: float(0),
      tangent,
      transmissionWeight: float(0),
      coatWeight: float(0),
      coatRoughness: float(0.03),
      coatIor: float(1.5),
      coatTint: color(1),
      coatNormal: normal,
      sheenWeight: float(0),
      sheenRoughness: float(0.5),
      sheenTint: color(1),
      emissionColor: color(1),
      emissionStrength: float(0),
      ...thinFilm,
    },
    properties: { distribution: choice("multi-ggx", "ggx"), subsurfaceMethod, thinWall: flag() },
    outputs: bsdf,
  },
  "bsdf-diffuse": {
    about: "A matte surface: Lambert's, or Oren and Nayar's if it is rough.",
    inputs: { color: color(0.8), roughness: float(0), normal },
    outputs: bsdf,
  },
  "bsdf-anisotropic": {
    about: "Blender's Glossy BSDF: a reflection of one colour at every angle.",
    inputs: { color: color(0.8), ...anisotropic },
    properties: { distribution: choice("multi-ggx", "ggx", "beckmann", "ashikhmin-shirley") },
    outputs: bsdf,
  },
  "bsdf-metallic": {
    about: "A metal, by its colours or by its complex index of refraction.",
    inputs: {
      baseColor: color([0.617, 0.577, 0.54]),
      edgeTint: color([0.695, 0.726, 0.77]),
      ior: vector([2.757, 2.513, 2.231]),
      extinction: vector([3.867, 3.404, 3.009]),
      ...anisotropic,
      ...thinFilm,
    },
    properties: {
      distribution: choice("multi-ggx", "ggx", "beckmann"),
      fresnelType: choice("f82", "physical-conductor"),
    },
    outputs: bsdf,
  },
  "bsdf-glass": {
    about: "Reflects and refracts by Fresnel's equations.",
    inputs: { color: color(1), roughness: float(0), ior: float(1.5), normal, ...thinFilm },
    properties: { distribution: choice("multi-ggx", "ggx", "beckmann") },
    outputs: bsdf,
  },
  "bsdf-refraction": {
    about: "Refracts, and reflects nothing.",
    inputs: { color: color(1), roughness: float(0), ior: float(1.45), normal },
    properties: { distribution: choice("beckmann", "ggx") },
    outputs: bsdf,
  },
  "bsdf-transparent": { about: "Lets light straight through, tinted.", inputs: { color: color(1) }, outputs: bsdf },
  "bsdf-translucent": {
    about: "Scatters light evenly to the far side.",
    inputs: { color: color(0.8), normal },
    outputs: bsdf,
  },
  "bsdf-sheen": {
    about: "The bright rim of cloth or dust.",
    inputs: { color: color(0.8), roughness: float(0.5), normal },
    properties: { distribution: choice("microfiber", "ashikhmin") },
    outputs: bsdf,
  },
  "bsdf-toon": {
    about: "Even light within a cone, for cartoon shading.",
    inputs: { color: color(0.8), size: float(0.5), smooth: float(0), normal },
    properties: { component: choice("diffuse", "glossy") },
    outputs: bsdf,
  },
  "subsurface-scattering": {
    about: "Light walks about beneath the surface, by about radius times scale, as in skin or wax.",
    inputs: {
      color: color(0.8),
      scale: float(0.05),
      radius: vector([1, 0.2, 0.1]),
      ior: float(1.4),
      roughness: float(1),
      anisotropy: float(0),
      normal,
    },
    properties: { falloff: subsurfaceMethod },
    outputs: { bssrdf: "shader" },
  },
  emission: {
    about: "Radiance of color times strength, from both faces.",
    inputs: { color: color(1), strength: float(1) },
    outputs: { emission: "shader" },
  },
  "volume-absorption": {
    about: "A medium that lets its colour through.",
    inputs: { color: color(0.8), density: float(1) },
    outputs: { volume: "shader" },
  },
  "volume-scatter": {
    about: "A medium that scatters its colour.",
    inputs: { color: color(0.8), density: float(1), anisotropy: float(0) },
    outputs: { volume: "shader" },
  },
  "volume-coefficients": {
    about: "A medium by its coefficients, per unit of length.",
    inputs: {
      absorptionCoefficients: vector([1, 1, 1]),
      scatterCoefficients: vector([1, 1, 1]),
      anisotropy: float(0),
      emissionCoefficients: vector([0, 0, 0]),
    },
    outputs: { volume: "shader" },
  },
  "volume-principled": {
    about: "Smoke and fire: scattering, absorption, emission and a black body's glow.",
    inputs: {
      color: color(0.5),
      density: float(1),
      anisotropy: float(0),
      absorptionColor: color(0),
      emissionStrength: float(0),
      emissionColor: color(1),
      blackbodyIntensity: float(0),
      blackbodyTint: color(1),
      temperature: float(1000),
    },
    outputs: { volume: "shader" },
  },
  holdout: { about: "A hole in the picture: black, with alpha 0.", inputs: {}, outputs: { holdout: "shader" } },
  "mix-shader": {
    about: "From the first shader at fac 0 to the second at 1.",
    inputs: { fac: float(0.5), shader, shader001: shader },
    outputs: { shader: "shader" },
  },
  "add-shader": {
    about: "The sum of two shaders.",
    inputs: { shader, shader001: shader },
    outputs: { shader: "shader" },
  },
} satisfies Record<string, NodeType>;
