// Causes of an empty picture that can be told before tracing.
import { curveBounds } from "../curves.js";
import type { Camera, Instance, Material, Part, Vector } from "../frame.js";
import { column, cross, dot, invert, length, subtract, transformDirection, transformPoint } from "../math/index.js";
import { isBlack } from "../models/pbr.js";
import { type Box, boxOf, centerOf, sizeOf, transformBox, union } from "./box.js";
import { Extent } from "./extent.js";
import { cornersOf } from "./mesh-queries.js";

/** So many instances are looked at for a vertex in view, before everything is measured. */
const SAMPLES = 64;

/** View frustum culling. It may take something that passes a corner of the frustum for seen, but never the reverse. */
export function isInView(camera: Camera, aspect: number, instances: readonly Instance[]): boolean {
  if ((camera.type !== "perspective" && camera.type !== "orthographic") || camera.shift) return true;
  const [slope, reach] = camera.type === "perspective" ? [camera.tanHalfFov, 0] : [0, camera.halfHeight];
  const wide = aspect * (camera.pixelAspect ?? 1);
  // Inside is where normal · point > -offset, in the camera's axes.
  const planes: [normal: Vector, offset: number][] = [
    [[0, 0, -1], 0],
    ...[-1, 1].flatMap((sign): [Vector, number][] => [
      [[sign, 0, -slope * wide], reach * wide],
      [[0, sign, -slope], reach],
    ]),
  ];
  const toCamera = invert(camera.transform);
  for (let i = 0; i < instances.length; i += Math.ceil(instances.length / SAMPLES)) {
    const { transform, parts } = instances[i];
    const { shape } = parts[0];
    const at = shape.type === "mesh" ? 3 * shape.indices[shape.indices.length >> 1] : 0;
    const [x, y, z] =
      shape.type === "mesh" ? shape.positions.subarray(at, at + 3) : shape.type === "curves" ? shape.points : [0, 0, 0];
    const point = transformPoint(toCamera, transformPoint(transform, [x, y, z]));
    if (planes.every(([normal, offset]) => dot(normal, point) > -offset)) return true;
  }
  const extent = new Extent(instances);
  const position = column(camera.transform, 3);
  const supports = planes.map(([local, offset]) => {
    const normal = transformDirection(camera.transform, local);
    return extent.supports(normal).map((support) => support - dot(normal, position) + offset);
  });
  return extent.items.some((_, item) => supports.every((ofPlane) => ofPlane[item] > 0));
}

function localBox(shape: Part["shape"]): Box {
  if (shape.type === "curves") return Object.values(curveBounds(shape)).flat();
  return shape.type === "mesh" ? boxOf(shape.positions) : [-1, -1, -1, 1, 1, 1];
}

/** Whether all that there is spans less than a hundredth of the picture's height, as when units are mixed up. */
export function isSpeck(camera: Camera, instances: readonly Instance[]): boolean {
  if ((camera.type !== "perspective" && camera.type !== "orthographic") || instances.length > SAMPLES) return false;
  const boxes = instances.flatMap(({ transform, parts }) =>
    parts.map(({ shape }) => transformBox(transform, localBox(shape))),
  );
  const box = union(boxes);
  const distance = length(subtract(centerOf(box), column(camera.transform, 3)));
  return sizeOf(box) < 0.02 * (camera.type === "perspective" ? distance * camera.tanHalfFov : camera.halfHeight);
}

/** Black, and with no reflection to show its shape. */
export function isPitchBlack(material: Material): boolean {
  if (material.type !== "pbr" && material.type !== "unlit") return false;
  const isMatte =
    material.type === "unlit" ||
    ((material.specular.value === 0 || material.metallic.value === 1) &&
      !material.emission &&
      !material.clearcoat &&
      !material.sheen);
  return isMatte && isBlack(material.color.value);
}

export const isSingleSided = (material: Material): boolean =>
  "singleSided" in material && material.singleSided === true;

function isInvisible(material: Material): boolean {
  const opacity = "opacity" in material ? material.opacity : undefined;
  return (
    opacity !== undefined &&
    (opacity.cutoff === undefined ? opacity.alpha.value === 0 : opacity.alpha.value < opacity.cutoff)
  );
}

/** Why the camera cannot see instances that lie in its view, if that is so. */
export function whyUnseen(camera: Camera, instances: readonly Instance[]): string | undefined {
  const all = (test: (material: Material) => boolean): boolean =>
    instances.length > 0 && instances.every(({ parts }) => parts.every(({ material }) => test(material)));
  if (all(isInvisible))
    return "every material has an alpha of 0, or one below its cutoff. Raise it, or give the model a material in a scene file.";
  const isBehind = all(isSingleSided) && !instances.some((instance) => showsFront(instance, camera));
  return isBehind
    ? "the camera is behind its faces, which are single-sided. Choose another --view, or make its materials doubleSided."
    : undefined;
}

function showsFront({ transform, parts }: Instance, camera: Camera): boolean {
  const toLocal = invert(transform);
  const position = transformPoint(toLocal, column(camera.transform, 3));
  const back = camera.type === "orthographic" && transformDirection(toLocal, column(camera.transform, 2));
  return parts.some(({ shape }) => {
    if (shape.type !== "mesh") return true;
    for (let corner = 0; corner < shape.indices.length; corner += 3) {
      const [a, b, c] = cornersOf(shape, corner);
      if (dot(cross(subtract(b, a), subtract(c, a)), back || subtract(position, a)) > 0) return true;
    }
    return false;
  });
}
