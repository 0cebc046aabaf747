import { type Bool, type Float, float, type Vec3, vec3 } from "@rayfarm/jit";
import { Finish } from "./finish.js";
import { Flipped } from "./flipped.js";
import { normalReflectance } from "./fresnel.js";
import type { Anisotropy } from "./ggx.js";
import { filmColor, filmedBoundary, type Iridescence } from "./iridescence.js";
import { Lambertian } from "./lambertian.js";
import type { Lobe } from "./lobe.js";
import { solidSurface } from "./solid.js";
import { SubsurfaceEntry, unscattered } from "./subsurface.js";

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
  diffuseTransmission?: { weight: Float; color: Vec3 };
  film?: Iridescence;
  /** The share of the diffuse base that scatters beneath the surface, and its mean free paths. */
  subsurface?: { weight: Float; radius: Vec3 };
  /** Absent: the surface is a thin wall. */
  solid?: { entering: Bool };
}

function baseLobes(wo: Vec3, weight: Vec3, { color, subsurface }: MetallicRoughness): Lobe[] {
  if (subsurface === undefined) return [new Lambertian(weight)];
  const [entering, { radius }] = [weight.mul(subsurface.weight), subsurface];
  const options = { method: "pbr", color, radius, anisotropy: float(0), ior: float(1), roughness: float(1) } as const;
  return [
    new Lambertian(weight.mul(subsurface.weight.oneMinus()).add(unscattered(entering, radius))),
    new SubsurfaceEntry(wo, entering, options),
  ];
}

/** The lobes of glTF's base material, of which `weight` is the share of light that reaches it. */
export function metallicRoughness(wo: Vec3, weight: Float, surface: MetallicRoughness): Lobe[] {
  const { color, metallic, roughness, anisotropy, ior, specular, specularColor, transmission, solid } = surface;
  const { diffuseTransmission: leaf, film } = surface;
  const [thin, thick] = solid === undefined ? [transmission, float(0)] : [float(0), transmission];
  const nonMetal = weight.mul(metallic.oneMinus());
  const glazed = nonMetal.mul(thick.oneMinus());

  // A rough finish would put its table into the module even if no lobe used it.
  const unused = [metallic, glazed.mul(specular), thin, film?.weight ?? float(0)].every(
    (share) => share.constant === 0,
  );
  const finish = unused ? new Finish(wo, float(0)) : new Finish(wo, roughness, anisotropy);
  const f0 = normalReflectance(ior);
  // Below the index of water, the bright rim fades, so that an index of 1 reflects nothing.
  const f90 = f0.sqrt().mul(7).min(1);
  const [metal, bare] = [weight.mul(metallic), film?.weight.oneMinus() ?? 1];
  const glazeF0 = specularColor.mul(f0).min(f90);
  const glaze = finish.dielectric(glazeF0, f90, glazed.mul(specular).mul(bare));
  const filmOver = (base: Vec3, share: Float): Vec3 =>
    film === undefined || share.constant === 0
      ? vec3(0)
      : filmColor(wo, roughness, film, base).mul(share.mul(film.weight));
  const filmedGlaze = filmOver(glazeF0.mul(specular), glazed);
  const reflected = glaze.albedo.add(filmedGlaze).maxComponent();
  const remaining = reflected.constant === 0 ? glazed : glazed.sub(reflected).max(0);
  const beneath = color.mul(remaining);
  const films = film === undefined ? [] : [finish.uniform(filmedGlaze.add(filmOver(color, metal)))];

  const lobes = [
    finish.lobe(finish.metal(color, metal.mul(bare)), glaze, ...films),
    ...baseLobes(wo, beneath.mul(thin.oneMinus()).mul(leaf?.weight.oneMinus() ?? 1), surface),
    new Flipped(finish.lobe(finish.uniform(beneath.mul(thin)))),
  ];
  if (leaf !== undefined) {
    lobes.push(new Flipped(new Lambertian(leaf.color.mul(remaining.mul(thin.oneMinus()).mul(leaf.weight)))));
  }
  if (solid === undefined) return lobes;
  const look = { specular, specularColor, ior, entering: solid.entering };
  const reflectance = film && filmedBoundary(film, look);
  return [...lobes, solidSurface(wo, { ...look, color, roughness, reflectance, weight: nonMetal.mul(thick) })];
}
