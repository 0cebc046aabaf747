import type { CameraFeatures } from "../camera/record.js";
import type { ChannelSettings } from "../film/settings.js";
import type { LightFeatures } from "../lights/light-table.js";
import type { SkyFeatures } from "../lights/sky-record.js";
import type { MediaFeatures } from "../media/store.js";
import type { ShaderVariant } from "../shading/variants.js";
import type { LimitFeatures } from "./limits.js";

/** Which ways of finding light are used. Either alone gives the same picture as both, with more noise. */
export type Strategy = "both" | "lights" | "scattering";

/** All that decides a kernel's code. Frames with equal features share a kernel. */
export interface KernelFeatures extends LightFeatures, LimitFeatures {
  strategy: Strategy;
  variants: readonly ShaderVariant[];
  meshInstances: boolean;
  /** Whether any instance, or the camera, moves while the shutter is open. */
  motion: boolean;
  /** Whether any solid absorbs light. */
  absorbs: boolean;
  /** Absent if there are none. */
  media?: MediaFeatures;
  camera: CameraFeatures;
  sky: SkyFeatures;
  transparent: boolean;
  film: ChannelSettings;
  /** The number of the environment's light group. */
  skyGroup: number;
  adaptive: boolean;
  coincidentShadows: boolean;
  /** `trial` has only the job that tells whether guiding could pay. With no field, `guided` gives the same bytes. */
  guiding?: "trial" | "guided";
}

export function keyOf(features: KernelFeatures): string {
  return JSON.stringify(features, (name, value: unknown) =>
    name === "shader" || name === "record" ? undefined : value,
  );
}
