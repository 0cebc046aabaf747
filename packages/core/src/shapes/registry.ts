import { getOrInsert } from "@rayfarm/scene/cache";
import type { Part } from "@rayfarm/scene/frame";
import { vertexFormatOf } from "../geometry/layout.js";
import { curveFormatOf, curveShape } from "./curves.js";
import { meshShape } from "./mesh.js";
import type { Shape } from "./shape.js";
import { sphereShape } from "./sphere.js";

const shapes = new Map<string, Shape>();

function shared<Format>(format: Format, make: (format: Format) => Shape): Shape {
  return getOrInsert(shapes, JSON.stringify(format), () => make(format));
}

const known = new WeakMap<Part["shape"], Shape>();

/** Shapes that take the same code give the same object. */
export function shapeOf(data: Part["shape"]): Shape {
  return getOrInsert(known, data, () => findShape(data));
}

function findShape(data: Part["shape"]): Shape {
  switch (data.type) {
    case "sphere":
      return sphereShape;
    case "curves":
      return shared(curveFormatOf(data), curveShape);
    case "mesh":
      // Only the size of a vertex depends on its named attributes, and no code on that.
      return shared(vertexFormatOf({ ...data, attributes: undefined }), meshShape);
  }
}
