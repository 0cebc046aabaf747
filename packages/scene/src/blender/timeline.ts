/** What changes from frame to frame, as far as the file tells before any frame is evaluated. */
import { basename, dirname, extname, join } from "node:path";
import type { Modifier, PointCache, Survey } from "./dump.js";
import type { Findings } from "./findings.js";

const TIMED_MODIFIERS = new Set([
  "BUILD",
  "CLOTH",
  "DYNAMIC_PAINT",
  "EXPLODE",
  "FLUID",
  "MESH_CACHE",
  "MESH_SEQUENCE_CACHE",
  "SOFT_BODY",
  "WAVE",
]);
const SIMULATION_ZONE = "GeometryNodeSimulationOutput";
const TIMED_NODES = ["GeometryNodeInputSceneTime", "GeometryNodeBake", SIMULATION_ZONE];

const isTimed = ({ type, nodes = [], particles }: Modifier): boolean =>
  TIMED_MODIFIERS.has(type) ||
  TIMED_NODES.some((node) => nodes.includes(node)) ||
  (particles !== undefined && (particles.type !== "HAIR" || particles.use_hair_dynamics));

/**
 * Whether an object is likely to move or deform. A wrong guess costs only time, but it changes how the picture is
 * rounded, so it must not depend on the frames that are exported.
 */
export function isAnimated(name: string | null | undefined, survey: Survey, depth = 0): boolean {
  if (!name || !Object.hasOwn(survey.objects, name) || depth > 64) return false;
  const { is_keyed, has_constraints, is_rigid_body, parent } = survey.objects[name];
  return (
    is_keyed || has_constraints || is_rigid_body || mayDeform(name, survey) || isAnimated(parent, survey, depth + 1)
  );
}

export function mayDeform(name: string, { objects }: Survey): boolean {
  if (!Object.hasOwn(objects, name)) return false;
  const { modifiers, is_keyed, has_shape_keys } = objects[name];
  const isDriven = ({ object }: Modifier): boolean =>
    Boolean(object && (objects[object].is_keyed || objects[object].has_constraints));
  return (
    (is_keyed && (has_shape_keys || modifiers.length > 0)) || modifiers.some((each) => isTimed(each) || isDriven(each))
  );
}

/** Whether every frame is sure to be the same. */
export function isStill(survey: Survey): boolean {
  const objects = Object.values(survey.objects);
  return !(
    survey.has_actions ||
    // A mesh that stays may still be blurred by its velocities, over each frame's own span.
    survey.render.use_motion_blur ||
    survey.drivers.length > 0 ||
    survey.markers.length > 0 ||
    survey.rigid_body_cache !== null ||
    survey.cycles.use_animated_seed ||
    survey.has_volume_sequences ||
    survey.image_sources.some((source) => source === "SEQUENCE" || source === "MOVIE") ||
    TIMED_NODES.some((node) => survey.node_types.includes(node)) ||
    objects.some(({ is_keyed, has_constraints, modifiers }) => is_keyed || has_constraints || modifiers.some(isTimed))
  );
}

/** The camera of the last marker up to this frame, or else of the first. */
export function markedCamera({ markers }: Survey, frame: number): string | undefined {
  const sorted = [...markers].sort((a, b) => a.frame - b.frame);
  const latest = sorted.filter((marker) => marker.frame <= frame).at(-1) ?? sorted.at(0);
  return sorted.find((marker) => marker.frame === latest?.frame)?.camera;
}

/** One that is not baked, so that Blender gets a frame right only by going through all before it. */
export interface Simulation {
  start: number;
  warning: string;
}

/** Also notes the folders that baked simulations are read from. */
export function unbakedSimulations(survey: Survey, path: string, findings: Findings): Simulation[] {
  const found: Simulation[] = [];
  const ownFolder = join(dirname(path), `blendcache_${basename(path, extname(path))}`);
  const add = (what: string, start: number): void => {
    const warning = `The ${what} is not baked, so it was simulated from frame ${start}, and may differ from what the viewport showed. Bake it in Blender and save.`;
    found.push({ start, warning });
  };
  const check = (cache: PointCache, what: string): void => {
    if (cache.use_external) findings.depend(cache.folder, `the cache of the ${what}`);
    else if (!cache.is_baked) add(what, cache.frame_start);
    else if (cache.use_disk_cache) findings.depend(ownFolder, `the baked cache of the ${what}; bake it again`);
  };
  const objects = survey.scene_objects.map((name) => survey.objects[name]);
  if (survey.rigid_body_cache && objects.some((object) => object.is_rigid_body))
    check(survey.rigid_body_cache, "rigid body world");
  for (const { name, modifiers, hide_render } of objects) {
    for (const modifier of hide_render ? [] : modifiers) {
      const { cache, particles, fluid, folder, file, nodes = [] } = modifier;
      const what = `simulation "${modifier.name}" of the object "${name}"`;
      if (cache && isTimed(modifier) && !["NO", "KEYED"].includes(particles?.physics_type ?? "")) check(cache, what);
      if (file) findings.depend(file, `the modifier "${modifier.name}" of the object "${name}"`);
      if (fluid?.domain_type === "LIQUID")
        findings.depend(join(folder ?? "", "mesh"), `the cache of the ${what}; bake it with its mesh`);
      if (nodes.includes(SIMULATION_ZONE) || nodes.includes("GeometryNodeBake")) {
        const isBaked = findings.depend(folder || ownFolder);
        if (!isBaked && nodes.includes(SIMULATION_ZONE)) add(what, survey.frame_start);
      }
    }
  }
  return found;
}
