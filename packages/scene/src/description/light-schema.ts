// The entries of `lights`, and the `environment`.
import * as z from "zod/mini";
import { LIMITS } from "../limits.js";
import { groupSchema } from "../passes.js";
import { keyframesOf } from "./keyframe-schema.js";
import { amount, between, color, direction, file, optional, pairOf, perAxis, preset, real } from "./values.js";
import { rayTypes, share, size, vector } from "./values.js";

const intensity = preset(amount, 1, "Multiplies the colour.");

const group = optional(groupSchema, "Its layer in the pass light-groups.");

const emission = {
  group,
  color: preset(color, 1, "Multiplied by the intensity."),
  intensity,
  shadows: preset(z.boolean(), true, "Whether objects block this light."),
  visibleTo: optional(rayTypes, "The rays that get its light. By default, all but the camera's."),
  maxBounces: optional(z.int().check(z.gte(0), z.lte(LIMITS.bounces)), "0 makes it give direct light only."),
  mis: optional(z.boolean(), "If false, only light samples find it, so mirrors do not show it."),
};
const keyedEmission = { color, intensity: amount };

const local = {
  position: vector,
  falloff: preset(z.enum(["inverse-square", "inverse", "none"]), "inverse-square", "How light fades with distance."),
  smooth: optional(amount, "Dims the light close up, by d² / (d² + smooth)."),
  ...emission,
};
const keyedLocal = { position: vector, smooth: amount, ...keyedEmission };

const bulb = {
  radius: preset(amount, 0, "Above 0, shadows are soft."),
  shape: optional(z.enum(["sphere", "disk"]), "Makes it a surface that rays pass through. A disk faces each point."),
  marker: preset(amount, 0, "The radius of a glowing ball that only the camera sees."),
  ...local,
};
const keyedBulb = { radius: amount, ...keyedLocal };

const aim = {
  direction: optional(direction, "Of travel. Straight down by default."),
  lookAt: optional(vector, "A point to aim at, in place of a direction."),
  up: optional(direction, "Where the light's height runs. +Y by default."),
};

const material = optional(z.string(), "Names a material whose emission patterns the light, as a slide would.");

const angularDiameter = between(0, 180);
const [innerAngle, outerAngle] = [between(0, 90), between(0.01, 90)];
const sides = z.union([size, pairOf(size)], "It should be one number, or two as [width, height].");
const spread = between(0, 180);

export const lightSchema = z.discriminatedUnion("type", [
  z.strictObject({ type: z.literal("point"), ...bulb, keyframes: keyframesOf(keyedBulb) }),
  z.strictObject({
    type: z.literal("directional"),
    direction,
    angularDiameter: preset(angularDiameter, 0, "In degrees; the sun's is 0.53. Above 0, shadows are soft."),
    ...emission,
    keyframes: keyframesOf({ direction, angularDiameter, ...keyedEmission }),
  }),
  z.strictObject({
    type: z.literal("spot"),
    ...aim,
    innerAngle: optional(innerAngle, "Degrees from the axis at which the light starts to fade; 0 by default."),
    outerAngle: preset(outerAngle, 45, "Degrees from the axis at which it is gone."),
    blend: optional(share, "In place of innerAngle: the share of the cone over which it fades, as in Blender."),
    scale: optional(pairOf(size), "Stretches the cone in width and height."),
    material,
    ...bulb,
    keyframes: keyframesOf({ ...aim, innerAngle, outerAngle, blend: share, scale: pairOf(size), ...keyedBulb }),
  }),
  z.strictObject({
    type: z.literal("area"),
    ...aim,
    size: preset(sides, 1, "Its width and height, or its diameter."),
    shape: preset(z.enum(["square", "rectangle", "disk", "ellipse"]), "rectangle", "Its outline."),
    spread: preset(spread, 180, "The beam's whole angle in degrees. A narrower one holds the same power."),
    material,
    ...local,
    keyframes: keyframesOf({ ...aim, size: sides, spread, ...keyedLocal }),
  }),
]);

const plain = { type: z.literal("color"), color: preset(color, 1, "Radiance from all around."), intensity };
const gradient = { type: z.literal("gradient"), bottom: color, top: color, intensity };
const image = {
  type: z.literal("image"),
  file,
  rotation: preset(perAxis, 0, "Degrees about +Y; or about x, then y, then z."),
  color: optional(color, "Tints the image."),
  intensity,
};
const studio = { type: z.literal("studio"), rotation: preset(real, 0, "Degrees about the vertical."), intensity };

const [plainSky, gradientSky, imageSky, studioSky] = [
  z.strictObject({ ...plain, keyframes: keyframesOf(keyedEmission) }),
  z.strictObject({ ...gradient, keyframes: keyframesOf({ bottom: color, top: color, intensity: amount }) }),
  z.strictObject({ ...image, keyframes: keyframesOf({ rotation: perAxis, ...keyedEmission }) }),
  z.strictObject({ ...studio, keyframes: keyframesOf({ rotation: real, intensity: amount }) }),
] as const;
const sky = z.discriminatedUnion("type", [plainSky, gradientSky, imageSky, studioSky]);

const visibility = {
  group,
  visibleTo: optional(rayTypes, "The rays that see it; the others see black. All by default."),
  backdrop: optional(sky, "What the camera sees in its place."),
};

export const environmentSchema = z.discriminatedUnion("type", [
  z.extend(plainSky, visibility),
  z.extend(gradientSky, visibility),
  z.extend(imageSky, visibility),
  z.extend(studioSky, visibility),
]);

export type LightEntry = z.output<typeof lightSchema>;
export type SkyEntry = z.output<typeof sky>;
export type EnvironmentEntry = z.output<typeof environmentSchema>;
