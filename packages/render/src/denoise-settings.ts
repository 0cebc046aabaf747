import type { Tile } from "@rayfarm/core/tile";
import type { DenoiseSettings } from "@rayfarm/denoise";
import { meterExposure } from "@rayfarm/image";
import type { Frame } from "@rayfarm/scene/frame";
import { exp2 } from "@rayfarm/scene/math";

export type FrameDenoiseSettings = Omit<DenoiseSettings, "weights">;

/** `metered` is a small picture of the whole frame, so that every region and bucket gets the same scale. */
export function denoiseSettingsOf({ settings, camera, instances }: Frame, metered: Tile): FrameDenoiseSettings {
  const isBlurred = (camera.lensRadius ?? 0) > 0 || [camera, ...instances].some(({ motion }) => motion !== undefined);
  return {
    picture: settings,
    scale: exp2(meterExposure(metered)),
    transparent: settings.transparent,
    hasExactBackground: !isBlurred,
  };
}
