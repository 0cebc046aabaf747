import type { CameraEntry } from "../description/camera-schema.js";
import type { Matrix } from "../frame.js";
import { add, clamp, column, dot, normalize, sameNumbers, scale, subtract } from "../math/index.js";
import type { CameraDump, LensDump, Survey } from "./dump.js";
import { subdivide } from "./motion.js";

export const degreesOf = (radians: number): number => (radians * 180) / Math.PI;

function poseOf(m: Matrix): Pick<CameraEntry, "position" | "lookAt" | "up"> {
  const position = column(m, 3);
  const [lookAt, up] = [add(position, scale(normalize(column(m, 2)), -1)), normalize(column(m, 1))];
  return { position: [...position], lookAt: [...lookAt], up: [...up] };
}

/** `span` has the frames at which the shutter opens and closes. */
export function exportCamera(
  camera: CameraDump,
  { render }: Survey,
  span: [number, number],
  warn: (message: string) => void,
): CameraEntry {
  const { matrix, motion, lens } = camera;
  const entry: CameraEntry = { ...poseOf(matrix), fit: "auto", fov: 39.6 };
  if (render.pixel_aspect_x !== render.pixel_aspect_y)
    entry.pixelAspect = render.pixel_aspect_x / render.pixel_aspect_y;
  if (motion.some((moment) => !sameNumbers(moment, matrix))) {
    entry.keyframes = subdivide(motion).map((moment, i, { length }) => ({
      frame: span[0] + ((span[1] - span[0]) * i) / (length - 1),
      interpolation: "linear",
      ...poseOf(moment),
    }));
  }
  if (!lens) return entry;
  const sensor = lens.sensor_fit === "VERTICAL" ? lens.sensor_height : lens.sensor_width;
  return {
    ...entry,
    fit: lens.sensor_fit.toLowerCase() as CameraEntry["fit"],
    fov: clamp(2 * degreesOf(Math.atan(sensor / 2 / lens.lens)), 0.001, 179.99),
    shift: [lens.shift_x, lens.shift_y],
    near: lens.clip_start,
    far: lens.clip_end > lens.clip_start ? Math.min(lens.clip_end, 1e15) : undefined,
    ...projectionOf(lens, sensor, () =>
      warn(`The lens of the camera "${camera.name}" is rendered as a perspective one.`),
    ),
    ...apertureOf(camera, lens),
  };
}

function projectionOf(lens: LensDump, sensor: number, refuse: () => void): CameraEntry {
  if (lens.type === "PERSP") return {};
  if (lens.type === "ORTHO") return { type: "orthographic", height: Math.max(lens.ortho_scale, 1e-6), fov: undefined };
  const kind = lens.type === "PANO" ? lens.panorama_type : lens.type;
  if (kind === "EQUIRECTANGULAR") {
    const longitude = [degreesOf(lens.longitude_min), degreesOf(lens.longitude_max)] as const;
    const [south, north] = [lens.latitude_min, lens.latitude_max].map((x) => clamp(degreesOf(x), -90, 90));
    return { type: "equirectangular", longitude, latitude: [south, north], fov: undefined };
  }
  const fov = Math.min(degreesOf(lens.fisheye_fov), 1800);
  if (kind === "FISHEYE_EQUIDISTANT") return { type: "fisheye", fov };
  if (kind === "FISHEYE_EQUISOLID") return { type: "fisheye", fov, focalLength: lens.fisheye_lens / sensor };
  refuse();
  return {};
}

function apertureOf({ matrix, focus }: CameraDump, { dof, lens, type }: LensDump): CameraEntry {
  if (!dof.use_dof) return {};
  const toFocus = focus && Math.abs(dot(normalize(column(matrix, 2)), subtract(focus, column(matrix, 3))));
  const millimetres = type === "ORTHO" ? 1000 : lens;
  return {
    lensRadius: millimetres / 1000 / (2 * Math.max(dof.aperture_fstop, 1e-5)),
    focusDistance: clamp(toFocus ?? dof.focus_distance, 1e-5, 1e15),
    blades: dof.aperture_blades >= 3 ? dof.aperture_blades : undefined,
    bladeRotation: degreesOf(dof.aperture_rotation),
    lensRatio: clamp(dof.aperture_ratio, 0.001, 1000),
  };
}
