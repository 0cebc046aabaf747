import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { SceneError } from "../error.js";
import { add, IDENTITY, transformPoint } from "../math/index.js";
import { brickGrid } from "./bricks.js";
import { encodeGrid, readGrid } from "./file.js";
import { LEAF_VOXELS } from "./grid.js";

const RAMP = readFileSync(new URL("fixtures/ramp.vdb", import.meta.url));

test("each voxel of an OpenVDB file has its value and its place, also once it is exported", () => {
  const read = readGrid(RAMP, "", "ramp.vdb");
  for (const { leaves, toObject } of [read, readGrid(encodeGrid(read), "", "ramp.bin")]) {
    const errors = leaves.flatMap(({ origin, values }) =>
      [...values].flatMap((value, i) => {
        const [x, y, z] = transformPoint(toObject, add(origin, [i >> 6, (i >> 3) & 7, i & 7]));
        return value === 0 ? [] : Math.abs(value - (1 + x / 2 + y / 4 + z / 8));
      }),
    );
    expect(errors).toHaveLength(21 * 11 * 9);
    expect(Math.max(...errors)).toBeLessThan(1e-5);
  }
});

test("a wrong name, another kind of file and a cut one are refused", () => {
  expect(() => readGrid(RAMP, "densty", "a.vdb")).toThrow('a.vdb has no grid "densty". Did you mean "density"?');
  expect(() => readGrid(Buffer.from("hello"), "", "a.vdb")).toThrow("a.vdb is not an OpenVDB file.");
  for (const length of [10, 70, 200, RAMP.length - 1])
    expect(() => readGrid(RAMP.subarray(0, length), "", "a.vdb")).toThrow("a.vdb is damaged or cut short");
});

test("a damaged file is read or refused, and nothing else", () => {
  for (let at = 8; at < RAMP.length; at += at < 900 ? 13 : 997) {
    const damaged = Buffer.from(RAMP);
    damaged[at] ^= 0xa5;
    try {
      brickGrid(readGrid(damaged, "", "a.vdb"), true, "a.vdb");
    } catch (error) {
      expect(error).toBeInstanceOf(SceneError);
    }
  }
});

test("only bricks that hold something take memory, up to a limit on their box", () => {
  const values = new Float32Array(LEAF_VOXELS).with(100, 1);
  const apart = (x: number) => ({
    channels: 1 as const,
    toObject: IDENTITY,
    leaves: [[0, 0, 0] as const, [x, x, x] as const].map((origin) => ({ origin, values })),
  });
  expect(brickGrid(apart(800), false, "a.vdb").bricks).toHaveLength(3 * 9 ** 3);
  expect(() => brickGrid(apart(80_000), false, "a.vdb")).toThrow(/voxels in its box is over the limit/);
});
