import { vec3 } from "@rayfarm/jit";
import type { Material, PbrMaterial } from "@rayfarm/scene/frame";
import { expect, test } from "vitest";
import { Mirror } from "../bsdf/delta.js";
import { Lambertian } from "../bsdf/lambertian.js";
import type { ObjectMaterial } from "../geometry/scene-object.js";
import type { MaterialDefinition } from "../materials/material.js";
import { flatTexture, pbrWith } from "../testing/flat-materials.js";
import { at, evenSky, overhead, place, sun } from "../testing/frames.js";
import { average, useRenderer } from "../testing/pictures.js";
import { SQUARE } from "../testing/shapes.js";
import { recordMaterials } from "./material-table.js";

const render = useRenderer();

/** For each material, the first that has its code. */
function sharing(materials: ObjectMaterial[]): number[] {
  const recorded = recordMaterials(materials);
  const codes = materials.map((material) => recorded.get(material)?.code);
  return codes.map((code) => codes.indexOf(code));
}

const DEFINITIONS: Record<string, [MaterialDefinition<number>, number[]]> = {
  "a number through the inputs": [
    (level, inputs) => {
      const grey = inputs.number(level);
      return { albedo: (point) => vec3(grey(point)) };
    },
    [0, 0, 0],
  ],
  "a number in the code": [(level) => ({ albedo: () => vec3(level) }), [0, 1, 2]],
  "an if in the definition": [
    (level) => (level > 0.5 ? { albedo: () => vec3(1) } : { albedo: () => vec3(0) }),
    [0, 0, 2],
  ],
  "an if in the BSDF": [
    (level) => ({
      albedo: () => vec3(1),
      bsdf: ({ wo }) => (level > 0.5 ? new Mirror(wo, vec3(1)) : new Lambertian(vec3(1))),
    }),
    [0, 0, 2],
  ],
  "an if on a flag": [(level) => ({ albedo: () => vec3(1), opaqueToShadows: level > 0.5 }), [0, 0, 2]],
};

test.each(Object.entries(DEFINITIONS))(
  "materials share code only if they emit the same: %s",
  (_, [define, expected]) => {
    const materials = [0.2, 0.4, 0.8].map((level): ObjectMaterial => ({
      type: "own",
      name: "",
      define: (inputs) => define(level, inputs),
    }));
    expect(sharing(materials)).toEqual(expected);
  },
);

test("very many kinds of material share general code, and look the same in it", async () => {
  const PARTS: Partial<PbrMaterial>[] = [
    { metallic: { value: 1 } },
    { roughness: { value: 0.8, texture: flatTexture([0.1, 0.6, 0.2]), channel: 1 } },
    { color: { value: [1, 0.5, 1], texture: flatTexture([0.3, 0.9, 0.5]) } },
    { specular: { value: 0 } },
    { sheen: { color: { value: [1, 1, 1] }, roughness: { value: 0.5 } } },
    { clearcoat: { weight: { value: 1 }, roughness: { value: 0.5 } } },
    { normalMap: { texture: flatTexture([0.6, 0.5, 1]), scale: 1 } },
  ];
  const all = Array.from({ length: 128 }, (_, bits) =>
    pbrWith(Object.assign({}, ...PARTS.filter((__, bit) => (bits >> bit) & 1))),
  );
  expect(new Set(sharing(all)).size).toBe(16 + 2);

  const shown = async (material: Material, others: Material[]) => {
    const instances = [
      ...others.map((other) => place(SQUARE, other, at([0, 0, -1], 0.1))),
      place(SQUARE, material, at([0, 0, 0], 2)),
    ];
    const lit = { lights: [sun([1, 0, 2], 2)], environment: evenSky(0.2), camera: overhead() };
    return average((await render({ instances, ...lit })).G);
  };
  const chosen = [all[0b0010110], all[0b1100101]];
  const general = [await shown(chosen[0], all), await shown(chosen[1], all)];
  for (const [index, material] of chosen.entries()) expect(general[index]).toBeCloseTo(await shown(material, []), 2);
});
