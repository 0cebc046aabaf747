import * as z from "zod/mini";
import { graphSchema } from "../graph/schema.js";
import { amount, between, color, COLOR_ADVICE, file, optional, preset, real, share, size, tint } from "./values.js";

const pair = z.tuple([real, real], "It should be two numbers, [u, v].");

const mapping = {
  repeat: optional(z.union([real, pair], "It should be one number, or two as [u, v]."), "Times across the UV square."),
  offset: preset(pair, [0, 0], "Added to the UVs after repeating."),
};

const imageTexture = z.strictObject({
  type: z.literal("image"),
  file,
  ...mapping,
  wrap: preset(z.enum(["repeat", "clamp", "mirror"]), "repeat", "What lies beyond the image's edge."),
  filter: preset(z.enum(["linear", "nearest"]), "linear", "How texels are blended."),
  transfer: optional(z.enum(["srgb", "linear"]), "By default, srgb for colours and linear for all else."),
  channel: optional(z.enum(["r", "g", "b", "a"]), "The channel that gives a number: r, or a for an opacity."),
});

const checkerTexture = z.strictObject({
  type: z.literal("checker"),
  even: preset(tint, 0.8, "The colour of half the squares."),
  odd: preset(tint, 0.2, "The colour of the others."),
  ...mapping,
});

const texture = z.discriminatedUnion("type", [imageTexture, checkerTexture]);
const paint = z.union([tint, texture], `${COLOR_ADVICE} A texture will do too.`);
const glow = z.union([color, texture], `${COLOR_ADVICE} A texture will do too.`);
const level = z.union([share, texture], "It should be a number from 0 to 1, or a texture.");
const ior = preset(between(1, 10), 1.5, "The index of refraction.");

export const mediumKeys = {
  density: preset(amount, 1, "The extinction per unit of length."),
  color: preset(tint, 0.8, "The albedo: the share of that which is scattered, and not absorbed."),
  anisotropy: preset(between(-1, 1), 0, "Above 0 it scatters forward, and below 0 back."),
  emission: preset(color, 0, "Radiance per unit of length."),
};

export const materialSchema = z.discriminatedUnion("type", [
  z.strictObject({ type: z.literal("lambertian"), color: preset(paint, 0.8, "The reflectance.") }),
  z.strictObject({
    type: z.literal("metal"),
    color: preset(paint, 0.8, "The reflectance."),
    fuzz: preset(between(0, 1000), 0, "0 is a mirror. It may exceed 1."),
  }),
  z.strictObject({
    type: z.literal("glass"),
    color: preset(paint, 1, "The tint."),
    ior: preset(between(0.1, 10), 1.5, "The index of refraction. Below 1 makes a bubble."),
    roughness: preset(level, 0, "0 is clear and 1 frosted."),
  }),
  z.strictObject({
    type: z.literal("emissive"),
    color: preset(glow, 1, "Radiance is color times intensity."),
    intensity: preset(amount, 1, "Radiance is color times intensity."),
  }),
  z.strictObject({ type: z.literal("unlit"), color: preset(glow, 1, "Shown whatever the light.") }),
  z.strictObject({ type: z.literal("shadow-catcher") }),
  z.strictObject({ type: z.literal("volume"), ...mediumKeys }),
  z.strictObject({
    type: z.literal("pbr"),
    color: preset(paint, 0.8, "The base colour."),
    metallic: preset(level, 0, "1 is metal."),
    roughness: preset(level, 0.5, "0 is polished."),
    ior,
    specular: preset(level, 1, "The strength of a non-metal's reflection."),
    specularColor: preset(paint, 1, "The tint of a non-metal's reflection."),
    normalMap: optional(imageTexture, "Tangent-space normals, with green toward the image's top."),
    normalScale: preset(real, 1, "The strength of the normal map."),
    emission: optional(glow, "Radiance is emission times emissionIntensity."),
    emissionIntensity: preset(amount, 1, "Radiance is emission times emissionIntensity."),
    opacity: optional(level, "The share of light that is stopped."),
    alphaCutoff: optional(share, "Makes opacity all or nothing, at this level."),
    transmission: optional(level, "1 is glass."),
    thin: preset(z.boolean(), false, "Light is transmitted through a thin wall, not into a solid."),
    attenuationColor: preset(tint, 1, "What white light turns into after attenuationDistance inside the solid."),
    attenuationDistance: preset(size, 1, "In world units."),
    dispersion: optional(between(0, 100), "Parts colours in a solid: 20 over its Abbe number. Diamond has 0.36."),
    diffuseTransmission: optional(level, "The share of diffuse light that leaves on the far side, as from a leaf."),
    diffuseTransmissionColor: optional(paint, "The colour of that light. By default, color."),
    iridescence: optional(level, "The strength of a thin film, as on a soap bubble."),
    iridescenceIor: preset(between(1, 10), 1.3, "The film's index of refraction."),
    iridescenceThickness: preset(between(0, 1e5), 400, "In nanometres; with a map, where that is 1."),
    iridescenceThicknessMap: optional(texture, "Blends the thickness up from iridescenceThicknessMin."),
    iridescenceThicknessMin: preset(between(0, 1e5), 100, "The thickness where the map is 0."),
    subsurface: optional(level, "The share of the base colour that scatters beneath the surface, as in skin or wax."),
    subsurfaceRadius: preset(color, [0.05, 0.02, 0.01], "How far red, green and blue get there, in world units."),
    clearcoat: optional(level, "The strength of a clear layer on top."),
    clearcoatRoughness: preset(level, 0, "The roughness of that layer."),
    sheen: optional(paint, "The colour of a cloth's rim."),
    sheenRoughness: preset(level, 0.5, "The spread of the sheen."),
    anisotropy: optional(share, "Stretches highlights along u."),
    anisotropyRotation: preset(real, 0, "Turns that direction, in degrees."),
  }),
  z.strictObject({
    type: z.literal("hair"),
    color: optional(paint, "What a mass of it looks like. With melanin, a dye on top of that."),
    melanin: optional(level, "From 0 for white, over 0.25 for blond, to 1 for black. Without a color, 0.65."),
    redness: preset(level, 0.3, "The share of the melanin that is red."),
    roughness: preset(level, 0.3, "The spread of highlights along the strand."),
    radialRoughness: preset(level, 0.3, "The spread of light around the strand. Fur has more."),
    coat: preset(level, 0, "Sharpens the first highlight."),
    ior: preset(between(1, 10), 1.55, "The index of refraction."),
    tilt: preset(between(-90, 90), 2, "Of the cuticle's scales, in degrees. It parts the two highlights."),
    randomColor: preset(share, 0, "By how much each strand's melanin may differ."),
    randomRoughness: preset(share, 0, "By how much each strand's roughness may differ."),
  }),
  graphSchema,
]);

export type MaterialEntry = z.output<typeof materialSchema>;
export type TextureEntry = z.output<typeof texture>;
export type ColorInputEntry = z.output<typeof paint>;
export type NumberInputEntry = z.output<typeof level>;
