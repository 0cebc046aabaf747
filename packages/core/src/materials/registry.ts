import type { Material } from "@rayfarm/scene/frame";
import { emissive } from "./emissive.js";
import { glass } from "./glass.js";
import { hair } from "./hair.js";
import { lambertian } from "./lambertian.js";
import type { MaterialDefinition, MaterialInputs, Shader } from "./material.js";
import { metal } from "./metal.js";
import { pbr } from "./pbr.js";
import { unlit } from "./unlit.js";
import { volume } from "./volume.js";

/** The shadow catcher scatters nothing: the integrator deals with it. Graphs are compiled in `nodes/`. */
export type SurfaceMaterial = Exclude<Material, { type: "shadow-catcher" | "nodes" }>;

const definitions: { [Data in SurfaceMaterial as Data["type"]]: MaterialDefinition<Data> } = {
  emissive,
  glass,
  hair,
  lambertian,
  metal,
  pbr,
  unlit,
  volume,
};

export function shaderOf(material: SurfaceMaterial, inputs: MaterialInputs): Shader {
  return (definitions[material.type] as MaterialDefinition<SurfaceMaterial>)(material, inputs);
}
