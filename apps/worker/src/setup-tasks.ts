import { rectOf, stitch } from "@rayfarm/image";
import type { JobSpec } from "@rayfarm/protocol";
import { PREVIEW_SAMPLES, PREVIEW_SIZE, type SetupResult } from "@rayfarm/protocol/worker";
import { renderFrame, withSettings, type Tracer } from "@rayfarm/render";
import { shownArea } from "@rayfarm/render/steps";
import type { Scene } from "@rayfarm/scene";

const MOST_WARNINGS = 100;
const LONGEST_WARNING = 2000;

/** What the coordinator must know of a scene to cut it into tasks. */
export function describe(scene: Scene, { region, frames = scene.frames }: JobSpec): SetupResult {
  const { render, output, fps } = scene;
  const area = shownArea(render, region);
  const warnings = scene.warnings.slice(0, MOST_WARNINGS).map((line) => line.slice(0, LONGEST_WARNING));
  const unlisted = scene.warnings.length - (MOST_WARNINGS - 1);
  if (unlisted > 1) warnings[MOST_WARNINGS - 1] = `There are ${unlisted} more warnings. \`rayfarm check\` lists them.`;
  return { kind: "open", settings: { render, output, fps, area, warnings }, frames };
}

export async function preview(tracer: Tracer, scene: Scene, frame: number, signal: AbortSignal): Promise<SetupResult> {
  const scale = Math.min(1, PREVIEW_SIZE / Math.max(scene.render.width, scene.render.height));
  const width = Math.max(1, Math.round(scene.render.width * scale));
  const height = Math.max(1, Math.round(scene.render.height * scale));
  const coarse = withSettings(scene, { width, height, samples: PREVIEW_SAMPLES });
  const picture = await renderFrame(tracer, coarse, frame, { isPreview: true, signal });
  const rect = rectOf(coarse.render);
  const rgba = stitch(rect, 4, [await picture.read(rect)]).pixels;
  return { kind: "preview", width, height, pixels: Buffer.from(rgba.buffer).toString("base64") };
}
