/** The light that scattered rays find by themselves: on surfaces that glow, and in the sky. */
import { computeWhere, type Float, float, type Int, type Vec3 } from "@rayfarm/jit";
import { rayState } from "../bvh/ray.js";
import { Part, Triangle } from "../geometry/layout.js";
import { candidatesAt, LIGHT_BYTES, type LightGroup } from "../lights/light.js";
import type { Shading } from "../shading/shadings.js";
import { pathAt, tallyAt } from "./records.js";
import type { Paths, Stage, Stages } from "./stages.js";
import { materialPointAt, usable } from "./vertices.js";

/** The sky's and the suns' light along a scattered ray, less the share of it that light samples bring. */
export function skyLight(stages: Stages, direction: Vec3, scattering: { pdf: Float; depth: Int }): Vec3 {
  const { sky, distantLights: suns } = stages;
  const share = (group: LightGroup | undefined, pdf: Float): Float =>
    group === undefined
      ? float(1)
      : stages.scatteringShare(scattering.pdf, pdf.mul(candidatesAt(group, scattering.depth).toFloat()));
  const { radiance, pdf } = sky.seen(direction);
  return radiance.mul(share(sky.lights, pdf)).add(suns?.seen(direction, (sunPdf) => share(suns, sunPdf)) ?? 0);
}

function addLight(paths: Int, light: Vec3): void {
  const { radiance, alpha } = tallyAt(paths).read("radiance", "alpha");
  tallyAt(paths).write({ radiance: radiance.add(usable(light)), alpha });
}

export function missStages(stages: Stages): { fromCamera: Stage; scattered: Stage } {
  const { transparent, passes } = stages.plan;
  return {
    fromCamera: stages.define("cameraMiss", ({ addresses }) => {
      const radiance = transparent ? 0 : usable(stages.sky.seen(rayState(addresses).get("direction")).radiance);
      tallyAt(addresses).write({ radiance, alpha: transparent ? 0 : 1 });
      if (passes) tallyAt(addresses).write({ albedo: 0, depth: 0 });
    }),
    scattered: stages.define("miss", ({ addresses, depth }) => {
      const { throughput, pdf } = pathAt(addresses).read("throughput", "pdf");
      addLight(
        addresses,
        throughput.mul(skyLight(stages, rayState(addresses).get("direction"), { pdf, depth: depth.sub(1) })),
      );
    }),
  };
}

/** The density with which light samples at the last vertex found this one. */
function lightPdfAt(stages: Stages, { addresses, vertex, depth }: Paths): Float {
  const lights = stages.nearLights;
  if (lights === undefined) return float(0);
  const { part, triangle, position, geometricNormal, time } = vertex.read();
  const { light, firstTriangle } = Part.at(part).read("light", "firstTriangle");
  const last = pathAt(addresses).read("position", "normal", "transmits");
  const receiver = { ...last, transmits: last.transmits.ne(0), time: stages.plan.motion ? time : undefined };
  const own = light.add(triangle.sub(firstTriangle).mul(LIGHT_BYTES / Triangle.size));
  return lights
    .pdf(own, receiver, { position, normal: geometricNormal })
    .mul(candidatesAt(lights, depth.sub(1)).toFloat());
}

export function glowStage(stages: Stages, name: string, shading: Shading): Stage | undefined {
  const { emission } = shading.code.shader;
  if (emission === undefined) return undefined;
  return stages.define(name, (paths) => {
    const radiance = emission.radiance(materialPointAt(stages, paths, shading));
    const pdf = pathAt(paths.addresses).get("pdf");
    // What lights nothing is still seen, directly and in mirrors.
    const share =
      emission.typical === undefined
        ? pdf.gt(0).select(0, 1)
        : computeWhere(pdf.gt(0), () => stages.scatteringShare(pdf, lightPdfAt(stages, paths)), float(1));
    addLight(paths.addresses, paths.vertex.get("throughput").mul(radiance).mul(share));
  });
}
