import { type Int, type Vec3 } from "@rayfarm/jit";
import { globals } from "../globals.js";
import type { Path } from "./state.js";

/**
 * Scales down light whose channels' mean is above the scene's limit, which trades fireflies for a darker picture.
 * Light is direct if it has had at most one bounce on its way to the camera.
 */
export function clamped({ scene }: Path, light: Vec3, bounces: Int): Vec3 {
  if (!scene.features.clamps) return light;
  const { clampDirect, clampIndirect } = globals().read("clampDirect", "clampIndirect");
  const limit = bounces.le(1).select(clampDirect, clampIndirect);
  return light.mul(limit.mul(3).div(light.sum()).min(1));
}
