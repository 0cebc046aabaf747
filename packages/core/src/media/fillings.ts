/** Parts a material's surface from its medium, which is stored and run as a material of its own. */
import { vec3 } from "@rayfarm/jit";
import type { Frame } from "@rayfarm/scene/frame";
import { hasInside } from "../geometry/curves.js";
import { PartFlag } from "../geometry/part-flags.js";
import type { ObjectMaterial, ObjectPart, SceneObject } from "../geometry/scene-object.js";

const BOUNDARY: ObjectMaterial = {
  type: "own",
  name: "boundary",
  define: () => ({ albedo: () => vec3(0), transparent: () => vec3(1) }),
};

const graphMedia = new WeakMap<ObjectMaterial, ObjectMaterial>();

function mediumOf(material: ObjectMaterial): ObjectMaterial | undefined {
  if (material.type === "volume") return material;
  if (material.type !== "nodes" || material.volume === undefined) return undefined;
  const medium = graphMedia.get(material) ?? {
    ...material,
    surface: material.volume,
    displacement: undefined,
    isVolume: true,
  };
  graphMedia.set(material, medium);
  return medium;
}

export const fogMaterialOf = ({ fog }: Frame): ObjectMaterial | undefined => fog && mediumOf(fog.material);

function filled(part: ObjectPart): ObjectPart {
  const { material, flags = 0 } = part;
  const medium = mediumOf(material);
  if (medium === undefined) return part;
  const hasSurface = material.type === "nodes" && material.surface !== undefined;
  if (!hasInside(part.shape)) return hasSurface ? part : { ...part, material: BOUNDARY };
  if (hasSurface) return { ...part, medium, flags: flags | PartFlag.volume };
  return { ...part, material: BOUNDARY, medium, flags: flags | PartFlag.volume | PartFlag.boundary };
}

export function withMedia(object: SceneObject): SceneObject {
  return object.parts.some(({ material }) => mediumOf(material))
    ? { ...object, parts: object.parts.map(filled) }
    : object;
}

/** Those of the objects' surfaces and media, and the fog's. */
export function materialsOf(objects: readonly SceneObject[], frame: Frame): Set<ObjectMaterial> {
  const materials = new Set<ObjectMaterial>();
  for (const { parts } of objects)
    for (const { material, medium = material } of parts) materials.add(material).add(medium);
  for (const { material } of frame.lights) if (material) materials.add(material);
  const fog = fogMaterialOf(frame);
  return fog === undefined ? materials : materials.add(fog);
}
