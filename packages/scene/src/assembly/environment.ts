import { toColor } from "../description/values.js";
import type { Environment } from "../frame.js";
import { readEnvironmentImage } from "../images/environment.js";
import { makeStudio } from "../images/studio.js";
import { column, invert, multiply, rotation } from "../math/index.js";
import type { CameraRig } from "./camera.js";
import { uprightBasis } from "./framing.js";
import type { LoadedFiles } from "./loaded-files.js";
import type { ResolvedScene } from "./resolve.js";

export async function loadEnvironment(
  { environment: entry, assets }: ResolvedScene,
  rig: CameraRig,
  loaded: LoadedFiles,
): Promise<Environment> {
  const { intensity } = entry;
  if (entry.type === "color") return { type: "color", color: toColor(entry.color, intensity) };
  if (entry.type === "gradient") {
    return { type: "gradient", bottom: toColor(entry.bottom, intensity), top: toColor(entry.top, intensity) };
  }
  const toMap = rotation([0, 1, 0], -entry.rotation);
  if (entry.type === "image") {
    const image = await loaded.recent(["map", entry.file], async () =>
      readEnvironmentImage(await assets.read(entry.file), assets.label(entry.file)),
    );
    return { type: "image", image, intensity, toMap };
  }
  // The studio is set up around wherever the camera starts.
  const stage = uprightBasis(rig.up, column(rig.transform(0), 2));
  return {
    type: "image",
    image: loaded.recent(["studio"], makeStudio),
    intensity,
    toMap: multiply(toMap, invert(stage)),
  };
}
