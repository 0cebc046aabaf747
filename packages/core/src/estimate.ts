import type { Frame, Mesh } from "@rayfarm/scene/frame";
import { TYPICAL_BYTES_PER_TRIANGLE } from "./bvh/build.js";
import { Node, Primitive } from "./bvh/layout.js";
import { objectsOf } from "./geometry/scene-object.js";
import { INSTANCE_BYTES, Part, Triangle } from "./geometry/layout.js";
import { triangleCountOf, vertexBytesOf } from "./geometry/meshes.js";
import { arrange } from "./geometry/world.js";
import { splitShadowCatchers } from "./integrator/shadow-catcher.js";
import { EMITTER_BYTES } from "./lights/emitter-kinds.js";
import { imagesOf, recordMaterials } from "./shading/material-table.js";

/** A thread's workspace, the sampler's table and the sky's weights. */
const FIXED_BYTES = 4 << 20;

/** About how many bytes a renderer needs for this frame. Past `MEMORY_LIMIT`, `load` refuses it. */
export function estimateMemory({ instances, environment }: Frame): number {
  const objects = objectsOf(instances).flatMap(splitShadowCatchers);
  const parts = objects.flatMap((object) => object.parts);
  const materials = recordMaterials(new Set(parts.map(({ material }) => material)));
  const [copied, ...instanced] = arrange(
    objects,
    (material) => materials.get(material)?.code.shader.opacity === undefined,
  );
  const shared = new Map(instanced.flat().map(({ model }) => [model?.key, model]));
  const meshes = [...copied.map(({ model }) => model), ...shared.values()].flatMap((model) => model?.meshes ?? []);

  const perTriangle = Triangle.size + Primitive.size + TYPICAL_BYTES_PER_TRIANGLE;
  const bytesOf = (mesh: Mesh): number => vertexBytesOf(mesh) + triangleCountOf(mesh) * perTriangle;
  const lights = parts.filter(({ material }) => materials.get(material)?.glow !== undefined);
  return [
    FIXED_BYTES,
    parts.length * Part.size,
    instanced.flat().length * (INSTANCE_BYTES + Node.size),
    environment.type === "image" ? environment.image.pixels.byteLength : 0,
    ...meshes.map(({ mesh }) => bytesOf(mesh)),
    ...lights.map(({ shape }) => (shape.type === "mesh" ? triangleCountOf(shape) : 1) * (EMITTER_BYTES + Node.size)),
    ...[...imagesOf(materials)].map(({ width, height }) => width * height * 4),
  ].reduce((sum, bytes) => sum + bytes);
}
