// The passes that a render can ask for. This module loads only zod/mini.
import * as z from "zod/mini";
import { LIMITS } from "./limits.js";

export const PASS_NAMES = ["cryptomatte", "components", "light-groups", "motion", "position"] as const;
export type PassName = (typeof PASS_NAMES)[number];

/** The attributes of a mesh that deforms: each vertex's offset to where it is in the frame before, and in the next. */
export const MOTION_ATTRIBUTES = ["motion.previous", "motion.next"] as const;

/** Of what has no group. */
export const DEFAULT_GROUP = "default";

/** Two such names and a pass's fit within the 255 bytes of an EXR channel's. */
const layerName = z
  .string()
  .check(
    z.refine(
      (name) => /^\P{Cc}+$/u.test(name) && new TextEncoder().encode(name).length <= 100,
      "It should be a name of 1 to 100 bytes, on one line.",
    ),
  );

export const groupSchema = layerName.check(
  z.refine((name) => !name.includes("."), "It becomes the name of an EXR layer, so it cannot hold a dot."),
);

/** As Blender 4 calls them. */
// prettier-ignore
export const BLENDER_PASSES = [
  "Depth", "Mist", "Normal", "Position", "Vector", "UV", "IndexOB", "IndexMA",
  "DiffDir", "DiffInd", "DiffCol", "GlossDir", "GlossInd", "GlossCol", "TransDir", "TransInd", "TransCol",
  "VolumeDir", "VolumeInd", "Emit", "Env", "LightGroups", "CryptoObject", "CryptoMaterial", "CryptoAsset",
  "Denoising Albedo", "Denoising Normal", "Denoising Depth", "Noisy Image",
] as const;
export type BlenderPass = (typeof BLENDER_PASSES)[number];

const indices = z.optional(z.record(z.string(), z.int().check(z.gte(0), z.lte(32_767))));
const distance = z.number().check(z.gte(0), z.lte(LIMITS.magnitude));

const blenderPasses = z.strictObject({
  layer: layerName.check(z.describe("The view layer's name, which each channel's starts with.")),
  names: z.array(z.enum(BLENDER_PASSES)).check(z.describe("As Blender 4 calls them.")),
  longNames: z.optional(z.boolean().check(z.describe("Calls them as Blender 5 does."))),
  matteRanks: z.optional(z.int().check(z.gte(2), z.lte(16), z.describe("Cryptomatte's levels; 6 by default."))),
  mist: z.optional(
    z.strictObject({ start: distance, depth: distance, falloff: z.enum(["linear", "quadratic", "root"]) }),
  ),
  /** By name; 0 for all others. */
  objectIndices: indices,
  materialIndices: indices,
});
export type BlenderPasses = z.infer<typeof blenderPasses>;

/** Keys of the render settings. */
export const passKeys = {
  pass: z.optional(z.array(z.enum(PASS_NAMES)).check(z.describe("More passes for an EXR."))),
  lightGroups: z.optional(
    z
      .array(groupSchema)
      .check(z.maxLength(LIMITS.lightGroups), z.describe("Those that get a layer. By default, all that are named.")),
  ),
  blenderPasses: z.optional(blenderPasses.check(z.describe("The passes of a Blender view layer, under its names."))),
};

interface PassSettings {
  pass?: readonly PassName[];
  blenderPasses?: BlenderPasses;
}

const wants =
  (own: PassName, blenders: RegExp) =>
  ({ pass = [], blenderPasses }: PassSettings): boolean =>
    pass.includes(own) || (blenderPasses?.names.some((name) => blenders.test(name)) ?? false);

export const wantsNames = wants("cryptomatte", /^(Crypto|Index)/);
export const wantsMotion = wants("motion", /^Vector$/);
export const wantsLightGroups = wants("light-groups", /^LightGroups$/);
