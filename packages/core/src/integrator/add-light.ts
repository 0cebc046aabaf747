import type { Vec3 } from "@rayfarm/jit";
import { Radiance } from "../film/radiance.js";
import { clamped } from "./clamp.js";
import { bouncesOf } from "./history.js";
import type { Path } from "./state.js";
import { finite } from "./transport.js";

/** Adds light that the path's own ray has found to its sample. */
export function addLight(path: Path, light: Vec3): void {
  const { radiance, alpha } = path.read(Radiance);
  path.write(Radiance, { radiance: radiance.add(clamped(path, finite(light), bouncesOf(path))), alpha });
}
