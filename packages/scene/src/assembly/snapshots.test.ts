import { describe, expect, test } from "vitest";
import { encodeArrays, type NamedArrays } from "../binary/arrays.js";
import { arraysOfMeshes } from "../binary/meshes.js";
import { translation } from "../math/index.js";
import { cornersOf, firstFrame, meshOf, near, open, refusal } from "../testing/scenes.js";

const positions = Float32Array.of(0, 0, 0, 1, 0, 0, 0, 1, 0);
const triangle = arraysOfMeshes([{ type: "mesh", positions, indices: Uint32Array.of(0, 1, 2) }]);
const arrays = (named: Record<string, Float32Array | Uint32Array>, base: NamedArrays = new Map()) =>
  encodeArrays(new Map([...base, ...Object.entries(named)]));
const mesh = { type: "binary-mesh", file: "a.bin" };

describe("a binary mesh", () => {
  test("has instances, each with its matrix and attributes", async () => {
    const frame = await firstFrame({
      "scene.json": {
        objects: [{ ...mesh, id: 7, attributes: { index: [2] }, instances: { file: "i.bin", count: 2 } }],
      },
      "a.bin": arrays({ "0/@heat": Float32Array.of(1, 2, 3) }, triangle),
      "i.bin": arrays({
        matrices: Float32Array.of(...translation([0, 0, 1]), ...translation([0, 0, 2])),
        "@random": Float32Array.of(0.25, 0.5),
      }),
    });
    expect(frame.instances.map((instance) => cornersOf(instance)[1])).toEqual([
      [1, 0, 1],
      [1, 0, 2],
    ]);
    expect(frame.instances[1]).toMatchObject({ id: 7, attributes: { index: [2], random: [0.5] } });
    expect(meshOf(frame, 0)).toBe(meshOf(frame, 1));
    expect([...meshOf(frame).attributes!.heat]).toEqual([1, 2, 3]);
  });

  test("moves through its matrices over its span", async () => {
    const matrices = [translation([0, 0, 0]), translation([4, 0, 0])];
    const { instances } = await firstFrame({
      "scene.json": { animation: { shutter: 0.5 }, objects: [{ ...mesh, matrices, span: [0.5, 1.5] }] },
      "a.bin": encodeArrays(triangle),
    });
    expect(instances[0].motion!.map((matrix) => matrix[3])).toEqual(near([1, 3]));
  });

  test.each([
    ["text", Buffer.from("hello"), "is not a file of arrays"],
    ["a cut file", encodeArrays(triangle).subarray(0, -4), "is damaged or cut short"],
    ["a stray index", arrays({ "0/indices": Uint32Array.of(0, 1, 3) }, triangle), "0/indices do not fit"],
    ["too few normals", arrays({ "0/normals": Float32Array.of(0, 0, 1) }, triangle), "0/normals does not fit its 3"],
    ["a gap in its parts", arrays({ "2/positions": positions }, triangle), "part 1 lacks positions"],
  ])("refuses %s", async (_, bytes, message) => {
    expect(await refusal(open({ "scene.json": { objects: [mesh] }, "a.bin": bytes }))).toContain(message);
  });
});

describe("snapshots", () => {
  const snapshot = (color: number, file: string) => ({
    materials: { paint: { type: "lambertian", color } },
    objects: [{ ...mesh, deformed: { file }, animated: true }],
  });
  const files = {
    "scene.json": {
      animation: { snapshots: { "0,2": { file: "0.json" }, "1": { file: "1.json" } }, still: 2 },
      materials: { paint: { type: "lambertian" } },
      objects: [{ ...mesh, materials: ["paint"] }],
    },
    "0.json": snapshot(0.25, "p0.bin"),
    "1.json": { ...snapshot(0.5, "p1.bin"), seed: 9 },
    "a.bin": encodeArrays(triangle),
    "p0.bin": arrays({ "0/positions": positions.map((x) => 2 * x) }),
    "p1.bin": arrays({ "0/positions": positions.map((x) => 3 * x) }),
  };

  test("change what they name, and share the rest", async () => {
    const scene = await open(files);
    expect(scene).toMatchObject({ frames: [0, 1, 2], firstFrame: 0, lastFrame: 2, stillFrame: 2 });
    expect(scene.files.map(({ name }) => name).sort()).toEqual(Object.keys(files).sort());
    const frames = [await scene.frame(0), await scene.frame(1)];
    expect(frames.map((frame) => meshOf(frame, 1).positions[3])).toEqual([2, 3]);
    expect(frames.map(({ settings }) => settings.seed)).toEqual([0, 9]);
    expect(frames[1].instances[0].parts[0].material).toMatchObject({ color: { value: [0.5, 0.5, 0.5] } });
    expect(meshOf(frames[0])).toBe(meshOf(frames[1]));
    expect(frames[0].camera).toEqual(frames[1].camera);
  });

  test("a frame that was not exported is refused", async () => {
    expect(await refusal((await open(files)).frame(3))).toContain("has no frame 3: it was exported with 0-2");
  });

  test("a file that one of them lacks is named", async () => {
    const { "p1.bin": _, ...rest } = files;
    expect(await refusal(open(rest))).toContain("p1.bin (named in 1.json)");
  });
});
