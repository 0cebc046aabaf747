/** Materials without a scene: every texture is one colour, and the tangent space is the shading frame. */
import { bool, type Float, float, type Vec3, vec3 } from "@rayfarm/jit";
import type { Color, PbrMaterial, Texture } from "@rayfarm/scene/frame";
import type { Bsdf } from "../bsdf/bsdf.js";
import type { MaterialInputs, ScatteringPoint, Shader } from "../materials/material.js";
import { shaderOf, type SurfaceMaterial } from "../materials/registry.js";

export function flatTexture(color: Color): Texture {
  return { type: "checker", even: color, odd: color, uvSet: 0, uvTransform: [1, 0, 0, 0, 1, 0] };
}

/** glTF's defaults, but a dielectric. */
export function pbrWith(changes: Partial<PbrMaterial> = {}): PbrMaterial {
  const white = { value: [1, 1, 1] } as const;
  const numbers = { metallic: { value: 0 }, roughness: { value: 1 }, specular: { value: 1 } };
  return { type: "pbr", color: white, specularColor: white, ior: 1.5, ...numbers, ...changes };
}

const parameter = (value: number): Float => (value === 0 || value === 1 ? float(value) : float(value).spread());

function texel(texture?: Texture): Vec3 {
  if (texture === undefined) return vec3(1);
  return vec3(texture.type === "checker" ? texture.even : [1, 1, 1]).map((channel) => channel.spread());
}

const inputs: MaterialInputs = {
  number: (input) => () =>
    typeof input === "number" ? parameter(input) : parameter(input.value).mul(texel(input.texture).x),
  color: (input) => () => {
    const [[r, g, b], texture] = "value" in input ? [input.value, input.texture] : [input];
    return vec3(parameter(r), parameter(g), parameter(b)).mul(texel(texture));
  },
  texture: (texture) => () => ({ rgb: texel(texture), alpha: float(1) }),
  normalMap: (map) => () => texel(map.texture).mul(2).sub(1),
  isGeneral: false,
};

export function flatShader(material: SurfaceMaterial): Shader {
  return shaderOf(material, inputs);
}

export function flatPoint(changes: Partial<ScatteringPoint> = {}): ScatteringPoint {
  const plain = { vertexColor: vec3(1), vertexAlpha: float(1), wo: vec3(0, 0, 1), frontFace: bool(true) };
  return {
    ...plain,
    sight: vec3(0, 0, -1),
    fromTangentSpace: (vector) => vector,
    toShadingFrame: (vector) => vector,
    ...changes,
  };
}

export function bsdfOf(material: SurfaceMaterial, frontFace = true): (wo: Vec3) => Bsdf {
  const { bsdf } = flatShader(material);
  if (bsdf === undefined) throw new Error(`A material of type ${material.type} scatters nothing.`);
  return (wo) => bsdf(flatPoint({ wo, frontFace: bool(frontFace).spread(), wavelength: float(450).spread() }));
}
