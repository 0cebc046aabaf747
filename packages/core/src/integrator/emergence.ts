/** The surface through which a subsurface walk leaves. */
import { vec3 } from "@rayfarm/jit";
import { Lambertian } from "../bsdf/lambertian.js";
import type { Shader } from "../materials/material.js";
import type { MaterialCode } from "../shading/material-table.js";
import type { ShaderVariant } from "../shading/variants.js";

const WHITE: Shader = { albedo: () => vec3(1), bsdf: () => new Lambertian(vec3(1)) };
const PLAIN: MaterialCode = { signature: "", shader: WHITE, wordCount: 0, tangentUvSet: 0, name: undefined };

/** What stands in for each variant there: it is white and diffuse, with the normal that the material's own walks use. */
export function emergingVariants(variants: readonly ShaderVariant[]): ShaderVariant[] {
  const plain: ShaderVariant[] = [];
  return variants.map((variant) => {
    const { shape, instanced, code } = variant;
    const { emergence: bsdf, normal, usesTangents } = code.shader;
    if (bsdf !== undefined)
      return { ...variant, flags: 0, code: { ...code, shader: { ...WHITE, bsdf, normal, usesTangents } } };
    // An object may have other materials too. Those share their code.
    const known = plain.find((other) => other.shape === shape && other.instanced === instanced);
    return known ?? plain[plain.push({ ...variant, flags: 0, code: PLAIN }) - 1];
  });
}
