/** The passes that a view layer has switched on. */
import type { RenderSettings } from "../frame.js";
import { LIMITS } from "../limits.js";
import { type BlenderPass, groupSchema } from "../passes.js";
import type { ObjectDump, Survey, ViewLayer } from "./dump.js";

/** By the properties that switch them on. */
const SWITCHES: Record<string, BlenderPass[]> = {
  use_pass_z: ["Depth"],
  use_pass_mist: ["Mist"],
  use_pass_normal: ["Normal"],
  use_pass_position: ["Position"],
  use_pass_vector: ["Vector"],
  use_pass_uv: ["UV"],
  use_pass_object_index: ["IndexOB"],
  use_pass_material_index: ["IndexMA"],
  use_pass_diffuse_direct: ["DiffDir"],
  use_pass_diffuse_indirect: ["DiffInd"],
  use_pass_diffuse_color: ["DiffCol"],
  use_pass_glossy_direct: ["GlossDir"],
  use_pass_glossy_indirect: ["GlossInd"],
  use_pass_glossy_color: ["GlossCol"],
  use_pass_transmission_direct: ["TransDir"],
  use_pass_transmission_indirect: ["TransInd"],
  use_pass_transmission_color: ["TransCol"],
  use_pass_volume_direct: ["VolumeDir"],
  use_pass_volume_indirect: ["VolumeInd"],
  use_pass_emit: ["Emit"],
  use_pass_environment: ["Env"],
  use_pass_cryptomatte_object: ["CryptoObject"],
  use_pass_cryptomatte_material: ["CryptoMaterial"],
  use_pass_cryptomatte_asset: ["CryptoAsset"],
  denoising_store_passes: ["Denoising Albedo", "Denoising Normal", "Denoising Depth", "Noisy Image"],
};

const LEFT_OUT = { use_pass_ambient_occlusion: "Ambient Occlusion", use_pass_shadow_catcher: "Shadow Catcher" };

const FALLOFFS = { LINEAR: "linear", QUADRATIC: "quadratic", INVERSE_QUADRATIC: "root" } as const;

export function passesOf(survey: Survey, layer: ViewLayer): Pick<RenderSettings, "lightGroups" | "blenderPasses"> {
  const lightGroups = layer.lightgroups.slice(0, LIMITS.lightGroups);
  const names = Object.entries(SWITCHES).flatMap(([key, passes]) => (layer.switches.includes(key) ? passes : []));
  if (lightGroups.length > 0) names.push("LightGroups");
  if (names.length === 0) return {};
  const { mist, pass_indices: indices } = survey;
  return {
    ...(lightGroups.length > 0 && { lightGroups }),
    blenderPasses: {
      layer: layer.name,
      names,
      longNames: survey.version[0] >= 5,
      matteRanks: layer.pass_cryptomatte_depth,
      ...(names.includes("Mist") && mist && { mist: { ...mist, falloff: FALLOFFS[mist.falloff] } }),
      ...(names.includes("IndexOB") && { objectIndices: indices.objects }),
      ...(names.includes("IndexMA") && { materialIndices: indices.materials }),
    },
  };
}

export function passesLeftOut({ switches, aovs, lightgroups }: ViewLayer): string[] {
  return [
    ...Object.entries(LEFT_OUT).flatMap(([key, name]) => (switches.includes(key) ? `The ${name} pass` : [])),
    ...aovs.map((name) => `The shader AOV "${name}"`),
    ...lightgroups.slice(LIMITS.lightGroups).map((name) => `The light group "${name}"`),
  ].map((subject) => `${subject} is left out.`);
}

/** An instance that has no light group of its own is in its instancer's. */
export function lightGroupOf({ name_full, instancer }: ObjectDump, { objects }: Survey): string | undefined {
  return validGroup(objects[name_full]?.lightgroup || (instancer && objects[instancer.name_full]?.lightgroup));
}

export const validGroup = (name: string | null | undefined): string | undefined => groupSchema.safeParse(name).data;

/** The name of its topmost parent, if it has one. */
export function assetOf({ name_full }: ObjectDump, { objects }: Survey): string | undefined {
  let top: Survey["objects"][string] | undefined;
  for (let parent = objects[name_full]?.parent; parent; parent = top?.parent) top = objects[parent];
  return top?.name;
}
