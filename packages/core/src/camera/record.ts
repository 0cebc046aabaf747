/** A camera's numbers in memory, and those of its properties that decide the kernel's code. */
import { type StagedFields, struct } from "@rayfarm/jit";
import type { Camera, RenderSettings } from "@rayfarm/scene/frame";
import { cosDegrees, sinDegrees } from "@rayfarm/scene/math";
import { FAR } from "../bvh/ray.js";
import { storeKeys } from "../geometry/affine.js";
import { globals } from "../globals.js";
import type { Arena } from "../runtime/heap.js";
import { FILTERS } from "./filter.js";

const CameraRecord = struct({
  keys: "int",
  intervals: "float",
  /** In pixels. */
  filterReach: "float",

  /**
   * The film's coordinates run right and up from its middle, in the units that the projection wants. A pixel's height
   * is 2 · `halfHeight` over the picture's, and its width `stretch` times that.
   */
  halfHeight: "float",
  stretch: "float",
  shiftX: "float",
  shiftY: "float",
  /** Of a fisheye's circle, on the film. */
  rim: "float",

  lensRadius: "float",
  focusDistance: "float",
  lensWidth: "float",
  blades: "float",
  /** In turns. */
  bladeRotation: "float",
  /** Of half the angle between two corners. */
  bladeCosine: "float",
  bladeSine: "float",

  near: "float",
  far: "float",
});

export type StagedCamera = StagedFields<typeof CameraRecord.fields>;
export const stagedCamera = (which: "camera" | `camera${"Now" | "Before" | "After"}` = "camera"): StagedCamera =>
  CameraRecord.at(globals().get(which)).read();

export interface CameraFeatures {
  projection: "perspective" | "orthographic" | "equirectangular" | "equidistant" | "equisolid";
  aperture: "pinhole" | "disk" | "polygon";
  filter: RenderSettings["filter"];
  /** Whether its film is shifted or stretched. */
  offAxis: boolean;
  clips: boolean;
}

interface Film {
  projection: CameraFeatures["projection"];
  halfHeight: number;
  /** Absent: the pixels' own aspect. */
  halfWidth?: number;
  center?: readonly [number, number];
  rim?: number;
}

/** Angles are in turns, and an equisolid film is in twice its focal length. */
export function filmOf(camera: Camera): Film {
  switch (camera.type) {
    case "perspective":
      return { projection: camera.type, halfHeight: camera.tanHalfFov };
    case "orthographic":
      return { projection: camera.type, halfHeight: camera.halfHeight };
    case "equirectangular": {
      const [[left, right], [bottom, top]] = [camera.longitude, camera.latitude];
      const center = [(left + right) / 720, (bottom + top) / 720] as const;
      return { projection: camera.type, halfHeight: (top - bottom) / 720, halfWidth: (right - left) / 720, center };
    }
    case "fisheye": {
      const { fov, focalLength } = camera;
      if (focalLength === undefined)
        return { projection: "equidistant", halfHeight: fov / 720, halfWidth: fov / 720, rim: fov / 720 };
      return { projection: "equisolid", halfHeight: 1 / (4 * focalLength), rim: sinDegrees(Math.min(fov, 360) / 4) };
    }
  }
}

export function storeCamera(
  arena: Arena,
  camera: Camera,
  { width, height, filter, filterWidth = FILTERS[filter].width }: RenderSettings,
): { address: number; features: CameraFeatures } {
  const { transform, motion = [transform, transform], lensRadius = 0, focusDistance = 1, near = 0, far = FAR } = camera;
  const { shift = [0, 0], pixelAspect = 1, aperture: { blades = 0, rotation = 0, ratio = 1 } = {} } = camera;
  const { projection, halfHeight, halfWidth, center = [0, 0], rim = 0 } = filmOf(camera);
  const stretch = halfWidth === undefined ? pixelAspect : (halfWidth * height) / (halfHeight * width);
  const shiftX = center[0] + (2 * halfHeight * shift[0] * stretch) / pixelAspect;
  const shiftY = center[1] + 2 * halfHeight * shift[1];
  const halfCorner = 180 / Math.max(blades, 1);

  const address = arena.allocate(CameraRecord.size);
  CameraRecord.write(arena.heap, address, {
    keys: storeKeys(arena, motion),
    intervals: motion.length - 1,
    filterReach: filterWidth * FILTERS[filter].reach,
    halfHeight,
    stretch,
    shiftX,
    shiftY,
    rim,
    lensRadius,
    focusDistance,
    lensWidth: lensRadius / ratio,
    blades,
    bladeRotation: rotation / 360,
    bladeCosine: cosDegrees(halfCorner),
    bladeSine: sinDegrees(halfCorner),
    near,
    far,
  });
  const aperture = lensRadius === 0 ? "pinhole" : blades > 0 ? "polygon" : "disk";
  const [offAxis, clips] = [stretch !== 1 || shiftX !== 0 || shiftY !== 0, near > 0 || far < FAR];
  return { address, features: { projection, aperture, filter, offAxis, clips } };
}
