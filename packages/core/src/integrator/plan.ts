import type { Camera, RenderSettings } from "@rayfarm/scene/frame";
import type { LightGroup, LightKind } from "../lights/light.js";
import type { Shading } from "../shading/shadings.js";

/** Which ways of finding light are used. Either alone gives the same picture as both, with more noise. */
export type Strategy = "both" | "lights" | "scattering";

/** All that decides a kernel's code. Frames with equal plans share a kernel. */
export interface Plan {
  strategy: Strategy;
  shadings: readonly Shading[];
  meshInstances: boolean;
  /** Whether any instance, or the camera, moves while the shutter is open. */
  motion: boolean;
  camera: Camera["type"] | "thin lens";
  sky: "black" | "gradient" | "image";
  nearLights: { kinds: readonly LightKind[]; candidates: LightGroup["candidates"] };
  distantLights: { kinds: readonly LightKind[]; count: number };
  filter: RenderSettings["filter"];
  transparent: boolean;
  passes: boolean;
  adaptive: boolean;
}

export function keyOf(plan: Plan): string {
  return JSON.stringify(plan, (name, value: unknown) => (name === "shader" || name === "record" ? undefined : value));
}
