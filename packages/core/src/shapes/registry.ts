import type { Part } from "@rayfarm/scene/frame";
import { vertexFormatOf } from "../geometry/layout.js";
import { meshShape } from "./mesh.js";
import type { Shape } from "./shape.js";
import { sphereShape } from "./sphere.js";

const meshShapes = new Map<string, Shape>();

/** Shapes that take the same code give the same object. */
export function shapeOf(data: Part["shape"]): Shape {
  switch (data.type) {
    case "sphere":
      return sphereShape;
    case "mesh": {
      // Only the size of a vertex depends on its named attributes, and no code on that.
      const format = vertexFormatOf({ ...data, attributes: undefined });
      const key = JSON.stringify(format);
      const shape = meshShapes.get(key) ?? meshShape(format);
      meshShapes.set(key, shape);
      return shape;
    }
  }
}
