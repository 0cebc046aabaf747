import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { meanDifference, readExr, readPng } from "../cli/helpers.js";
import { until } from "../farm/service.js";
import { TestFarm } from "../farm/test-farm.js";
import { blenderSandbox, inBlender, makeShot, runsOf } from "./helpers.js";

const NO_BLENDER = { RAYFARM_BLENDER: "/nowhere" };
const middleOf = (png: Buffer) => readPng(png).at(32, 24);

test("a deforming shot has the same bytes locally, frame by frame, from its export and on a farm", async () => {
  const farm = await TestFarm.create();
  onTestFinished(() => farm.stop());
  Object.assign(farm.env, NO_BLENDER);
  farm.spawnWorker();
  const sandbox = blenderSandbox({ RAYFARM_URL: farm.url, RAYFARM_TOKEN: farm.token });
  await Promise.all([farm.startRedis(), farm.startCoordinator(), makeShot(sandbox, "rippling()")]);

  await sandbox.run("render shot.blend -o local/##.exr");
  const local = sandbox.pictures("local");
  const pixels = Object.keys(local).map((name) => readExr(sandbox.read(`local/${name}`)).join());
  expect(new Set(pixels).size).toBe(4);

  const { files } = await sandbox.json("export shot.blend -o export");
  // The floor, the sheet's indices and coordinates, and its four shapes.
  expect(files.filter((name: string) => name.endsWith(".bin"))).toHaveLength(6);
  expect(await sandbox.attempt("render export/scene.json -o exported/##.exr", NO_BLENDER)).toMatchObject({ status: 0 });
  expect(sandbox.pictures("exported")).toEqual(local);

  await sandbox.run("submit shot.blend -o farm/##.exr");
  expect(sandbox.pictures("farm")).toEqual(local);
  expect(runsOf(sandbox)).toBe(1);

  const elsewhere = { RAYFARM_HOME: sandbox.path("other-home") };
  await sandbox.attempt("render shot.blend --frames 3 -o alone/##.exr", elsewhere);
  expect(sandbox.pictures("alone")).toEqual({ "03.exr": local["03.exr"] });
  await sandbox.attempt("export shot.blend -o again", elsewhere);
  expect(sandbox.list("again")).toEqual(sandbox.list("export"));
  expect(sandbox.read("again/scene.json")).toEqual(sandbox.read("export/scene.json"));
});

test("a plain name gets the current frame and its marker's camera, unless another is named", async () => {
  const sandbox = blenderSandbox();
  await makeShot(sandbox, "markers_and_drivers()");
  await sandbox.run("render shot.blend -o plain.png");
  await sandbox.run("render shot.blend --frames 2-3 -o ##.png");
  expect(sandbox.read("plain.png")).toEqual(sandbox.read("03.png"));
  expect((await sandbox.json("render shot.blend -o ##.png")).framesKept).toBe(2);

  await sandbox.run("render shot.blend --camera Camera --frames 2-3 -o wide/##.png");
  expect(sandbox.read("wide/02.png")).toEqual(sandbox.read("02.png"));
  expect(sandbox.read("wide/03.png")).not.toEqual(sandbox.read("03.png"));
  expect((await sandbox.attempt("render shot.blend --camera close -o a.png")).stderr).toContain(
    'Did you mean "Close"?',
  );
});

test("an export is kept until the file, a library or an image changes", async () => {
  const sandbox = blenderSandbox();
  await makeShot(sandbox, "library()");
  const render = async () => {
    await sandbox.run("render shot.blend --samples 1 -o a.png");
    return [runsOf(sandbox), middleOf(sandbox.read("a.png"))[2]];
  };
  expect([await render(), await render()]).toEqual([
    [1, 0],
    [1, 0],
  ]);
  await inBlender(sandbox, "picture('skin.png', shift=1)");
  expect([await render(), await render()]).toEqual([
    [2, 255],
    [2, 255],
  ]);
  await inBlender(sandbox, "stage(); shape('monkey', material=glow(1, 1, 0)); save('kit/kit.blend')");
  expect(await render()).toEqual([3, 0]);
  expect((await sandbox.json("check shot.blend")).files.map(({ path }: { path: string }) => path)).toContain(
    sandbox.path("kit/kit.blend"),
  );
});

test("runs may overlap or be killed, and the cache keeps to its limit", async () => {
  const sandbox = blenderSandbox({ RAYFARM_EXPORT_CACHE_GIB: "0" });
  await makeShot(sandbox, "rippling(); bpy.context.scene.frame_end = 3000");
  const root = join(sandbox.env.RAYFARM_HOME!, "exports");
  const cached = () => readdirSync(root, { recursive: true, encoding: "utf8" });

  const killed = sandbox.start("export shot.blend -o all");
  await until("frame 2", () => runsOf(sandbox) > 0 && cached().some((name) => name.endsWith("frame-2.json")));
  await killed.kill();
  await Promise.all(["a", "b"].map((folder) => sandbox.run(`export shot.blend --frames 1,2990-2999 -o ${folder}`)));
  expect(sandbox.list("a")).toEqual(sandbox.list("b"));
  expect(cached().filter((name) => /scratch|partial/.test(name))).toEqual([]);

  cpSync(sandbox.path("shot.blend"), sandbox.path("next.blend"));
  await sandbox.run("check next.blend");
  expect(readdirSync(root)).toHaveLength(1);
});

