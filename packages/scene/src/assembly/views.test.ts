import { expect, test } from "vitest";
import { boundsOf, frameHash, openScene, type Overrides, SharedLoad, storedFiles } from "../index.js";
import { GltfBuilder, textured } from "../testing/gltf.js";
import { cornersOf, firstFrame, meshOf, near, open, pbrOf, png, refusal } from "../testing/scenes.js";

async function chair(): Promise<Buffer> {
  const builder = new GltfBuilder();
  const mappings = [{ material: 1, variants: [1] }];
  const { materials, textures } = textured("");
  return builder.glb({
    materials: [...materials, { ...materials[0], emissiveFactor: [1, 0, 0] }],
    textures,
    images: [{ bufferView: builder.view(await png([1, 2, 3])) }],
    meshes: [
      {
        primitives: [
          { attributes: { POSITION: 0 }, material: 0, extensions: { KHR_materials_variants: { mappings } } },
        ],
      },
    ],
    extensions: { KHR_materials_variants: { variants: [{ name: "oak" }, { name: "oak" }] } },
    animations: [builder.clip(0, "translation", [0, 1], [0, 0, 0, 0, 0.1, 0], { name: "hop" })],
    cameras: [
      { type: "perspective", perspective: { yfov: 1, aspectRatio: 2, znear: 0.1 } },
      { type: "orthographic", orthographic: { xmag: 4, ymag: 2, znear: 0, zfar: 9 } },
    ],
    nodes: [
      { mesh: 0, scale: [2, 3, 1] },
      { name: "hero", camera: 0, translation: [1, 1, 5] },
      { name: "hero", camera: 1, translation: [1, 1, 5] },
    ],
  });
}

test("views and cameras share one read, one mesh and one image, and equal separate loads", async () => {
  const bytes = await chair();
  let reads = 0;
  const files = storedFiles(["a.glb"], async () => (reads++, bytes));
  const shared = new SharedLoad();
  const looks: Overrides[] = [{ view: "front", ground: true }, { view: "top" }, { camera: "hero 2" }, {}];
  const frames = [];
  for (const overrides of ["oak", "oak 2"].flatMap((variant) => looks.map((look) => ({ ...look, variant })))) {
    const frame = await (await openScene({ entry: "a.glb", files, overrides }, shared)).frame(1);
    expect(frameHash(frame)).toBe(frameHash(await firstFrame({ "a.glb": bytes }, overrides)));
    frames.push(frame);
  }
  expect(reads).toBe(1);
  expect(new Set(frames.map(frameHash)).size).toBe(8);
  expect(new Set(frames.slice(0, 4).map((frame) => meshOf(frame))).size).toBe(1);
  expect(new Set(frames.map((frame) => (pbrOf(frame).color.texture as { image: unknown }).image)).size).toBe(1);
});

test("one view's warning is not given for the next", async () => {
  const scene = { camera: { position: [0, 0, 5], lookAt: [0, 0, 9] }, objects: [{ type: "sphere" }] };
  const files = storedFiles(["a.json"], async () => Buffer.from(JSON.stringify(scene)));
  const shared = new SharedLoad();
  const warningsOf = async (overrides: Overrides) =>
    (await openScene({ entry: "a.json", files, overrides }, shared)).warnings;
  expect(await warningsOf({})).toEqual([expect.stringContaining("no object is in the camera's view")]);
  expect(await warningsOf({ view: "front" })).toEqual([]);
});

test("a scene tells its cameras, variants and clips by distinct names, and its bounds without the ground", async () => {
  const scene = await open({ "a.glb": await chair() }, { ground: true });
  expect(scene).toMatchObject({ cameras: ["hero", "hero 2"], variants: ["oak", "oak 2"], clips: ["hop"] });
  expect(boundsOf(await scene.frame(1))).toEqual({ min: [0, 0, 0], max: [2, 3, 0], size: [2, 3, 0] });
  expect(boundsOf(await firstFrame({ "a.json": {} }))).toBeNull();
});

test.each([
  [100, 2],
  [200, 1],
  [400, 1],
])("a picture %i by 100 holds all that a camera of 2 to 1 sees", async (width, widening) => {
  const cameraOf = async (camera: string) =>
    (await firstFrame({ "a.glb": await chair() }, { camera, width, height: 100 })).camera;
  expect(await cameraOf("hero")).toMatchObject({ tanHalfFov: near(widening * Math.tan(0.5)) });
  expect(await cameraOf("hero 2")).toMatchObject({ halfHeight: near(widening * 2) });
});

test.each([{}, { view: "front" }, { view: "front", background: "white" }])(
  "where z is up, the ground lies under the subject, with %o",
  async (overrides) => {
    const scene = { up: "z", camera: { position: [0, -9, 3] }, objects: [{ type: "box", center: [4, 5, 6], size: 2 }] };
    const { instances } = await firstFrame({ "a.json": scene }, { ...overrides, ground: true });
    for (const [, , z] of cornersOf(instances[1])) expect(z).toBeCloseTo(5, 2);
  },
);

test("a background makes the render transparent, and is stored in one spelling", async () => {
  const files = { "a.json": { output: { background: "#F80" } } };
  expect(await open(files)).toMatchObject({ render: { transparent: true }, output: { background: "#ff8800" } });
  expect((await open(files, { background: "White" })).output.background).toBe("#ffffff");
  expect((await open(files, { transparent: true })).output.background).toBeUndefined();
  expect(await refusal(open(files, { background: "#ffff" }))).toContain('such as "#fff"');
});
