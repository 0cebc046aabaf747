// Turns a camera entry's lens keys, which go by the side that `fit` names, into a frame's, which go by its height.
import type { CameraEntry } from "../description/camera-schema.js";
import type { Lens } from "../frame.js";
import { cosDegrees, sinDegrees } from "../math/index.js";

export const tanHalf = (degrees: number): number => sinDegrees(degrees / 2) / cosDegrees(degrees / 2);

/** The fitted side in heights of the picture. `aspect` is the picture's width over its height, in pixels. */
export function fittedSide({ fit, pixelAspect = 1 }: CameraEntry, aspect: number): number {
  const width = aspect * pixelAspect;
  return fit === "horizontal" ? width : fit === "auto" ? Math.max(width, 1) : 1;
}

/** What holds where the entry gives no value: from a model's camera, from framing, or the defaults. */
export interface LensDefaults {
  type?: "perspective" | "orthographic";
  tanHalfFov: number;
  /** Absent: what the field of view spans at the focus. */
  halfHeight?: number;
  /** To `lookAt`. */
  distance: number;
}

export function lensOf(entry: CameraEntry, aspect: number, defaults: LensDefaults): Lens {
  const { fov, near, far, blades, bladeRotation = 0, lensRatio = 1, pixelAspect } = entry;
  const side = fittedSide(entry, aspect);
  const type = entry.type ?? defaults.type ?? "perspective";
  const isPanorama = type === "equirectangular" || type === "fisheye";
  const [across, upward] = isPanorama ? [aspect * (pixelAspect ?? 1), 1] : [side, side];
  const common = {
    lensRadius: entry.lensRadius ?? 0,
    focusDistance: entry.focusDistance ?? defaults.distance,
    aperture:
      blades !== undefined || lensRatio !== 1 ? { blades, rotation: bladeRotation, ratio: lensRatio } : undefined,
    shift: entry.shift && ([entry.shift[0] * across, entry.shift[1] * upward] as const),
    near,
    far,
    pixelAspect,
  };
  if (type === "equirectangular") {
    return { type, longitude: entry.longitude ?? [-180, 180], latitude: entry.latitude ?? [-90, 90], ...common };
  }
  if (type === "fisheye") {
    return { type, fov: fov ?? 180, focalLength: entry.focalLength && entry.focalLength * side, ...common };
  }
  const tanHalfFov = fov === undefined ? defaults.tanHalfFov : tanHalf(fov) / side;
  if (type === "perspective") return { type, tanHalfFov, ...common };
  const spanned = defaults.halfHeight ?? defaults.distance * tanHalfFov;
  return { type, halfHeight: entry.height === undefined ? spanned : entry.height / side / 2, ...common };
}
