/** What an EXR says about its frame, beside the pixels. It is plain data, for a worker to send. */
import { matteNamesOf } from "@rayfarm/core/tile";
import type { Camera, Frame, Matrix, RenderSettings } from "@rayfarm/scene/frame";
import { invert, multiply, scaling } from "@rayfarm/scene/math";
import { wantsNames } from "@rayfarm/scene/passes";

/** All of it follows from a frame's content, so it holds for every frame that has the same. */
export interface ContentMetadata {
  projection: Camera["type"];
  /** These two are OpenEXR's: 16 numbers that multiply row vectors. The camera looks along +z, with +y up. */
  worldToCamera: number[];
  /** (0, 0) is the picture's top left, and (1, 1) its bottom right. Absent for a panorama. */
  worldToNdc?: number[];
  /** For Cryptomatte's manifests. */
  names?: Record<"object" | "material" | "asset", string[]>;
}

export interface FrameMetadata {
  frame: number;
  fps: number;
  content: ContentMetadata;
}

const rowsOf = (m: Matrix): number[][] => [0, 4, 8].map((start) => m.slice(start, start + 4));
const byColumns = (rows: number[][]): number[] => [0, 1, 2, 3].flatMap((at) => rows.map((row) => row[at] + 0));

function ndcRows(camera: Camera, [x, y, z]: number[][], { width, height }: RenderSettings): number[][] | undefined {
  if (camera.type !== "perspective" && camera.type !== "orthographic") return undefined;
  const { shift = [0, 0], pixelAspect = 1 } = camera;
  const [tall, w] = camera.type === "perspective" ? [2 * camera.tanHalfFov, z] : [2 * camera.halfHeight, [0, 0, 0, 1]];
  const aspect = (pixelAspect * width) / height;
  return [
    x.map((value, i) => value / (tall * aspect) + (0.5 - shift[0] / aspect) * w[i]),
    y.map((value, i) => -value / tall + (0.5 + shift[1]) * w[i]),
    z,
    w,
  ];
}

function namesIn({ instances }: Frame): ContentMetadata["names"] {
  const all = instances.flatMap((instance) => instance.parts.map((part) => matteNamesOf(instance, part)));
  const [object, material, asset] = (["object", "material", "asset"] as const).map((kind) =>
    [...new Set(all.flatMap((names) => names[kind] ?? []))].sort(),
  );
  return { object, material, asset };
}

export function contentMetadataOf(frame: Frame): ContentMetadata {
  const { camera, settings } = frame;
  const rows = rowsOf(multiply(scaling([1, 1, -1]), invert(camera.transform)));
  const ndc = ndcRows(camera, rows, settings);
  return {
    projection: camera.type,
    worldToCamera: byColumns([...rows, [0, 0, 0, 1]]),
    ...(ndc && { worldToNdc: byColumns(ndc) }),
    ...(wantsNames(settings) && { names: namesIn(frame) }),
  };
}
