import { type Bool, bool, type Float, float, type Vec3, vec3 } from "@rayfarm/jit";
import { Basis } from "../../basis.js";
import { type Lobe, TINY } from "../../bsdf/lobe.js";
import { Scaled } from "../../bsdf/scaled.js";
import { Tilted } from "../../bsdf/tilted.js";
import type { ScatteringPoint } from "../../materials/material.js";
import { unitOr } from "../../shapes/surface.js";

export type LobePoint = Pick<
  ScatteringPoint,
  | "wo"
  | "frontFace"
  | "toShadingFrame"
  | "minAlpha"
  | "reflectiveCaustics"
  | "refractiveCaustics"
  | "ray"
  | "isAfterDiffuse"
  | "isThin"
>;

/** Cycles takes a displaced normal as the surface's own, so it keeps reflections above that but softens no terminator. */
export type Correction = "none" | "reflections" | "all";

/** The frame around one lobe's own normal. */
export interface Orientation {
  wo: Vec3;
  /** From the world's space. */
  toLocal(vector: Vec3): Vec3;
  /** Takes a lobe that was made in this frame to the shading frame. */
  place(lobe: Lobe): Lobe;
}

/** Turns the normals of shader nodes into frames for their lobes, with Cycles' corrections for tilted ones. */
export class LobeFrame {
  constructor(
    readonly point: LobePoint,
    /** The shading frame's own, in the world's space. A lobe that has this very value needs no frame. */
    readonly normal: Vec3,
    readonly correction: Correction,
  ) {}

  get reflects(): Bool {
    return this.point.reflectiveCaustics ?? bool(true);
  }

  get refracts(): Bool {
    return this.point.refractiveCaustics ?? bool(true);
  }

  /** The far side's index of refraction over the near side's. */
  eta(ior: Float): Float {
    return this.point.frontFace.select(ior, ior.reciprocal());
  }

  #around(normal: Vec3, adjust: (local: Vec3) => Vec3, finish: (lobe: Lobe, basis: Basis) => Lobe): Orientation {
    const { wo, toShadingFrame } = this.point;
    if (normal === this.normal) return { wo, toLocal: toShadingFrame, place: (lobe) => lobe };
    const basis = Basis.around(adjust(unitOr(toShadingFrame(normal), vec3(0, 0, 1))));
    return {
      wo: basis.toLocal(wo),
      toLocal: (vector) => basis.toLocal(toShadingFrame(vector)),
      place: (lobe) => finish(new Tilted(lobe, basis), basis),
    };
  }

  diffuse(normal: Vec3): Orientation {
    const shadowed = (lobe: Lobe, { z }: Basis): Lobe =>
      this.correction === "all" ? new Scaled(lobe, (wi) => bumpShadowing(z.z, wi.z), 1) : lobe;
    return this.#around(normal, (local) => local, shadowed);
  }

  specular(normal: Vec3): Orientation {
    const { wo } = this.point;
    if (this.correction !== "none")
      return this.#around(
        normal,
        (local) => reflectingAbove(wo, local),
        (lobe) => lobe,
      );
    const seen = (lobe: Lobe, { z }: Basis): Lobe => new Scaled(lobe, () => z.dot(wo).gt(0).select(1, 0), 1);
    return this.#around(normal, (local) => local, seen);
  }
}

/** Conty Estevez, Lecocq and Stein 2019, "A Microfacet-Based Shadowing Function to Solve the Bump Terminator Problem". */
function bumpShadowing(cosTilt: Float, cosLight: Float): Float {
  const tanSquared = (cos: Float): Float => cos.square().max(1e-12).reciprocal().sub(1).max(0);
  const alphaSquared = tanSquared(cosTilt).mul(0.125).min(1);
  return float(2).div(alphaSquared.mul(tanSquared(cosLight)).add(1).sqrt().add(1));
}

/**
 * Turns a normal toward +z just until the mirror image of `wo` clears the surface: Keller et al. 2017, "The Iray Light
 * Transport Simulation and Rendering System", A.3.
 */
function reflectingAbove(wo: Vec3, normal: Vec3): Vec3 {
  const least = wo.z.mul(0.9).min(0.01);
  const isValid = normal.z.mul(normal.dot(wo)).mul(2).sub(wo.z).ge(least).and(normal.z.gt(0));
  const across = unitOr(vec3(normal.x, normal.y, 0), vec3(1, 0, 0));
  const along = wo.dot(across);
  // The mirror image's height is a sinusoid in twice the tilt.
  const lengthSquared = along.square().add(wo.z.square()).max(TINY);
  const rest = lengthSquared.sub(least.square()).max(0).sqrt();
  const cosTwice = wo.z.mul(least).sub(along.mul(rest)).div(lengthSquared).clamp(-1, 1);
  const [cos, sin] = [cosTwice.add(1), cosTwice.oneMinus()].map((twice) => twice.mul(0.5).sqrt());
  return normal.where(isValid, across.mul(sin).add(vec3(0, 0, cos)));
}
