/** Hands what the camera sees first to the film's channels. */
import { channelsNamed } from "../film/channels.js";
import { Part } from "../geometry/layout.js";
import type { ShaderVariant } from "../shading/variants.js";
import { nearDepth } from "./camera.js";
import type { StagedScene } from "./scene.js";
import type { Path } from "./state.js";
import { materialPointAt, shadingFrameAt, Vertex } from "./vertex.js";

export function hasFirstHitChannels({ features }: StagedScene): boolean {
  return channelsNamed(features.channels).some((channel) => channel.onFirstHit !== undefined);
}

export function recordFirstHit(path: Path, variant: ShaderVariant): void {
  const point = materialPointAt(path, variant);
  const { position, distance, part } = path.read(Vertex);
  const hit = {
    position,
    distance,
    nearDepth: nearDepth(path.scene.features),
    point,
    albedo: variant.code.shader.albedo(point),
    normal: shadingFrameAt(path, point, variant).frame.z,
    objectId: Part.at(part).get("objectId"),
  };
  for (const channel of channelsNamed(path.scene.features.channels)) channel.onFirstHit?.(path, hit);
}
