import type { Frame, Image, Material, Mesh } from "../frame.js";
import { IDENTITY } from "../math/index.js";
import type { Bounds, SceneStatistics } from "../scene.js";
import { union } from "./box.js";
import { Extent } from "./extent.js";

export function statisticsOf({ instances, lights }: Frame): SceneStatistics {
  const meshes = new Set<Mesh>();
  const materials = new Set<Material>();
  let triangles = 0;
  for (const { parts } of instances) {
    for (const { shape, material } of parts) {
      materials.add(material);
      if (shape.type !== "mesh") continue;
      meshes.add(shape);
      triangles += shape.indices.length / 3;
    }
  }
  const images = new Set<Image>();
  const findImages = (value: unknown): void => {
    if (typeof value !== "object" || value === null) return;
    if ("decode" in value) images.add(value as Image);
    else if (!ArrayBuffer.isView(value))
      (value instanceof Map ? [...value.values()] : Object.values(value)).forEach(findImages);
  };
  for (const { material } of lights) if (material) materials.add(material);
  materials.forEach(findImages);
  const uniqueTriangles = [...meshes].reduce((sum, { indices }) => sum + indices.length / 3, 0);
  return { instances: instances.length, triangles, uniqueTriangles, lights: lights.length, textures: images.size };
}

/** The box around a frame's objects, without shadow catchers. Null if there are none. It reads every vertex. */
export function boundsOf({ instances }: Frame): Bounds | null {
  const extent = new Extent(instances);
  if (extent.isEmpty) return null;
  // Adding zero turns -0 into 0.
  const [x, y, z, ...far] = union(extent.boxes(IDENTITY)).map((value) => value + 0);
  return { min: [x, y, z], max: [far[0], far[1], far[2]], size: [far[0] - x, far[1] - y, far[2] - z] };
}
