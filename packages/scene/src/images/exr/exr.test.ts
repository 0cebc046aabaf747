import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { SceneError } from "../../error.js";
import { exr } from "../../testing/pictures.js";
import { readEnvironmentImage } from "../environment.js";
import { openImage } from "../texture.js";
import { HALVES, toHalf } from "./half.js";

const folder = new URL("fixtures/", import.meta.url);
const names = readdirSync(folder).filter((name) => name.endsWith(".exr"));
const decode = async (bytes: Buffer) => (await openImage(bytes, "a.exr")).decode();

test.each(names)("%s, with half, float and uint channels, holds its ramps", async (name) => {
  const { pixels } = await decode(readFileSync(new URL(name, folder)));
  const expected = (i: number) => [1 + ((i >> 2) % 19) / 16, 1 + Math.floor((i >> 2) / 19) / 32, 2, 0.5][i & 3];
  expect(pixels.length).toBe(19 * 35 * 4);
  const worst = Math.max(...[...pixels].map((value, i) => Math.abs(value / expected(i) - 1)));
  expect(worst).toBeLessThanOrEqual(/dwa|b44/.test(name) ? 0.02 : 0);
});

test.each(names)("%s, with any byte damaged, is read or refused", async (name) => {
  const whole = readFileSync(new URL(name, folder));
  for (let at = 4; at < whole.length; at += 1 + (whole.length >> 6)) {
    const damaged = Buffer.from(whole);
    damaged[at] ^= 1 + (at % 255);
    const outcome = await decode(damaged).then(
      ({ pixels }) => pixels.every(Number.isFinite),
      (error: unknown) => error instanceof SceneError,
    );
    expect(outcome, `byte ${at}`).toBe(true);
  }
});

test("every finite half survives a round trip", () => {
  expect([HALVES[0x3c00], HALVES[0xc000], HALVES[1], HALVES[0x7bff]]).toEqual([1, -2, 2 ** -24, 65_504]);
  expect(HALVES.every((value, bits) => !Number.isFinite(value) || value === 0 || toHalf(value) === bits)).toBe(true);
});

test("ACES colours become Rec. 709, by the Academy's published matrix", async () => {
  const aces = Float32Array.of(0.7347, 0.2653, 0, 1, 0.0001, -0.077, 0.32168, 0.33767);
  const rows = [[[1, 1, 1]], [[0.4397, 0.08979, 0.01754]]];
  const { pixels } = await readEnvironmentImage(
    exr(rows, { extra: { chromaticities: Buffer.from(aces.buffer) } }),
    "a",
  );
  expect([...pixels]).toEqual([1, 1, 1, 1, 0, 0].map((value) => expect.closeTo(value, 2)));
});

test("a cube map shows each face along its axis", async () => {
  const faces = [1, 2, 3, 4, 5, 6].map((face) => [[face, 0, 0]]);
  const { width, height, pixels } = await readEnvironmentImage(exr(faces, { extra: { envmap: Buffer.of(1) } }), "a");
  const at = (u: number, v: number) => pixels[3 * (Math.floor(v * height) * width + Math.floor(u * width))];
  expect([at(0.5, 0.5), at(0, 0.5), at(0, 0), at(0, 0.99), at(0.75, 0.5), at(0.25, 0.5)]).toEqual([1, 2, 3, 4, 5, 6]);
});
