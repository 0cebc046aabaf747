/** A sheet of glass too thin to bend light, with all the reflections between its faces: as in OpenPBR. */
import { type Bool, bool, type Float, pow, type Vec3, vec3 } from "@rayfarm/jit";
import { Flipped } from "../../bsdf/flipped.js";
import { exactRise, normalReflectance } from "../../bsdf/fresnel.js";
import { type Lobe, TINY } from "../../bsdf/lobe.js";
import type { ThinFilm } from "../../bsdf/thin-film.js";
import { Facets } from "./facets.js";
import { filmedDielectric } from "./glass.js";
import type { LobeFrame } from "./lobe-frame.js";

export interface Sheet {
  color: Vec3;
  specularTint: Vec3;
  roughness: Float;
  ior: Float;
  film: ThinFilm | undefined;
  normal: Vec3;
  weight: Vec3;
}

export function thinWall(frame: LobeFrame, sheet: Sheet): { lobes: Lobe[]; transparent: Vec3 } {
  const { ior, film, normal, specularTint } = sheet;
  const front = new Facets(frame, normal, sheet.roughness, "multi-ggx");
  const face = film
    ? filmedDielectric(film, ior, specularTint)(front.cos)
    : specularTint.mul(normalReflectance(ior)).min(1).mix(1, exactRise(front.cos, ior));
  const cosInside = front.cos.square().oneMinus().div(ior.square()).oneMinus().max(1e-12).sqrt();
  const once = sheet.color.map((channel) => pow(channel, cosInside.reciprocal()));
  const through = once.zip(face, (c, r) => c.mul(r.oneMinus().square()).div(r.mul(c).square().oneMinus().max(TINY)));
  const back = face.add(through.mul(face).mul(once));

  // Two refractions blur more than one reflection, or less (Kulla and Conty 2017).
  const spread = ior.sub(1).mul(ior.sub(0.5).square()).mul(3.4).div(ior.square().mul(ior)).max(0).sqrt().sqrt();
  const roughness = sheet.roughness.mul(spread);
  const behind = new Facets(frame, normal, roughness, "multi-ggx");
  // Clear glass casts light shadows: to all rays but the camera's, it is a transparent surface.
  const isClear: Bool = roughness.lt(0.00376).and(frame.point.ray?.isCamera.not() ?? bool(true));
  const reflected = back.mul(sheet.weight).where(frame.reflects, 0);
  const passed = through.mul(sheet.weight).where(frame.refracts, 0);
  const blurred = passed.where(isClear.not(), 0);
  const [above, below] = [reflected.mul(front.boost(back)), blurred.mul(behind.boost(vec3(1)))];
  return {
    lobes: [
      front.reflection(() => above, reflected),
      behind.reflection(
        () => below,
        blurred,
        (lobe) => new Flipped(lobe),
      ),
    ],
    transparent: passed.where(isClear, 0),
  };
}
