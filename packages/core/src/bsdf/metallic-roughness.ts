import { type Bool, type Float, float, type Vec3 } from "@rayfarm/jit";
import { Finish } from "./finish.js";
import { Flipped } from "./flipped.js";
import { normalReflectance } from "./fresnel.js";
import type { Anisotropy } from "./ggx.js";
import { Lambertian } from "./lambertian.js";
import type { Lobe } from "./lobe.js";
import { solidSurface } from "./solid.js";

/** glTF's parameters at one point. All but `ior` and `specularColor` lie between 0 and 1. */
export interface MetallicRoughness {
  color: Vec3;
  metallic: Float;
  roughness: Float;
  anisotropy?: Anisotropy;
  ior: Float;
  specular: Float;
  specularColor: Vec3;
  transmission: Float;
  /** Absent: the surface is a thin wall. */
  solid?: { entering: Bool };
}

/** The lobes of glTF's base material, of which `weight` is the share of light that reaches it. */
export function metallicRoughness(wo: Vec3, weight: Float, surface: MetallicRoughness): Lobe[] {
  const { color, metallic, roughness, anisotropy, ior, specular, specularColor, transmission, solid } = surface;
  const [thin, thick] = solid === undefined ? [transmission, float(0)] : [float(0), transmission];
  const nonMetal = weight.mul(metallic.oneMinus());
  const glazed = nonMetal.mul(thick.oneMinus());

  // A rough finish would put its table into the module even if no lobe used it.
  const unused = [metallic, glazed.mul(specular), thin].every((share) => share.constant === 0);
  const finish = unused ? new Finish(wo, float(0)) : new Finish(wo, roughness, anisotropy);
  const f0 = normalReflectance(ior);
  // Below the index of water, the bright rim fades, so that an index of 1 reflects nothing.
  const f90 = f0.sqrt().mul(7).min(1);
  const glaze = finish.dielectric(specularColor.mul(f0).min(f90), f90, glazed.mul(specular));
  const reflected = glaze.albedo.maxComponent();
  const beneath = color.mul(reflected.constant === 0 ? glazed : glazed.sub(reflected).max(0));

  const lobes = [
    finish.lobe(finish.metal(color, weight.mul(metallic)), glaze),
    new Lambertian(beneath.mul(thin.oneMinus())),
    new Flipped(finish.uniformLobe(beneath.mul(thin))),
  ];
  if (solid === undefined) return lobes;
  const look = { color, specular, specularColor, weight: nonMetal.mul(thick) };
  return [...lobes, solidSurface(wo, { ...look, ior, roughness, entering: solid.entering })];
}
