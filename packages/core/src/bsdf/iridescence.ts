/** KHR_materials_iridescence: a thin film over a base that is known by what it reflects head-on. */
import { type Bool, type Float, type Vec3, vec3 } from "@rayfarm/jit";
import { fresnelAt, normalReflectance } from "./fresnel.js";
import { filmReflectance, type ThinFilm } from "./thin-film.js";

export interface Iridescence extends ThinFilm {
  /** The share of the surface that has the film. */
  weight: Float;
}

/** The index of refraction that reflects `f0` head-on. The specification takes metals so too, with no extinction. */
function indexOf(f0: Vec3): Vec3 {
  const index = (channel: Float): Float => {
    const amplitude = channel.clamp(0, 0.999).sqrt();
    return amplitude.add(1).div(amplitude.oneMinus());
  };
  return f0.x === f0.y && f0.x === f0.z ? vec3(index(f0.x)) : f0.map(index);
}

/** About the mean cosine between the view and the facets that it sees, when alpha is 1. */
const ROUGH_COSINE = 0.7;

/** The film's colour is taken once, at a typical facet. So its albedo is known, and the base gets exactly the rest. */
export function filmColor(wo: Vec3, roughness: Float, film: ThinFilm, f0: Vec3): Vec3 {
  return filmReflectance(wo.z.mix(ROUGH_COSINE, roughness.square()), film, indexOf(f0));
}

/** What a facet of a solid's boundary reflects. From inside, the film's index counts against that of the solid. */
export function filmedBoundary(
  film: Iridescence,
  { ior, entering, specular, specularColor }: { ior: Float; entering: Bool; specular: Float; specularColor: Vec3 },
): (cos: Float) => Vec3 {
  const f0 = normalReflectance(ior);
  const tinted = specularColor.mul(f0).min(1);
  const seen = { ...film, ior: entering.select(film.ior, film.ior.div(ior)) };
  const eta = entering.select(ior, ior.reciprocal());
  return (cos) => {
    const rise = fresnelAt(cos, eta).sub(f0).div(f0.oneMinus().max(1e-6)).clamp(0, 1);
    return tinted
      .mix(1, rise)
      .mul(specular)
      .mix(filmReflectance(cos, seen, vec3(eta)), film.weight);
  };
}
