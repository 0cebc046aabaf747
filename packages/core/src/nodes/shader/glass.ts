import { type Float, float, type Vec3, vec3 } from "@rayfarm/jit";
import { normalReflectance } from "../../bsdf/fresnel.js";
import { TINY } from "../../bsdf/lobe.js";
import { filmReflectance, type ThinFilm } from "../../bsdf/thin-film.js";
import type { ShaderNode } from "../shader-node.js";
import { Facets } from "./facets.js";
import type { LobeFrame } from "./lobe-frame.js";
import { filmOf } from "./metallic.js";

export const indexOf = (ior: Float): Float => ior.clamp(1e-3, 1e3);

/** A dielectric under a film. `tint` multiplies what it reflects head-on, and fades out toward total reflection. */
export function filmedDielectric(film: ThinFilm, eta: Float, tint: Vec3): (cos: Float) => Vec3 {
  const headOn = normalReflectance(eta).oneMinus().max(TINY);
  return (cos) =>
    filmReflectance(cos, film, vec3(eta)).zip(tint, (value, factor) =>
      value.mul(float(1).mix(factor, value.oneMinus().div(headOn).min(1))).min(1),
    );
}

/** What `Facets.boundary` needs of glass. From inside, the film's index counts against that of the glass. */
export function glassOptions(
  frame: LobeFrame,
  ior: Float,
  tint: Vec3,
  film?: ThinFilm,
): Parameters<Facets["boundary"]>[0] {
  const eta = frame.eta(ior);
  const seen = film && { ...film, ior: frame.point.frontFace.select(film.ior, film.ior.div(ior)) };
  return { eta, specular: float(1), specularColor: tint, reflectance: seen && filmedDielectric(seen, eta, tint) };
}

export const glass: ShaderNode<"bsdf-glass"> = {
  ignores: ({ thinFilmThickness }) => (thinFilmThickness === 0 ? ["thinFilmIor"] : []),
  albedo: ({ color }) => color,
  lobes(inputs, { distribution }, frame) {
    const color = inputs.color.max(0);
    const facets = new Facets(frame, inputs.normal, inputs.roughness, distribution);
    const options = glassOptions(frame, indexOf(inputs.ior), vec3(1), filmOf(inputs));
    return [facets.boundary(options, color.where(frame.reflects, 0), color.where(frame.refracts, 0))];
  },
};
