/** What a file says about the whole render, and what of that is not carried over. */
import type { SceneDescription } from "../description/schema.js";
import { SceneError } from "../error.js";
import { LIMITS } from "../limits.js";
import { clamp } from "../math/index.js";
import { quote, suggest } from "../text/text.js";
import type { Survey, ViewLayer } from "./dump.js";
import type { Findings } from "./findings.js";
import { passesLeftOut, passesOf } from "./passes.js";

const FILTERS = { BOX: "box", GAUSSIAN: "gaussian", BLACKMAN_HARRIS: "blackman-harris" } as const;

/** Cycles' threshold is on an error that is weighted by brightness. At middle grey, half of it is our `noise`. */
const NOISE_PER_THRESHOLD = 0.5;

export function renderOf(survey: Survey, layer: ViewLayer): NonNullable<SceneDescription["render"]> {
  const { render, cycles } = survey;
  const side = (pixels: number): number => Math.max(1, Math.floor((pixels * render.resolution_percentage) / 100));
  const own = cycles.use_layer_samples === "IGNORE" ? 0 : layer.samples;
  const samples =
    own === 0 ? cycles.samples : cycles.use_layer_samples === "BOUNDED" ? Math.min(own, cycles.samples) : own;
  const noise = clamp((cycles.adaptive_threshold || 1 / samples) * NOISE_PER_THRESHOLD, 1e-4, 1);
  return {
    width: side(render.resolution_x),
    height: side(render.resolution_y),
    samples: clamp(samples, 1, LIMITS.samples),
    ...(cycles.use_adaptive_sampling && { noise }),
    denoise: cycles.use_denoising && layer.use_denoising,
    maxBounces: cycles.max_bounces,
    bounces: {
      diffuse: cycles.diffuse_bounces,
      glossy: cycles.glossy_bounces,
      transmission: cycles.transmission_bounces,
      volume: cycles.volume_bounces,
      transparent: cycles.transparent_max_bounces,
    },
    clamp: {
      direct: cycles.sample_clamp_direct * cycles.film_exposure || undefined,
      indirect: cycles.sample_clamp_indirect * cycles.film_exposure || undefined,
    },
    coincidentShadows: true,
    filterGlossy: cycles.blur_glossy,
    caustics: { reflective: cycles.caustics_reflective, refractive: cycles.caustics_refractive },
    filter: FILTERS[cycles.pixel_filter_type],
    ...(cycles.pixel_filter_type !== "BOX" && { filterWidth: clamp(cycles.filter_width, 0.01, 16) }),
    transparent: render.film_transparent,
    ...passesOf(survey, layer),
  };
}

/** The one that Blender would save: the first that is switched on, or the active one if it renders only that. */
export function chooseViewLayer(
  { view_layers: layers, render }: Survey,
  wanted: string | undefined,
  label: string,
): ViewLayer {
  if (wanted === undefined)
    return layers.find((layer) => (render.use_single_layer ? layer.is_active : layer.use)) ?? layers[0];
  const found = layers.find(({ name }) => name === wanted);
  if (found) return found;
  throw new SceneError(
    `${label} has no view layer ${quote(wanted)}. ${suggest(
      wanted,
      layers.map(({ name }) => name),
    )}`,
  );
}

export function chooseCamera({ cameras }: Survey, wanted: string, label: string): string {
  const found = cameras.find(({ name, name_full }) => name === wanted || name_full === wanted);
  if (found) return found.name_full;
  throw new SceneError(
    `${label} has no camera ${quote(wanted)}. ${suggest(
      wanted,
      cameras.map(({ name }) => name),
    )}`,
  );
}

export function noteLeftOut(survey: Survey, layer: ViewLayer, findings: Findings): void {
  const { render, cycles } = survey;
  const effects = survey.compositor.filter((type) => !/RLayers|Reroute|Denoise/.test(type));
  const otherLayers = survey.view_layers.filter((other) => other.use && other !== layer && !render.use_single_layer);
  const features: [boolean, string][] = [
    [render.use_compositing && effects.length > 0, "The compositor is left out. Render to EXR, and composite that."],
    [render.use_sequencer && survey.strips.some((type) => type !== "SOUND"), "The sequencer's strips are left out."],
    [render.use_freestyle, "Freestyle's lines are left out."],
    [render.use_multiview, "Stereoscopy is left out: one view is rendered."],
    [render.use_border, "The render region is left out. Use --region to crop."],
    [cycles.use_fast_gi, "Fast GI approximation is left out: all bounces are traced."],
    [render.film_transparent && cycles.film_transparent_glass, "Transparent glass is left out: glass shows the world."],
    [render.use_motion_blur && cycles.rolling_shutter_type !== "NONE", "The rolling shutter is left out."],
    [
      survey.working_space !== "Linear Rec.709",
      `The working space ${survey.working_space} is taken for Linear Rec.709.`,
    ],
    [
      otherLayers.length > 0,
      `Only the view layer "${layer.name}" is rendered. Use --view-layer for ${otherLayers.map(({ name }) => `"${name}"`).join(", ")}.`,
    ],
  ];
  for (const [isUsed, warning] of features) if (isUsed) findings.warn(warning);
  for (const warning of passesLeftOut(layer)) findings.warn(warning);

  for (const { name, type, hide_render } of survey.scene_objects.map((each) => survey.objects[each])) {
    if (hide_render) continue;
    if (type === "GPENCIL" || type === "GREASEPENCIL") findings.warn(`The Grease Pencil object "${name}" is left out.`);
  }
}

/** A file's own Python is not run unless it is asked for. */
export function noteBlockedScripts({ drivers, scripts }: Survey, findings: Findings): void {
  const cure = "If you trust the file, add --allow-scripts.";
  for (const { owner, path, type, is_simple_expression, is_valid } of drivers) {
    if (type === "SCRIPTED" && !is_simple_expression && !is_valid)
      findings.warn(`The driver of ${path} in "${owner}" needs Python, and was not run. ${cure}`);
  }
  for (const name of scripts) findings.warn(`The file's script "${name}" was not run. ${cure}`);
}

export function noteLinkedFiles(survey: Survey, findings: Findings): void {
  for (const { path, is_archive } of survey.libraries) if (!is_archive) findings.depend(path);
  for (const { name, library } of survey.missing_blocks) {
    const isThere = findings.depend(library);
    findings.miss(
      library,
      isThere ? `a linked library; it is there, but has no "${name}"` : `the linked library of "${name}"`,
    );
  }
  for (const { name, kind, path } of survey.data_files) {
    if (!findings.depend(path))
      findings.warn(`The ${kind.toLowerCase()} "${name}" is missing from ${path}. What uses it may look wrong.`);
  }
}
