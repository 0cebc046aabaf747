/** The `Shader` of a sum of closures. */
import { type Float, float, type Vec3, vec3 } from "@rayfarm/jit";
import { Basis } from "../../basis.js";
import { Lambertian } from "../../bsdf/lambertian.js";
import { mix } from "../../bsdf/mix.js";
import { Scaled } from "../../bsdf/scaled.js";
import type { Input, Shader, SurfacePoint } from "../../materials/material.js";
import type { VolumeCoefficients } from "../../media/volume.js";
import type { Site } from "../../shading/geometry.js";
import type { MaterialPoint } from "../../shading/inputs.js";
import { unitOr } from "../../shapes/surface.js";
import { type AnyShaderNode, SHADER_NODES } from "../registry.js";
import { type Correction, LobeFrame } from "../shader/lobe-frame.js";
import type { Closure } from "./evaluate.js";
import type { Traits } from "./program.js";

/** Emission and transparency can depend on the layers above them, and so on the view, but have no shading frame. */
function viewFrame({ normal, sight, frontFace, ray }: Site, correction: Correction): LobeFrame {
  const basis = Basis.around(normal);
  const toShadingFrame = (vector: Vec3): Vec3 => basis.toLocal(vector);
  return new LobeFrame(
    { wo: toShadingFrame(unitOr(sight.neg(), normal)), frontFace, toShadingFrame, ray },
    normal,
    correction,
  );
}

/** `radiance` is that of the Emission nodes, which in a volume is per unit of length. */
function sumVolumes(closures: readonly Closure[], radiance: Vec3): VolumeCoefficients {
  return closures.reduce<VolumeCoefficients>(
    (total, { type, inputs, weight }) => {
      const own = SHADER_NODES[type]?.volume?.coefficients(inputs);
      if (own === undefined) return total;
      const scatterers = own.scatterers.map((one) => ({ ...one, scattering: one.scattering.mul(weight) }));
      return {
        absorption: total.absorption.add(own.absorption.mul(weight)),
        emission: total.emission.add(own.emission.mul(weight)),
        scatterers: [...total.scatterers, ...scatterers],
      };
    },
    { absorption: vec3(0), emission: radiance, scatterers: [] },
  );
}

/** The weighted mean over the closures that may lead beneath the surface, of any length. */
function subsurfaceNormal(closures: readonly Closure[]): Vec3 {
  const terms = closures.flatMap(({ type, inputs, weight }) => {
    const normal = SHADER_NODES[type]?.subsurface?.normal(inputs);
    return normal === undefined ? [] : { normal, weight };
  });
  if (terms.every(({ normal }) => normal === terms[0].normal)) return terms[0].normal;
  return terms.reduce((sum, { normal, weight }) => sum.add(normal.mul(weight)), vec3(0));
}

/** `types` are those of the closures that `stage` gives. Each material has its own typical emission. */
export function closureShader(
  types: readonly string[],
  traits: Traits,
  stage: (point: MaterialPoint) => Closure[],
): Shader {
  const staged = new WeakMap<SurfacePoint, Closure[]>();
  const closuresAt = (point: SurfacePoint): Closure[] => {
    const closures = staged.get(point) ?? stage(point as MaterialPoint);
    staged.set(point, closures);
    return closures;
  };
  const sum =
    (part: (node: AnyShaderNode, closure: Closure, frame: LobeFrame) => Vec3 | Float | undefined): Input<Vec3> =>
    (point) => {
      const frame = viewFrame((point as MaterialPoint).site, traits.correction);
      const terms = closuresAt(point).map((closure) =>
        vec3(part(SHADER_NODES[closure.type] as AnyShaderNode, closure, frame) ?? 0).mul(closure.weight),
      );
      return terms.reduce((total, term) => total.add(term), vec3(0)).max(0);
    };
  const has = (part: keyof AnyShaderNode): boolean => types.some((type) => SHADER_NODES[type]?.[part] !== undefined);

  const shader: Shader = {
    albedo: sum((node, { inputs, choices }) => node.albedo?.(inputs, choices)),
    usesRayHistory: traits.readsRay,
    usesTangents: traits.readsTangents,
  };
  if (traits.isVolume) {
    // As in Cycles, a surface shader that is linked to the volume does nothing there, even if it emits.
    const radiance = sum((node, { type, inputs, choices }, frame) =>
      type === "emission" ? node.emission?.radiance(inputs, choices, frame) : undefined,
    );
    shader.volume = (point) => sumVolumes(closuresAt(point), radiance(point));
    return shader;
  }
  if (has("lobes")) {
    shader.bsdf = (point) => {
      const frame = new LobeFrame(point, (point as unknown as MaterialPoint).site.normal, traits.correction);
      const lobes = closuresAt(point).flatMap(({ type, inputs, choices, weight }) =>
        (SHADER_NODES[type]?.lobes?.(inputs, choices, frame) ?? []).map(
          (lobe) => new Scaled(lobe, () => weight, weight),
        ),
      );
      return mix(lobes);
    };
  }
  if (traits.subsurface) {
    shader.emergence = (point) => {
      const { normal } = (point as unknown as MaterialPoint).site;
      const around = new LobeFrame(point, normal, traits.correction).diffuse(subsurfaceNormal(closuresAt(point)));
      return around.place(new Lambertian(vec3(1)));
    };
  }
  if (traits.emission !== "none") {
    const radiance = sum((node, { inputs, choices }, frame) => node.emission?.radiance(inputs, choices, frame));
    shader.emission = traits.emission === "sampled" ? { radiance, typical: [1, 1, 1] } : { radiance, unsampled: true };
  }
  if (traits.transparent !== "none") {
    shader.transparent = sum((node, { inputs, choices }, frame) => node.transparent?.color(inputs, choices, frame));
    shader.opaqueToShadows = traits.transparent === "casts shadows";
  }
  if (has("holdout")) shader.holdout = (point) => sum((node) => node.holdout?.() ?? float(0))(point).x.min(1);
  return shader;
}
