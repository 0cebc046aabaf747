import { expect, test } from "vitest";
import { blenderSandbox, makeShot } from "./helpers.js";
import { levelsOf } from "./levels.js";

test.each([
  ["mesh_attributes()", ""],
  ["kinds_of_object()", ""],
  ["instances()", ""],
  ["groups_and_muting()", ""],
  ["images()", ""],
  ["library()", ""],
  ["turned_panorama()", ""],
  ["world_by_ray()", ""],
  ["sun_in_the_sky()", ""],
  ["motion_blur()", ""],
  ["deforming()", ""],
  ["deforming('START')", ""],
  ["displaced()", ""],
  ["diced()", ""],
  ["markers_and_drivers()", ""],
  ["lit_for_eevee()", ""],
  ["volumes()", ""],
  ["hair_curves()", ""],
  ["hair_curves('THICK')", ""],
  ["particle_hair()", ""],
  ["point_clouds()", ""],
  ["hair_shaders()", ""],
  ["hair_shaders('THICK')", ""],
  ["spot_in_fog()", ""],
  ["milk()", ""],
  ["noise_cloud()", ""],
  ["skin('RANDOM_WALK')", ""],
  ["skin('RANDOM_WALK_SKIN', anisotropy=0.8)", ""],
  ["area_lights()", ""],
  ["point_and_spot_lights()", ""],
  ["light_switches()", ""],
  ["light_nodes()", ""],
  ["patterned_lights()", ""],
  ["through_lens(1.5, sensor_fit='VERTICAL', shift_x=0.1, shift_y=-0.1, clip_start=10.5, clip_end=11.5)", ""],
  ["through_lens(blades=3)", ""],
  ["through_lens(type='PANO', panorama_type='FISHEYE_EQUISOLID', fisheye_lens=40, fisheye_fov=0.8, shift_y=0.1)", ""],
  ["falling_cloth(); bpy.context.scene.frame_current = 10", "list(range(1, 11))"],
])("%s looks as in Cycles", async (scene, frames) => {
  const sandbox = blenderSandbox();
  await makeShot(sandbox, scene, `render_with_cycles(${frames})`);
  const { warnings } = await sandbox.json("render shot.blend --threads 1 -o ours.exr");
  expect(warnings).toEqual(frames ? [expect.stringMatching(/"Cloth" of the object "Grid" is not baked/)] : []);

  const [theirs, ours] = [levelsOf(sandbox.read("cycles.exr")), levelsOf(sandbox.read("ours.exr"))];
  expect(Math.max(...theirs) - Math.min(...theirs)).toBeGreaterThan(40);
  expect(Math.max(...ours.map((level, i) => Math.abs(level - theirs[i])))).toBeLessThan(6);
});
