/** Clear or sparse layers over a base. Each takes its albedo toward `wo`, and the base gets what is left. */
import { type Float, float, type Vec3, vec3 } from "@rayfarm/jit";
import { sheenAlbedo } from "./albedo.js";
import { Finish } from "./finish.js";
import { type Lobe, shareOf } from "./lobe.js";
import { MIN_SHEEN_ROUGHNESS, Sheen } from "./sheen.js";
import { Tilted, tiltedBasis } from "./tilted.js";

export interface Layer {
  lobe: Lobe;
  /** The share of all light that reaches the layers below. */
  remaining: Float;
}

/** What a clearcoat, whose index of refraction is 1.5, reflects head-on. */
export const COAT_REFLECTANCE = 0.04;

/** The top layer. Without a `normal`, it lies in the shading plane. */
export function clearcoat(wo: Vec3, weight: Float, roughness: Float, normal?: Vec3): Layer {
  const basis = normal === undefined ? undefined : tiltedBasis(wo, normal);
  const finish = new Finish(basis?.toLocal(wo) ?? wo, roughness);
  const reflectance = finish.dielectric(vec3(COAT_REFLECTANCE), float(1), weight);
  const lobe = finish.lobe(reflectance);
  return {
    lobe: basis === undefined ? lobe : new Tilted(lobe, basis),
    remaining: reflectance.albedo.x.oneMinus().max(0),
  };
}

/** `weight` is the share of light that reaches it. */
export function sheen(wo: Vec3, weight: Float, color: Vec3, roughness: Float): Layer {
  const raw = sheenAlbedo(wo.z, roughness.max(MIN_SHEEN_ROUGHNESS));
  const albedo = raw.min(1);
  // The published model returns more than it receives at grazing angles, and is scaled down there.
  const tint = color.mul(weight.div(raw.max(1)));
  return {
    lobe: new Sheen(wo, tint, roughness, shareOf(color).mul(weight).mul(albedo.max(1e-3))),
    remaining: color.maxComponent().mul(albedo).oneMinus().mul(weight),
  };
}
