import { PNG } from "pngjs";
import { expect, test } from "vitest";
import { blenderSandbox, inBlender, makeShot } from "./helpers.js";

test.each([
  'view_transform="AgX", look="AgX - Punchy"',
  'view_transform="Filmic", look="High Contrast", exposure=1.5, gamma=1.2, use_curve_mapping=True',
  'view_transform="Standard", exposure=-1',
])("a PNG is Blender's own, alpha included, with %s", async (view) => {
  const sandbox = blenderSandbox();
  await makeShot(sandbox, `many_colours(${view})`);
  await sandbox.json("render shot.blend --threads 1 -o ours.exr -o ours.png");
  await inBlender(sandbox, "show_in_blender()");

  const [theirs, ours] = ["blender.png", "ours.png"].map((name) => PNG.sync.read(sandbox.read(name)).data);
  const apart = Array.from(theirs, (level, i) => (i % 4 === 3 || theirs[i | 3] > 0 ? Math.abs(level - ours[i]) : 0));
  expect(new Set(theirs).size).toBeGreaterThan(200);
  expect(apart.sort((a, b) => a - b)[Math.floor(0.997 * apart.length)]).toBeLessThanOrEqual(2);
});
