import { bool, float, int, vec3, when } from "@rayfarm/jit";
import { Part } from "../geometry/layout.js";
import type { Site } from "../shading/geometry.js";
import { MaterialPoint } from "../shading/inputs.js";
import type { MaterialCode } from "../shading/material-table.js";
import type { VolumeProbe } from "./mixture.js";

/** Runs the media's materials. A point in a volume has a position, but no UVs and no surface. */
export function volumeProbe(
  codes: readonly MaterialCode[],
  projection: Site["projection"],
  motion: boolean,
): VolumeProbe {
  return (part, { position, direction, time }, use) => {
    const { variant, material } = Part.at(part).read("variant", "material");
    const uv = { u: float(0), v: float(0) };
    const attributes = { uv: [uv, uv] as const, vertexColor: vec3(1), vertexAlpha: float(1) };
    const facing = { normal: direction.neg(), geometricNormal: direction.neg(), tangent: vec3(0), bitangent: vec3(0) };
    const place = { isSphere: true, part, triangle: int(0), position, sight: direction, frontFace: bool(true), uv };
    const site: Site = { ...place, ...facing, projection, time: motion ? time : undefined };
    codes.forEach(({ shader: { volume }, wordCount }, index) => {
      if (volume === undefined) return;
      when(variant.eq(index + 1), () =>
        use(volume(new MaterialPoint(material, wordCount, attributes, direction, () => site))),
      );
    });
  };
}