test("--watch renders each save", async () => {
  const sandbox = blenderSandbox();
  await makeShot(sandbox, "shape('plane', material=glow(1, 0, 0))");
  await sandbox.start("render shot.blend --watch --samples 1 -o a.png").printed("Waiting for a change");
  expect(middleOf(sandbox.read("a.png"))).toEqual([255, 0, 0, 255]);
  await makeShot(sandbox, "shape('plane', material=glow(0, 1, 0))");
  await until("the second picture", () => middleOf(sandbox.read("a.png"))[1] === 255);
});

test("the file's settings hold unless they are switched off, and its view transform is Blender's", async () => {
  const sandbox = blenderSandbox();
  await makeShot(
    sandbox,
    `s = bpy.context.scene; shape('plane', material=showing('TexCoord', 'UV'), size=9)
assign(s.cycles, use_denoising=True, use_adaptive_sampling=True, max_bounces=3); assign(s.render, resolution_percentage=50, fps=30, dither_intensity=0)
assign(s.view_settings, view_transform='AgX', look='AgX - Punchy', exposure=1.5, gamma=1.2)`,
    "s.cycles.use_denoising = False; s.render.filepath = '//cycles.png'; bpy.ops.render.render(write_still=True)",
  );
  expect(await sandbox.json("check shot.blend")).toMatchObject({
    render: { width: 32, height: 24, samples: 32, maxBounces: 3, denoise: true, noise: expect.closeTo(0.005) },
    fps: 30,
  });
  const { render } = await sandbox.json("check shot.blend --no-denoise --no-noise");
  expect([render.denoise, render.noise]).toEqual([false, undefined]);
  await sandbox.run("render shot.blend --no-denoise -o ours.png");
  expect(meanDifference(readPng(sandbox.read("ours.png")).data, readPng(sandbox.read("cycles.png")).data)).toBeLessThan(
    1,
  );
});

test("a view layer is chosen, with its material override", async () => {
  const sandbox = blenderSandbox();
  await makeShot(
    sandbox,
    "shape('plane', material=glow(1, 0, 0)); bpy.context.scene.view_layers.new('Clay').material_override = glow(0, 0, 1)",
  );
  expect((await sandbox.json("render shot.blend -o a.png")).warnings).toEqual([
    expect.stringContaining('--view-layer for "Clay"'),
  ]);
  await sandbox.run("render shot.blend --view-layer Clay -o b.png");
  expect(["a.png", "b.png"].map((name) => middleOf(sandbox.read(name)))).toEqual([
    [255, 0, 0, 255],
    [0, 0, 255, 255],
  ]);
});

test("a simulation gives the same frame baked or not, alone or among others", async () => {
  const sandbox = blenderSandbox();
  const bake = "cache.use_disk_cache = True; bpy.ops.ptcache.bake_all(); save()";
  await makeShot(
    sandbox,
    "cache = falling_cloth()",
    `save('baked.blend'); ${bake.replace("save()", "save('baked.blend')")}`,
  );
  await sandbox.run("render shot.blend --samples 1 --frames 9 -o alone.png");
  await sandbox.attempt("render shot.blend --samples 1 --frames 1,8-9 -o ##.png", {
    RAYFARM_HOME: sandbox.path("other-home"),
  });
  expect((await sandbox.json("render baked.blend --samples 1 --frames 9 -o baked.png")).warnings).toEqual([]);
  expect(sandbox.read("alone.png")).not.toEqual(sandbox.read("01.png"));
  expect([sandbox.read("09.png"), sandbox.read("baked.png")]).toEqual([
    sandbox.read("alone.png"),
    sandbox.read("alone.png"),
  ]);

  sandbox.remove("blendcache_baked");
  expect((await sandbox.attempt("check baked.blend")).stderr).toMatch(
    /blendcache_baked \(the baked cache of .*"Grid"; bake it again/,
  );
});

test("an FBX file is a bare model, upright and framed alike in every frame", async () => {
  const sandbox = blenderSandbox();
  await inBlender(
    sandbox,
    `stage(); cone = shape('cone', depth=4, material=surface(lambda graph: graph('BsdfPrincipled', {0: (1, 0, 0, 1)})))
animate(cone, 'location', {1: (0, 0, 0), 4: (1, 0, 0)}); bpy.ops.export_scene.fbx(filepath='cone.fbx', object_types={'MESH'})`,
  );
  const options = "--size 48x48 --samples 4 --transparent";
  await sandbox.run(`render cone.fbx ${options} --frames 2 -o alone.png`);
  await sandbox.run(`render cone.fbx ${options} -o ##.png`);
  expect(sandbox.read("alone.png")).toEqual(sandbox.read("02.png"));
  expect(sandbox.read("04.png")).not.toEqual(sandbox.read("02.png"));
  const { at } = readPng(sandbox.read("alone.png"));
  const widthAt = (y: number) =>
    Array.from({ length: 48 }, (_, x) => at(x, y)).filter(([r, g, , a]) => a > 128 && r > g).length;
  expect(widthAt(36)).toBeGreaterThan(2 * widthAt(12));
});

test("--view keeps Blender's Z up", async () => {
  const sandbox = blenderSandbox();
  await makeShot(sandbox, "shape('cube', (0, 0, 1), glow(1, 0, 0)); shape('cube', (0, 0, -1), glow(0, 1, 0))");
  await sandbox.run("render shot.blend --view front --samples 1 -o a.png");
  const { at } = readPng(sandbox.read("a.png"));
  expect([at(32, 14), at(32, 34)]).toEqual([
    [255, 0, 0, 255],
    [0, 255, 0, 255],
  ]);
});
