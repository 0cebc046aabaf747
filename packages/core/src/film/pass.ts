/** What the integrator tells a pass, and what the film asks of it. */
import type { Bool, Float, Vec3 } from "@rayfarm/jit";
import type { Uv } from "../geometry/attributes.js";
import type { PartLabels } from "../geometry/labels.js";
import type { Path, State } from "../integrator/state.js";
import type { ColorEstimator, Pixel } from "./pixel.js";

export type PathStates = Pick<Path, "read" | "write">;

/** The part of a kernel's features that decides how pixels are resolved. */
interface FilmFeatures {
  transparent: boolean;
  camera: { aperture: string };
  motion: boolean;
  media?: object;
  skyGroup: number;
}

export interface Film {
  color: ColorEstimator;
  features: FilmFeatures;
}

/** In pixels, to the right and up. */
export interface ScreenOffset {
  x: Float;
  y: Float;
}

/** The first surface that stops a camera ray. */
export interface FirstHit {
  /** Of the near clipping plane, from which `distance` counts. */
  nearDepth: Float;
  /** In the scene's own space. */
  position: Vec3;
  distance: Float;
  /** The shading normal, on the camera's side. */
  normal: Vec3;
  albedo: Vec3;
  objectId: Float;
  uv: Uv;
  /** Only for a pass that `readsLabels`. */
  labels(): PartLabels;
  /** Where the point is in the frames before and after, from where it is now. Only for a pass that `readsMotion`. */
  motion(): [previous: ScreenOffset, next: ScreenOffset];
}

/** Any surface that a camera ray meets, whether it stops there or passes through. */
export interface SeenSurface {
  labels: PartLabels;
  /** The share of the sample that it fills. */
  coverage: Float;
  /** Uniform in [0, 1). */
  random: Float;
}

/** As Cycles has them: a diffuse lobe counts as diffuse on either side of the surface, and beneath it. */
export type Lobe = "diffuse" | "glossy" | "transmission";

/** How light was scattered last before the camera; or, if it never was, where it comes from. */
export type Component = Lobe | "volume" | "emission" | "environment";

/** Where some light that is added to a sample has come from. Each kind of share sums to 1 in every colour channel. */
export interface LightOrigin {
  /** These two are only for a pass that `readsLobes`. */
  shareOf(component: Component): Vec3;
  isDirect(): Bool;
  shareOfGroup(number: number): Vec3;
}

/** Collects a share of all the light that is added to a sample. */
export interface LightLayer {
  state: State<{ light: "vec3" }>;
  shareOf(origin: LightOrigin): Vec3;
}

/** Channels that are computed together. Its hooks write path states, whose statistics `resolve` can then ask for. */
export interface Pass {
  /** Set it if 16-bit floats would spoil them: those hold whole numbers only up to 2,048, and few digits of a distance. */
  needsFullFloat?: boolean;
  readsLabels?: boolean;
  readsMotion?: boolean;
  readsLobes?: boolean;
  layers?: readonly LightLayer[];
  /** A hook that several passes share is called once. */
  onFirstHit?: (path: PathStates, hit: FirstHit) => void;
  onSurfaceSeen?: (path: PathStates, surface: SeenSurface) => void;
  /** With each lobe's albedo, times the share of the sample that sees the surface. */
  onLobeColors?: (path: PathStates, colors: Record<Lobe, Vec3>) => void;
  /** A value for each channel. */
  resolve(pixel: Pixel, film: Film): readonly Float[];
}

export type MatteKind = "object" | "material" | "asset";

export interface ChannelGroup extends Pass {
  /** As EXR files have them. */
  names: readonly string[];
  /** Whether EXR files hold them. Absent: they do. */
  isStored?(settings: { transparent: boolean }): boolean;
  /** For Cryptomatte: what its metadata calls it, and which names it holds. */
  matte?: { layer: string; kind: MatteKind };
}

/** `channels` has a letter for each. */
export function named(layer: string, channels: string, pass: Pass): ChannelGroup {
  return { ...pass, names: Array.from(channels, (channel) => `${layer}.${channel}`) };
}
