import { evaluate, float, Module, type Vec3, vec3 } from "@rayfarm/jit";
import type { Opacity } from "@rayfarm/scene/frame";
import { describe, expect, test } from "vitest";
import { albedoBySide, albedoOf, directionAt } from "../testing/bsdf-harness.js";
import { bsdfOf, flatPoint, flatShader, flatTexture, pbrWith } from "../testing/flat-materials.js";
import type { SurfaceMaterial } from "./registry.js";

const n = (value: number) => ({ value });
const [white, black, red] = [{ value: [1, 1, 1] }, { value: [0, 0, 0] }, { value: [0.81, 0.25, 0.04] }] as const;
const solid = { roughness: n(0), transmission: n(1), volume: { absorption: [0, 0, 0] } } as const;
const closeTo = (values: readonly number[], digits = 2) => values.map((value) => expect.closeTo(value, digits));

function sampled(material: SurfaceMaterial, wo: number[], u: number[], frontFace = true) {
  const staged = () => bsdfOf(material, frontFace)(vec3(wo[0], wo[1], wo[2])).sample(vec3(u[0], u[1], u[2])).wi;
  return evaluate(staged);
}

describe("what a material does not use leaves no code", () => {
  function codeOf(material: SurfaceMaterial) {
    const module = new Module();
    module.define("shade", ["floats", "floats", "floats"], (x, y, z) => {
      const bsdf = bsdfOf(material)(vec3(x, y, z));
      const [{ value, pdf }, { wi, weight }] = [bsdf.evaluate(vec3(z, x, y)), bsdf.sample(vec3(y, z, x))];
      return [pdf, ...[value, wi, weight].flatMap((vector) => vector.components)];
    });
    return module.encode();
  }

  test("pbr without specular is the Lambertian", () => {
    const plain = pbrWith({ color: red, specular: n(0), roughness: n(0.5) });
    expect(codeOf(plain)).toEqual(codeOf({ type: "lambertian", color: red }));
  });

  test("clear, smooth, solid pbr is glass", () => {
    expect(codeOf(pbrWith(solid))).toEqual(codeOf({ type: "glass", color: white, ior: 1.5, roughness: n(0) }));
  });

  test.each<[string, SurfaceMaterial, boolean]>([
    ["smooth metal", pbrWith({ metallic: n(1), roughness: n(0) }), true],
    ["a mirror", { type: "metal", color: red, fuzz: 0 }, true],
    ["solid glass", pbrWith(solid), true],
    ["a window", pbrWith({ roughness: n(0), transmission: n(1) }), true],
    ["a black lamp", pbrWith({ color: black, specular: n(0) }), true],
    ["smooth plastic", pbrWith({ roughness: n(0) }), false],
  ])("whether %s needs no light samples", (_, material, allDelta) => {
    expect(evaluate(() => float(Number(bsdfOf(material)(vec3(0, 0, 1)).allDelta)))).toEqual([Number(allDelta)]);
  });
});

describe("glass", () => {
  const glass = { type: "glass", color: red, ior: 1.5, roughness: n(0) } as const;

  test("bends by Snell's law, and reflects all past the critical angle", () => {
    expect(sampled(glass, [0.6, 0, 0.8], [0, 0, 0.9])).toEqual(closeTo([-0.4, 0, -Math.sqrt(0.84)], 5));
    expect(sampled(glass, [0.4, 0, Math.sqrt(0.84)], [0, 0, 0.9], false)).toEqual(closeTo([-0.6, 0, -0.8], 5));
    expect(sampled(glass, [0.8, 0, 0.6], [0, 0, 0.99], false)).toEqual(closeTo([-0.8, 0, 0.6], 5));
  });

  test("reflects 7.4% at Brewster's angle, untinted, and tints by half of its colour at each face", () => {
    const { reflected, transmitted } = albedoBySide(bsdfOf(glass), directionAt(Math.cos(Math.atan(1.5))));
    const share = (5 / 13) ** 2 / 2;
    expect(reflected).toEqual(closeTo([share, share, share], 3));
    expect(transmitted).toEqual(
      closeTo(
        [0.9, 0.5, 0.2].map((root) => root * (1 - share)),
        3,
      ),
    );
  });

  test("a thin wall does not bend, and tints once", () => {
    const pane = pbrWith({ color: red, roughness: n(0), transmission: n(1) });
    expect(sampled(pane, [0.6, 0, 0.8], [0, 0, 0.9])).toEqual(closeTo([-0.6, 0, -0.8], 5));
    expect(albedoBySide(bsdfOf(pane), [0, 0, 1]).transmitted).toEqual(closeTo(red.value.map((c) => c * 0.96)));
  });

  test("absorbs only as a solid", () => {
    const volume = { absorption: [1, 2, 3] } as const;
    expect(flatShader(pbrWith({ ...solid, volume })).glass?.interior?.absorption).toEqual([1, 2, 3]);
    expect(flatShader(pbrWith({ volume })).glass).toBeUndefined();
  });
});

