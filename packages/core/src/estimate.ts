import { segmentCountOf } from "@rayfarm/scene/curves";
import type { Frame, Image, Mesh } from "@rayfarm/scene/frame";
import { mostTreeBytes, TYPICAL_BYTES_PER_TRIANGLE } from "./bvh/build.js";
import { mostPieces } from "./bvh/curve-pieces.js";
import { Node, Primitive } from "./bvh/layout.js";
import { MOVING_TREE_BYTES } from "./bvh/moving-tree.js";
import { displacementImagesOf, isDisplaced, MOST_ADDED_TRIANGLES } from "./displacement/displacer.js";
import { curveBytesOf } from "./geometry/curves.js";
import { objectsOf } from "./geometry/scene-object.js";
import { INSTANCE_BYTES, Part, Triangle } from "./geometry/layout.js";
import { triangleCountOf, vertexBytesOf } from "./geometry/meshes.js";
import { arrange } from "./geometry/world.js";
import { splitShadowCatchers } from "./integrator/shadow-catcher.js";
import { EMITTER_BYTES } from "./lights/emitter-kinds.js";
import { materialsOf, withMedia } from "./media/fillings.js";
import { imagesOf, recordMaterials } from "./shading/material-table.js";
import { storedBytesOf } from "./textures/image-store.js";

/** Threads' workspaces, buckets, the sampler's table and the sky's weights. */
const FIXED_BYTES = { typical: 4 << 20, most: 64 << 20 };

/** The growth of peak memory from 92 to 1,471 kinds of textured glTF material with layers, under Node 20. */
const BYTES_PER_SHADER = 480 << 10;
/** The same from 1 to 1,000 graphs of about ten nodes, in `npm run bench -- graphs`. */
const BYTES_PER_NODE = 56 << 10;

/** Only loading tells how many dicing adds. This covers its vertices, its tree, and building that. */
const MOST_BYTES_PER_DICED_TRIANGLE = 500;

/** How much of the tracer's memory a frame needs, in bytes. Only loading it tells the size of its trees exactly. */
export interface MemoryEstimate {
  /** Past `MEMORY_LIMIT`, `load` is sure to refuse the frame. */
  least: number;
  /** At its peak. */
  typical: number;
  /** Below `MEMORY_LIMIT`, `load` is sure to take it. */
  most: number;
  images: Set<Image>;
  /** How many kinds of material need code of their own. */
  shaders: number;
  /** What compiling them takes, outside the tracer's memory. */
  compileBytes: number;
}

const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

export function estimateMemory(frame: Frame): MemoryEstimate {
  const { instances, environment } = frame;
  const objects = objectsOf(instances).flatMap(splitShadowCatchers).map(withMedia);
  const parts = objects.flatMap((object) => object.parts);
  const materials = recordMaterials(materialsOf(objects, frame));
  const [copied, ...instanced] = arrange(
    objects,
    (material) => materials.get(material)?.code.shader.opacity === undefined,
  );
  const shared = new Map(instanced.flat().map(({ model }) => [model?.key, model]));
  const meshes = [...copied.map(({ model }) => model), ...shared.values()].flatMap((model) => model?.meshes ?? []);

  const curves = [...shared.values()].flatMap((model) => model?.curves?.shape ?? []);
  const pieces = sum(curves.map((shape) => mostPieces(segmentCountOf(shape))));

  const trianglesIn = (list: { mesh: Mesh }[]): number => sum(list.map(({ mesh }) => triangleCountOf(mesh)));
  const triangles = trianglesIn(meshes);
  const copiedTriangles = trianglesIn(copied.flatMap(({ model }) => model?.meshes ?? []));
  const instanceCount = instanced.flat().length;
  const emitting = parts.filter(({ material }) => materials.get(material)?.emission !== undefined);
  const emitters = sum(emitting.map(({ shape }) => (shape.type === "mesh" ? triangleCountOf(shape) : 1)));
  const posedTriangles = sum(meshes.map(({ mesh }) => triangleCountOf(mesh) * ((mesh.motion?.length ?? 1) - 1)));
  const displaced = instances.filter(isDisplaced);
  const diced = displaced.some(({ dicing }) => dicing) ? MOST_ADDED_TRIANGLES : 0;
  const images = new Set([...imagesOf(materials), ...displacementImagesOf(displaced)]);
  const shaders = new Set([...materials.values()].map(({ code }) => code)).size;
  const graphs = new Map([...materials.values()].map(({ graph }) => [graph?.key, graph?.nodeCount ?? 0]));

  const geometry = sum([
    ...meshes.map(({ mesh }) => vertexBytesOf(mesh)),
    ...curves.map(curveBytesOf),
    triangles * Triangle.size,
    parts.length * Part.size,
    instanceCount * INSTANCE_BYTES,
    emitters * EMITTER_BYTES,
  ]);
  const pixels =
    sum([...images].map(storedBytesOf)) + (environment.type === "image" ? environment.image.pixels.byteLength : 0);
  const trees = (triangles + pieces) * TYPICAL_BYTES_PER_TRIANGLE + (instanceCount + emitters) * Node.size;
  const largestTrees = [copiedTriangles, triangles - copiedTriangles, pieces, instanceCount, emitters].map(
    mostTreeBytes,
  );
  return {
    least: geometry + pixels,
    // Images take the memory that building the trees used.
    typical:
      FIXED_BYTES.typical +
      posedTriangles * MOVING_TREE_BYTES.typical +
      geometry +
      trees +
      Math.max(pixels, (triangles + pieces) * Primitive.size),
    most:
      FIXED_BYTES.most +
      posedTriangles * MOVING_TREE_BYTES.most +
      diced * MOST_BYTES_PER_DICED_TRIANGLE +
      geometry +
      pixels +
      sum(largestTrees),
    images,
    shaders,
    compileBytes: shaders * BYTES_PER_SHADER + sum([...graphs.values()]) * BYTES_PER_NODE,
  };
}
