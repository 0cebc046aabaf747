import { type Float, float, type Vec3 } from "@rayfarm/jit";
import { conductorReflectance, COS_82, F82Reflectance } from "../../bsdf/conductor.js";
import { filmReflectance, type ThinFilm } from "../../bsdf/thin-film.js";
import type { InputsOf } from "../node.js";
import type { ShaderNode } from "../shader-node.js";
import { burleyStretch, Facets } from "./facets.js";

/** By the cosine between the view and a facet, and on average. */
export interface Metal {
  at: (cos: Float) => Vec3;
  mean: Vec3;
}

export function filmOf(inputs: { thinFilmThickness: Float; thinFilmIor: Float }): ThinFilm | undefined {
  const { thinFilmThickness: thickness, thinFilmIor } = inputs;
  return thickness.constant === 0 ? undefined : { thickness, ior: thinFilmIor.max(1e-5) };
}

/** `tint` multiplies the reflectance at 82°. */
export function tintedMetal(color: Vec3, tint: Vec3, film: ThinFilm | undefined): Metal {
  const metal = new F82Reflectance(color.max(0).min(1), (schlick) => schlick.mul(tint.max(0).min(1)));
  const bare = (cos: Float): Vec3 => metal.at(cos);
  if (film === undefined) return { at: bare, mean: metal.mean };
  const { ior, extinction } = metal.index;
  const at = (cos: Float): Vec3 => filmReflectance(cos, film, ior, extinction).where(film.thickness.gt(0.1), bare(cos));
  return { at, mean: metal.mean };
}

function conductor(inputs: InputsOf<"bsdf-metallic">, film: ThinFilm | undefined): Metal {
  const [ior, extinction] = [inputs.ior, inputs.extinction].map((part) => part.max(0).min(1e4));
  const bare = (cos: Float): Vec3 => conductorReflectance(cos, ior, extinction);
  const { mean } = new F82Reflectance(bare(float(1)), () => bare(float(COS_82)));
  return { at: film === undefined ? bare : (cos) => filmReflectance(cos, film, ior, extinction), mean };
}

export const metallic: ShaderNode<"bsdf-metallic"> = {
  ignores: ({ anisotropy, thinFilmThickness }, { fresnelType }) => [
    ...(fresnelType === "f82" ? (["ior", "extinction"] as const) : (["edgeTint"] as const)),
    ...(anisotropy === 0 ? (["rotation", "tangent"] as const) : []),
    ...(thinFilmThickness === 0 ? (["thinFilmIor"] as const) : []),
  ],
  albedo: ({ baseColor }) => baseColor,
  lobes(inputs, { distribution, fresnelType }, frame) {
    const stretch = burleyStretch(inputs.anisotropy, inputs.rotation, () => inputs.tangent);
    const facets = new Facets(frame, inputs.normal, inputs.roughness, distribution, stretch);
    const film = filmOf(inputs);
    const metal =
      fresnelType === "f82" ? tintedMetal(inputs.baseColor, inputs.edgeTint, film) : conductor(inputs, film);
    const scale = facets.boost(metal.mean).where(frame.reflects, 0);
    return [facets.reflection((cos) => metal.at(cos).mul(scale), metal.mean.add(1e-3).where(frame.reflects, 0))];
  },
};