test("fuzzy metal adds fuzz times a unit vector, and folds the sum above the surface", () => {
  // This u gives the unit vector (0, 0, -1).
  const wi = sampled({ type: "metal", color: red, fuzz: 1.4 }, [0.6, 0, 0.8], [1, 0, 0]);
  expect(wi).toEqual(closeTo([-Math.SQRT1_2, 0, Math.SQRT1_2], 5));
});

describe("pbr, head-on", () => {
  const smooth = { color: black, roughness: n(0) };
  test.each<[string, Parameters<typeof pbrWith>[0], readonly number[]]>([
    ["a metal reflects its colour", { ...smooth, color: red, metallic: n(1) }, red.value],
    ["the ior sets the reflectance", { ...smooth, ior: 3 }, [0.25, 0.25, 0.25]],
    [
      "specular scales and tints it",
      { ...smooth, ior: 3, specular: n(0.4), specularColor: red },
      [0.081, 0.025, 0.004],
    ],
    ["on a solid too", { ...solid, ...smooth, ior: 3, specular: n(0.4), specularColor: red }, [0.081, 0.025, 0.004]],
    ["an ior of 1000 makes specularColor the reflectance", { ...smooth, ior: 1000, specularColor: red }, red.value],
    ["the base gets what the glaze leaves", { ...smooth, color: red, ior: 3 }, red.value.map((c) => 0.25 + 0.75 * c)],
    ["a coat adds 4%", { ...smooth, specular: n(0), clearcoat: { weight: n(1), roughness: n(0) } }, [0.04, 0.04, 0.04]],
  ])("%s", (_, changes, expected) => {
    expect(albedoOf(bsdfOf(pbrWith(changes)), [0, 0, 1])).toEqual(closeTo(expected));
  });
});

test("a coat keeps the mesh's normal when the base has a normal map", () => {
  const normalMap = { texture: flatTexture([0.5, 0.5, 1]), scale: 1 };
  const shader = flatShader(pbrWith({ normalMap, clearcoat: { weight: n(1), roughness: n(0) } }));
  const fromTangentSpace = ({ x, y, z }: Vec3) => vec3(x.mul(0.96).add(z.mul(0.28)), y, z.mul(0.96).sub(x.mul(0.28)));
  const wi = evaluate(() => shader.bsdf!(flatPoint({ fromTangentSpace })).sample(vec3(0)).wi);
  expect(wi).toEqual(closeTo([2 * 0.96 * 0.28, 0, 2 * 0.96 * 0.96 - 1], 5));
  expect(shader.usesTangents).toBe(true);
});

test("anisotropy stretches the highlight along the texture's direction, turned by the material's", () => {
  const anisotropy = {
    strength: 1,
    direction: [Math.SQRT1_2, Math.SQRT1_2] as const,
    texture: flatTexture([1, 1, 0.8]),
  };
  const make = bsdfOf(pbrWith({ metallic: n(1), roughness: n(0.1), anisotropy }));
  const toward = (x: number, y: number) => evaluate(() => make(vec3(0, 0, 1)).evaluate(vec3(x, y, 0.8)).value)[0];
  expect(toward(0, 0.6)).toBeGreaterThan(1000 * toward(0.6, 0));
});

test("vertex colours multiply colour and opacity, before the cutoff", () => {
  const point = () => flatPoint({ vertexColor: vec3(0.5), vertexAlpha: float(0.5) });
  const opacity = (data: Opacity) => evaluate(() => flatShader(pbrWith({ opacity: data })).opacity!(point()))[0];
  expect(evaluate(() => flatShader(pbrWith({ color: red })).albedo(point()))).toEqual(closeTo([0.405, 0.125, 0.02], 5));
  expect([undefined, 0.25, 0.26].map((cutoff) => opacity({ alpha: n(0.5), cutoff }))).toEqual([0.25, 1, 0]);
  expect(flatShader(pbrWith()).opacity).toBeUndefined();
});

test("emissive and glowing pbr surfaces are lights, and unlit ones are not", () => {
  const emissionOf = (material: SurfaceMaterial) => flatShader(material).emission;
  expect(emissionOf({ type: "emissive", color: red })?.typical).toEqual(red.value);
  expect(emissionOf(pbrWith({ emission: red }))?.typical).toEqual(red.value);
  expect(emissionOf(pbrWith({ emission: black }))).toBeUndefined();
  const unlit = emissionOf({ type: "unlit", color: red })!;
  expect([evaluate(() => unlit.radiance(flatPoint())), unlit.typical]).toEqual([closeTo(red.value, 5), undefined]);
});
