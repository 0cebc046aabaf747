import type { Instance, Mesh, Vector } from "@rayfarm/scene/frame";
import { IDENTITY, length, rotation, translation } from "@rayfarm/scene/math";
import { afterAll, expect, test } from "vitest";
import { graphOf, type Nodes } from "../nodes/testing/graphs.js";
import { Heap } from "../runtime/heap.js";
import { Pool } from "../runtime/pool.js";
import { at, chain, frameOf, type FrameParts, overhead, pinhole, place, probe } from "../testing/frames.js";
import { expectColor, useRenderer } from "../testing/pictures.js";
import { cube, pointsOf, smoothBall, SPHERE, SQUARE } from "../testing/shapes.js";
import { ImageStore } from "../textures/image-store.js";
import { dice } from "./dice.js";
import { Displacer } from "./displacer.js";

const render = useRenderer();
const onThreads = useRenderer({ threads: 3 });
const heap = new Heap();
const pool = new Pool(heap.memory, 1);
afterAll(() => pool.close());
const displacer = new Displacer(heap, pool, new ImageStore(heap));
const displaced = async (parts: FrameParts) => (await displacer.instancesOf(frameOf(parts)))[0].parts[0].shape as Mesh;

const coords = { type: "tex-coord" };
const lifting = (nodes: Nodes, displacementMethod = "displacement") =>
  graphOf({ coords, out: { type: "bsdf-diffuse" }, ...nodes }, { displacement: "lift", displacementMethod });
const byUv = await lifting({
  noise: { type: "tex-noise", vector: "coords.uv" },
  lift: { type: "displacement", height: "noise.fac", scale: 0.3 },
});
/** z = x² / 2. */
const TROUGH: Nodes = {
  xyz: { type: "separate-xyz", vector: "coords.object" },
  square: { type: "math", operation: "multiply", value: "xyz.x", value001: "xyz.x" },
  lift: { type: "displacement", height: "square", midlevel: 0, scale: 0.5 },
};

/** How many edges are not met by one that runs the other way between the same two places. */
function openEdges(meshes: Mesh[]): number {
  const balance = new Map<string, number>();
  for (const mesh of meshes) {
    const names = pointsOf(mesh).map(String);
    mesh.indices.forEach((vertex, i) => {
      const [from, to] = [names[vertex], names[mesh.indices[i % 3 === 2 ? i - 2 : i + 1]]];
      const key = from < to ? `${from} ${to}` : `${to} ${from}`;
      balance.set(key, (balance.get(key) ?? 0) + (from < to ? 1 : -1));
    });
  }
  return [...balance.values()].filter((sum) => sum !== 0).length;
}

test("a closed shape stays closed across seams, sharp edges and materials, however unevenly it is diced", async () => {
  const box = { ...cube(), uv0: Float32Array.from({ length: 48 }, (_, i) => (i % 7) / 7) };
  const halves = [box.indices.slice(0, 18), box.indices.slice(18)].map((indices) => ({ ...box, indices }));
  const parts = halves.map((shape, i) => ({ shape, material: i ? byUv : ({ type: "shadow-catcher" } as const) }));
  const dicing = { pixels: 1 };
  const camera = pinhole([1.5, 0.3, 1.4], [0, 0, 0]);
  for (const instance of [{ ...place(box, byUv), parts, dicing }, place(SPHERE, byUv, IDENTITY, { dicing })]) {
    const [result] = await displacer.instancesOf(frameOf({ instances: [instance], camera, width: 24, height: 24 }));
    const meshes = result.parts.map(({ shape }) => shape as Mesh);
    expect(meshes.at(-1)?.indices.length).toBeGreaterThan(3500);
    expect(openEdges(meshes)).toBe(0);
  }
});

test("dicing gives about two triangles for each square of the size asked for, and coarsens to keep within its budget", async () => {
  const instances = (dicing: Instance["dicing"]) => [place(SQUARE, byUv, at([0, 0, 0], 2), { dicing })];
  const view = { camera: overhead(2), width: 64, height: 64 };
  expect((await displaced({ instances: instances({ pixels: 2 }), ...view })).indices).toHaveLength(6 * 32 ** 2);
  expect((await displaced({ instances: instances({ length: 0.25 }), ...view })).indices).toHaveLength(6 * 16 ** 2);
  const [{ indices }] = dice([SQUARE], IDENTITY, () => 1e-9, 1000);
  expect(indices.length / 3).toBeGreaterThan(250);
  expect(indices.length / 3).toBeLessThanOrEqual(1002);
});

