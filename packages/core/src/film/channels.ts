/** The film's channels. A new one is one entry in `CHANNELS`: tiles, the kernel and the EXR writer follow from it. */
import { type Float, float, type Int, type Vec3 } from "@rayfarm/jit";
import type { RenderSettings } from "@rayfarm/scene/frame";
import { type Path, pathState } from "../integrator/state.js";
import type { SurfacePoint } from "../materials/material.js";
import { resolveGuides } from "./guides.js";
import type { ColorEstimator, Pixel } from "./pixel.js";

export type ChannelSettings = Pick<RenderSettings, "passes" | "denoise">;

/** The part of a kernel's features that decides how pixels are resolved. */
interface FilmFeatures {
  transparent: boolean;
  camera: { aperture: string };
  motion: boolean;
  media?: object;
}

/** What a camera ray meets first, in the tracer's space. */
export interface FirstHit {
  /** Of the near clipping plane, from which `distance` counts. */
  nearDepth: Float;
  position: Vec3;
  distance: Float;
  /** The shading normal, on the camera's side. */
  normal: Vec3;
  albedo: Vec3;
  objectId: Int;
  point: SurfacePoint;
}

/** Channels that are computed together. */
export interface ChannelGroup<Name extends string = string> {
  /** As EXR files have them. */
  names: readonly Name[];
  /** Whether tiles hold them. */
  isTraced(settings: ChannelSettings): boolean;
  /** Whether EXR files hold them. Absent: whenever they are traced. */
  isStored?(settings: ChannelSettings & Pick<RenderSettings, "transparent">): boolean;
  /** Set it if 16-bit floats would spoil them: those hold whole numbers only up to 2,048, and few digits of a distance. */
  needsFullFloat?: boolean;
  /** Writes a path state, whose statistics `resolve` can then ask for. */
  onFirstHit?(path: Pick<Path, "read" | "write">, hit: FirstHit): void;
  /** A value for each name. */
  resolve(pixel: Pixel, film: { color: ColorEstimator; features: FilmFeatures }): readonly Float[];
}

const PASS = {
  isTraced: ({ passes }: ChannelSettings): boolean => passes,
};

const Albedo = pathState({ albedo: "vec3" }, () => ({ albedo: 0 }));
const Normal = pathState({ normal: "vec3" }, () => ({ normal: 0 }));
const Depth = pathState({ depth: "float", axisCosine: "float" }, ({ axisCosine }) => ({ depth: 0, axisCosine }));
const ObjectId = pathState({ id: "float" }, () => ({ id: 0 }));

const group = <const Name extends string>(channels: ChannelGroup<Name>): ChannelGroup<Name> => channels;

/** In the order in which a tile's pixels hold them. Passes are 0 where nothing is hit. */
const CHANNELS = [
  // Linear, and premultiplied by alpha.
  group({
    names: ["R", "G", "B"],
    isTraced: () => true,
    resolve: (pixel, { color }) => pixel.mean(color.sums(pixel).radiance).components,
  }),
  group({
    names: ["A"],
    isTraced: () => true,
    isStored: ({ transparent }) => transparent,
    resolve: (pixel, { color, features }) => [
      features.transparent ? color.sums(pixel).alpha.div(pixel.samples).clamp(0, 1) : float(1),
    ],
  }),
  group({
    ...PASS,
    names: ["albedo.R", "albedo.G", "albedo.B"],
    onFirstHit: (path, { albedo }) => path.write(Albedo, { albedo: albedo.map((part) => part.clamp(0, 1)) }),
    resolve: (pixel) => pixel.mean(pixel.sum(Albedo).albedo).components,
  }),
  // In world space.
  group({
    ...PASS,
    names: ["normal.X", "normal.Y", "normal.Z"],
    onFirstHit: (path, { normal }) => path.write(Normal, { normal: normal.map((part) => part.clamp(-1, 1)) }),
    resolve: (pixel) => pixel.mean(pixel.sum(Normal).normal).components,
  }),
  // Along the camera's axis. A mean of depths or of ids would be one that nothing has, so both are the first sample's.
  group({
    ...PASS,
    names: ["depth.Z"],
    needsFullFloat: true,
    onFirstHit(path, { distance, nearDepth }) {
      path.write(Depth, { depth: path.read(Depth).axisCosine.mul(distance).add(nearDepth) });
    },
    resolve: (pixel) => [pixel.first(Depth).depth],
  }),
  group({
    ...PASS,
    names: ["id.V"],
    needsFullFloat: true,
    onFirstHit: (path, { objectId }) => path.write(ObjectId, { id: objectId.toFloat() }),
    resolve: (pixel) => [pixel.first(ObjectId).id],
  }),
  group({ ...PASS, names: ["samples.V"], needsFullFloat: true, resolve: (pixel) => [pixel.samples] }),
  // Of the pixel's mean luminance.
  group({
    ...PASS,
    names: ["variance.V"],
    isStored: () => false,
    resolve: (pixel, { color }) => [color.luminanceVariance(pixel).div(pixel.samples.sub(1).max(1))],
  }),
  // The denoiser reads these at the end of a pixel, and leaves them out of its result.
  group({
    names: ["guide.R", "guide.G", "guide.B", "guide.X", "guide.Y", "guide.Z"],
    isTraced: ({ denoise }) => denoise,
    isStored: () => false,
    resolve: (pixel, { features: { camera, motion, media } }) =>
      resolveGuides(pixel, camera.aperture === "pinhole" && !motion && media === undefined),
  }),
];

export type Channel = (typeof CHANNELS)[number]["names"][number];

export function channelGroupsOf(settings: ChannelSettings): readonly ChannelGroup<Channel>[] {
  return CHANNELS.filter((channels) => channels.isTraced(settings));
}

/** Of traced tiles. */
export function channelsOf(settings: ChannelSettings): readonly Channel[] {
  return channelGroupsOf(settings).flatMap(({ names }) => names);
}

/** Of finished pictures, which hold no guides. */
export function pictureChannelsOf(settings: Omit<ChannelSettings, "denoise">): readonly Channel[] {
  return channelsOf({ ...settings, denoise: false });
}

export function channelsNamed(wanted: readonly string[]): readonly ChannelGroup[] {
  return CHANNELS.filter(({ names }) => wanted.includes(names[0]));
}
