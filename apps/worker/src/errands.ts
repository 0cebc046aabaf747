import { areaOf, intersect, rectOf, stitch } from "@rayfarm/image";
import type { JobSpec } from "@rayfarm/protocol";
import { PREVIEW_SAMPLES, PREVIEW_SIZE, type Finding } from "@rayfarm/protocol/worker";
import { withSettings, type Tracer } from "@rayfarm/render";
import { SceneError, type Scene } from "@rayfarm/scene";

const MOST_WARNINGS = 100;
const LONGEST_WARNING = 2000;

/** What the coordinator must know of a scene to slice it. */
export function describe(scene: Scene, { entry, region, frames = scene.frames }: JobSpec): Finding {
  const { render, output, fps } = scene;
  const area = region ?? rectOf(render);
  if (areaOf(intersect(area, rectOf(render))) !== areaOf(area)) {
    throw new SceneError(
      `${entry}: the region reaches outside the picture, which is ${render.width}x${render.height}.`,
    );
  }
  const warnings = scene.warnings.slice(0, MOST_WARNINGS).map((line) => line.slice(0, LONGEST_WARNING));
  return { kind: "open", settings: { render, output, fps, area, warnings }, frames };
}

export async function preview(tracer: Tracer, scene: Scene, frame: number, signal: AbortSignal): Promise<Finding> {
  const scale = Math.min(1, PREVIEW_SIZE / Math.max(scene.render.width, scene.render.height));
  const width = Math.max(1, Math.round(scene.render.width * scale));
  const height = Math.max(1, Math.round(scene.render.height * scale));
  const coarse = withSettings(scene, { width, height, samples: PREVIEW_SAMPLES });
  const { rect, pixels } = await tracer.trace(coarse, frame, rectOf(coarse.render), { signal });

  const stride = pixels.length / areaOf(rect);
  const rgba = stitch(rect, 4).pixels.map((_, index) => pixels[(index >> 2) * stride + (index & 3)]);
  return { kind: "preview", width, height, pixels: Buffer.from(rgba.buffer).toString("base64") };
}