test("heights are in the object's space or in the world's, and vectors too", async () => {
  const transform = chain(at([5, 0, 0], -2), rotation([0, 0, 1], 90));
  const moved = async (lift: Nodes[string]): Promise<Vector[]> =>
    pointsOf(await displaced({ instances: [place(smoothBall(2), await lifting({ lift }), transform)] }));
  for (const [space, radius] of [
    ["object", 1.5],
    ["world", 1.25],
  ] as const) {
    for (const point of await moved({ type: "displacement", height: 1, scale: 1, space }))
      expect(length(point)).toBeCloseTo(radius, 5);
  }
  const [before] = pointsOf(smoothBall(2));
  const [after] = await moved({ type: "combine-xyz", x: 2 });
  expect(after).toEqual([before[0], before[1] + 1, before[2]].map((x) => expect.closeTo(x, 5)));
});

test.each([
  ["displacement", 0.02],
  ["both", 0.5],
])("with the method %s, the normal is that of the displaced surface", async (method, edge) => {
  const seen = { type: "new-geometry" };
  const out = { type: "vector-math", operation: "absolute", vector: "seen.normal" };
  const normals = Float32Array.from({ length: 12 }, (_, i) => Number(i % 3 === 2));
  const material = await lifting({ ...TROUGH, seen, out }, method);
  const instances = [place({ ...SQUARE, normals }, material, IDENTITY, { dicing: { length: edge } })];
  const camera = { ...overhead(1e-3, [0.7, 0.1, 5]) };
  const size = Math.hypot(0.7, 1);
  expectColor(await render({ instances, camera }), [0.7 / size, 0, 1 / size], { slack: 3e-3, scale: 1 });
});

test("generated coordinates stay where they were, and positions move", async () => {
  const out = { type: "vector-math", vector: "coords.generated", vector001: "coords.object" };
  const instances = [place(SQUARE, await lifting({ ...TROUGH, out }), IDENTITY, { dicing: { length: 0.25 } })];
  expectColor(await render({ instances, camera: probe([0.5, 0, 5], [0.5, 0, 0]) }), [0.75 + 0.5, 0.5, 0.5 + 0.125]);
});

test("a mesh is displaced again only when that could change it", async () => {
  const frame = (material: typeof byUv, x: number, dicing: Instance["dicing"], eye = 10) => ({
    instances: [place(SQUARE, material, chain(translation([x, 0, 0]), rotation([0, 0, 1], 7 * x)), { dicing })],
    camera: overhead(1, [0, 0, eye]),
  });
  const byPlace = await lifting({
    lift: { type: "displacement", height: "seen.position" },
    seen: { type: "new-geometry" },
  });
  const isKept = async (first: FrameParts, second: FrameParts) =>
    (await displaced(first)) === (await displaced(second));
  const [byLength, inPixels] = [{ length: 0.5 }, { pixels: 1 }];
  expect(await isKept(frame(byUv, 0, byLength), frame(byUv, 1, byLength, 5))).toBe(true);
  expect(await isKept(frame(byPlace, 0, byLength), frame(byPlace, 0, byLength, 5))).toBe(true);
  expect(await isKept(frame(byPlace, 0, byLength), frame(byPlace, 1, byLength))).toBe(false);
  expect(await isKept(frame(byUv, 0, inPixels), frame(byUv, 0, inPixels))).toBe(true);
  expect(await isKept(frame(byUv, 0, inPixels), frame(byUv, 0, inPixels, 5))).toBe(false);
});

test("the bytes depend neither on the threads nor on the frames before", async () => {
  const frame = (x: number): FrameParts => ({
    instances: [place(SQUARE, byUv, translation([x, 0, 0]), { dicing: { length: 0.02 }, animated: true })],
    camera: pinhole([0, -2, 1], [0, 0, 0]),
    environment: { type: "color", color: [1, 1, 1] },
    samples: 4,
  });
  await onThreads(frame(0.3));
  expect(await onThreads(frame(0))).toEqual(await render(frame(0)));
});
