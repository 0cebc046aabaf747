import type { Vec3 } from "@rayfarm/jit";
import { Radiance } from "../film/radiance.js";
import { clamped } from "./clamp.js";
import { bouncesOf } from "./history.js";
import { forEachLayer, type LightSource } from "./light-layers.js";
import type { Path } from "./state.js";
import { finite } from "./transport.js";

/** Adds light that the path's own ray has found to its sample. */
export function addLight(path: Path, light: Vec3, source: LightSource = {}): void {
  const { radiance, alpha } = path.read(Radiance);
  const added = clamped(path, finite(light), bouncesOf(path));
  path.write(Radiance, { radiance: radiance.add(added), alpha });
  forEachLayer(path, source, bouncesOf(path), (layer, share) =>
    path.write(layer, { light: path.read(layer).light.add(added.mul(share)) }),
  );
}
