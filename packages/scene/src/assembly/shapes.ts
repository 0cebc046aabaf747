import type { BinaryMeshEntry, CurvesEntry, ModelEntry, ObjectEntry } from "../description/schema.js";
import { toVector } from "../description/values.js";
import type { Material, Matrix, Mesh, Part, Sphere, Vector } from "../frame.js";
import { add, cross, fromColumns, length, multiply, scale, scaling, translation } from "../math/index.js";
import type { SceneObject } from "../models/model.js";
import { recenter } from "../models/origin.js";

const SPHERE: Sphere = { type: "sphere" };

/** Squares of side 1, each given by its centre, its edge to the right and its edge upward, as seen from outside. */
function squares(faces: [center: Vector, right: Vector, up: Vector][]): Mesh {
  const uvs = [
    [0, 1],
    [1, 1],
    [1, 0],
    [0, 0],
  ];
  const corners = faces.flatMap(([center, right, up]) =>
    uvs.flatMap(([u, v]) => add(center, add(scale(right, u - 0.5), scale(up, 0.5 - v)))),
  );
  return {
    type: "mesh",
    positions: Float32Array.from(corners),
    uv0: Float32Array.from(faces.flatMap(() => uvs.flat())),
    indices: Uint32Array.from(faces.flatMap((_, face) => [0, 1, 2, 0, 2, 3].map((corner) => 4 * face + corner))),
  };
}

// prettier-ignore
const QUAD = squares([[[0, 0, 0], [1, 0, 0], [0, 1, 0]]]);

// prettier-ignore
const BOX = squares([
  [[0.5, 0, 0], [0, 0, -1], [0, 1, 0]],
  [[-0.5, 0, 0], [0, 0, 1], [0, 1, 0]],
  [[0, 0.5, 0], [1, 0, 0], [0, 0, -1]],
  [[0, -0.5, 0], [1, 0, 0], [0, 0, 1]],
  [[0, 0, 0.5], [1, 0, 0], [0, 1, 0]],
  [[0, 0, -0.5], [-1, 0, 0], [0, 1, 0]],
]);

export interface PlacedShape {
  shape: Part["shape"];
  transform: Matrix;
}

export function staticObject(
  { shape, transform }: PlacedShape,
  material: Material,
  materialName?: string,
): SceneObject {
  const parts = [materialName === undefined ? { shape, material } : { shape, material, materialName }];
  return { parts: () => parts, transform: () => transform, animated: false };
}

export function quad(center: Vector, u: Vector, v: Vector): PlacedShape {
  const normal = cross(u, v);
  return { shape: QUAD, transform: fromColumns(u, v, scale(normal, 1 / Math.sqrt(length(normal))), center) };
}

/** All spheres are one shape under different transforms, and so are all quads and all boxes. */
export function shapeOf(object: Exclude<ObjectEntry, ModelEntry | BinaryMeshEntry | CurvesEntry>): PlacedShape {
  switch (object.type) {
    case "sphere":
      return { shape: SPHERE, transform: multiply(translation(object.center), scaling(toVector(object.radius))) };
    case "box":
      return { shape: BOX, transform: multiply(translation(object.center), scaling(toVector(object.size))) };
    case "quad": {
      const { corner, u, v } = object;
      return quad(corner ? add(corner, scale(add(u, v), 0.5)) : [0, 0, 0], u, v);
    }
    case "mesh": {
      const positions = Float64Array.from(object.positions.flat());
      const origin = recenter(positions);
      const shape: Mesh = {
        type: "mesh",
        positions: new Float32Array(positions),
        indices: Uint32Array.from(object.triangles.flat()),
        normals: object.normals && Float32Array.from(object.normals.flat()),
        uv0: object.uvs && Float32Array.from(object.uvs.flat()),
      };
      return { shape, transform: translation(origin) };
    }
  }
}
