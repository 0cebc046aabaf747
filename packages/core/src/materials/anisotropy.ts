import { vec3 } from "@rayfarm/jit";
import type { PbrMaterial } from "@rayfarm/scene/frame";
import type { Anisotropy } from "../bsdf/ggx.js";
import { fraction } from "./common.js";
import type { MaterialInputs, ScatteringPoint } from "./material.js";

/** KHR_materials_anisotropy: the texture's direction, turned by the material's, taken into the shading plane. */
export function anisotropyOf(
  anisotropy: NonNullable<PbrMaterial["anisotropy"]>,
  inputs: MaterialInputs,
): (point: ScatteringPoint) => Anisotropy {
  const strength = fraction(anisotropy.strength, inputs);
  const rotation = anisotropy.direction.map((component) => inputs.number(component));
  const texture = anisotropy.texture && inputs.texture(anisotropy.texture);
  return (point) => {
    const texel = texture?.(point).rgb ?? vec3(1, 0.5, 1);
    const [u, v] = [texel.x, texel.y].map((channel) => channel.mul(2).sub(1));
    const [cos, sin] = rotation.map((component) => component(point));
    const { x, y } = point.fromTangentSpace(vec3(u.mul(cos).sub(v.mul(sin)), u.mul(sin).add(v.mul(cos)), 0));
    const flat = vec3(x, y, 0);
    const axis = flat.normalize().where(flat.lengthSquared().gt(1e-20), vec3(1, 0, 0));
    return { strength: strength(point).mul(texel.z), axis };
  };
}
