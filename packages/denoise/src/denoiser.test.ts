import { createHash } from "node:crypto";
import { createRenderer, type Rect, type Tile } from "@rayfarm/core";
import { rectOf, stitch } from "@rayfarm/image";
import fc from "fast-check";
import { afterAll, describe, expect, test } from "vitest";
import { NATIVE_BLOCK } from "./convolution.js";
import { denoiseSource, spansFor } from "./footprint.js";
import { Denoiser, type DenoiseSettings } from "./index.js";
import { Network } from "./network.js";
import { scheduleOf } from "./schedule.js";

const renderers = [1, 5].map((threads) => createRenderer({ threads }));
const denoiser = new Denoiser(renderers[0].threads);
afterAll(() => Promise.all(renderers.map((renderer) => renderer.close())));

/** `shade` gives R, G, B, A, the albedo and the normal. */
function paint(width: number, height: number, shade: (x: number, y: number) => number[]): Tile {
  const tile = stitch(rectOf({ width, height }), 10);
  for (let i = 0; i < width * height; i++) tile.pixels.set(shade(i % width, Math.floor(i / width)), 10 * i);
  return tile;
}

const settingsFor = ({ rect }: Tile, changes: Partial<DenoiseSettings> = {}): DenoiseSettings => ({
  picture: rect,
  weights: "small",
  scale: 1,
  transparent: false,
  ...changes,
});

const denoise = (tile: Tile, changes?: Partial<DenoiseSettings>) =>
  denoiser.denoise(tile, tile.rect, settingsFor(tile, changes));
const pixelAt = ({ rect, pixels }: Tile, x: number, y: number) =>
  Array.from(pixels.subarray(4 * (y * rect.width + x)).slice(0, 4));
const bytesOf = ({ pixels }: Tile) => Buffer.from(pixels.buffer);

/** Noisy checks, whose three colours lie on different parts of the transfer curve. */
function checks(x: number, y: number): number[] {
  const noise = (k: number) => ((x * x * 7 + y * y * 13 + x * y * 5 + k * 31) % 97) / 97;
  const odd = ((x >> 3) + (y >> 3)) & 1;
  const color = [noise(0) * (odd + 0.1) * 4, (noise(1) * x) / 400, (noise(2) * noise(3)) / 1000];
  return [...color, 1, 0.2 + 0.6 * odd, x / 45, 0.5, -0.6, 0.8 * odd, 0.8 * (1 - odd)];
}

function random(seed: number): () => number {
  return () => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647;
}

/** A few pixels gain far more red than their neighbours have. */
const withFireflies = (pixel: number[], next: () => number): number[] =>
  pixel.with(0, pixel[0] + (next() < 1 / 2000 ? 300 : 0));

// Five pixels and the mean, from the same network computed in NumPy by plain sums.
test.each([
  [
    "standard",
    [
      [0.0475922, 0.00603555, 0.00600343],
      [0.251253, 0.0222832, 0.000326861],
      [2.15586, 0.0270204, 0.00212024],
      [0.200016, 0.011805, 0.00345697],
      [0.218245, 0.0264648, 0.000486405],
      [1.02207, 0.0262865, 0.000633804],
    ],
  ],
  [
    "small",
    [
      [0.0232681, 0.00319793, 0.0167876],
      [0.248952, 0.018033, 0.000352256],
      [1.84497, 0.0190622, 0.00160241],
      [0.147934, 0.012941, 0.00223901],
      [0.277982, 0.0391292, 0.00152859],
      [1.04744, 0.0257375, 0.00121744],
    ],
  ],
] as const)("the %s weights give what Open Image Denoise's network does", async (weights, expected) => {
  const noisy = paint(45, 37, checks);
  const clean = stitch(noisy.rect, 4);
  const onRow = (_: number, y: number, row: Float32Array) => clean.pixels.set(row, y * row.length);
  const network = new Network(renderers[0].threads, NATIVE_BLOCK);
  await network.infer(noisy.rect, { noisy, picture: noisy.rect, weights, scale: 1, isAlpha: false, onRow });
  const mean = [0, 1, 2].map(
    (c) => clean.pixels.reduce((sum, value, i) => sum + (i % 4 === c ? value : 0), 0) / (45 * 37),
  );
  const places = [
    [0, 0],
    [21, 18],
    [44, 3],
    [7, 36],
    [44, 36],
  ];
  const found = [...places.map(([x, y]) => pixelAt(clean, x, y).slice(0, 3)), mean].flat();
  expected.flat().forEach((value, i) => expect(Math.abs(found[i] - value)).toBeLessThan(1e-4 * value + 1e-7));
});

describe("the bytes are the same", () => {
  test("on every processor and version of Node", async () => {
    const { pixels } = await denoise(paint(45, 37, checks), { weights: "standard" });
    expect(createHash("sha256").update(pixels).digest("hex")).toMatchInlineSnapshot(
      `"a0c20349488cd4382d2b23b70bf323129217d1cec4c8624c51b7331b4e5b7dca"`,
    );
  });

  test.each([
    [520, 19],
    [21, 700],
  ])("for any part of %i by %i pixels, from its source alone", async (width, height) => {
    const next = random(1);
    const noisy = paint(width, height, (x, y) => withFireflies(checks(x, y), next).with(3, x + y > 300 ? next() : 1));
    const settings = settingsFor(noisy, { transparent: true });
    const whole = await denoiser.denoise(noisy, noisy.rect, settings);
    const span = (length: number) =>
      fc.tuple(fc.nat(length - 1), fc.nat(20)).map(([start, more]) => [start, Math.min(1 + more, length - start)]);
    await fc.assert(
      fc.asyncProperty(span(width), span(height), async ([x, width], [y, height]) => {
        const rect: Rect = { x, y, width, height };
        const part = await denoiser.denoise(stitch(denoiseSource(rect, noisy.rect), 10, [noisy]), rect, settings);
        expect(bytesOf(part).equals(bytesOf(stitch(rect, 4, [whole])))).toBe(true);
      }),
      { seed: 1, numRuns: 12, unbiased: true },
    );
  });

  test("across the strips of a wide picture", async () => {
    const noisy = paint(2300, 5, checks);
    const seam = { x: 1100, y: 0, width: 100, height: 5 };
    const part = await denoiser.denoise(noisy, seam, settingsFor(noisy));
    expect(bytesOf(part).equals(bytesOf(stitch(seam, 4, [await denoise(noisy)])))).toBe(true);
  });

  test.each([2, 4])(
    "on more threads, in taller bands, with %i rows of sums, and in calls that overlap",
    async (rows) => {
      const noisy = paint(70, 130, checks);
      const other = new Denoiser(renderers[1].threads, { tiles: 4, rows });
      const results = await Promise.all([0, 1].map(() => other.denoise(noisy, noisy.rect, settingsFor(noisy))));
      const expected = bytesOf(await denoise(noisy));
      expect(results.map((result) => bytesOf(result).equals(expected))).toEqual([true, true]);
    },
  );
});

test("the rows that are held do not grow with the height, and none is computed twice", () => {
  const [short, tall] = [2048, 16_384].map((height) => scheduleOf(spansFor({ start: 0, end: height }, height), 16));
  expect(tall.rowsHeld).toEqual(short.rowsHeld);
  const first = tall.bands.filter(({ layer }) => layer?.name === "enc_conv0");
  expect(first.reduce((sum, { rows }) => sum + rows.end - rows.start, 0)).toBe(16_384);
});

test("a noisy shadow's alpha is smoothed, while outlines and clear and opaque areas stay", async () => {
  const next = random(2);
  const alphaAt = (x: number) => (x < 16 ? 1 : x === 16 ? 0.25 : x < 32 ? 0 : 0.2 + 0.4 * next());
  const noisy = paint(80, 40, (x) => [x < 16 ? next() : 0, 0, 0, alphaAt(x), 1, 1, 1, 0, Number(x < 17 || x >= 32), 0]);
  const clean = await denoise(noisy, { transparent: true });
  for (let y = 4; y < 36; y++) {
    expect([5, 15, 16, 17].map((x) => pixelAt(clean, x, y)[3])).toEqual([1, 1, 0.25, 0]);
    expect(pixelAt(clean, 17, y)).toEqual([0, 0, 0, 0]);
    for (let x = 44; x < 76; x++) expect(Math.abs(pixelAt(clean, x, y)[3] - 0.4)).toBeLessThan(0.04);
  }
});

test("a background stays as traced only where its guides are all zero", async () => {
  const next = random(3);
  const noisy = paint(32, 32, () => [next(), 0.5, 0.5, 1, 0, 0, 0, 0, 0, 0]);
  expect(await denoise(noisy)).toEqual(stitch(noisy.rect, 4, [noisy]));
  const blurred = paint(32, 32, () => [next(), 0.5, 0.5, 1, 1e-6, 1e-6, 1e-6, 0, 0, 0]);
  expect(pixelAt(await denoise(blurred), 16, 16)[0]).toBeCloseTo(0.5, 1);
});

test("lamps of a few pixels keep their light, and a firefly does not", async () => {
  const next = random(4);
  const isLamp = (x: number, y: number) => x % 12 > 9 && y % 12 > 9 && x < 40;
  const noisy = paint(64, 48, (x, y) => {
    const light = isLamp(x, y) ? 150 : x === 54 && y === 20 ? 150 : 0.2 * next();
    return [
      light,
      light / 6,
      light / 2,
      1,
      ...(isLamp(x, y) ? [1, 1, 1, next() - 0.5, 0, 0.8] : [0.4, 0.4, 0.4, 0, 1, 0]),
    ];
  });
  const clean = await denoise(noisy);
  expect([10, 11, 22, 35].map((x) => pixelAt(clean, x, 22)[0])).toEqual([150, 150, 150, 150]);
  expect(pixelAt(clean, 54, 20)[0]).toBeLessThan(8);
});

test("the light of sparse fireflies is spread, and a lone huge one leaves no blotch", async () => {
  const next = random(5);
  const grey = () => [1 + 0.2 * next(), 1, 1, 1, 0.5, 0.5, 0.5, 0, 1, 0];
  const redOf = (tile: Tile) => Array.from(stitch(tile.rect, 1, [tile]).pixels);
  const sumOf = (tile: Tile) => redOf(tile).reduce((sum, value) => sum + value);
  const sparse = paint(192, 192, () => withFireflies(grey(), next));
  const clean = await denoise(sparse, { scale: 0.2 });
  expect(sumOf(sparse) / sumOf(paint(192, 192, grey))).toBeGreaterThan(1.1);
  expect(Math.abs(sumOf(clean) / sumOf(sparse) - 1)).toBeLessThan(0.04);
  const lone = paint(192, 192, (x, y) => (x === 70 && y === 70 ? grey().with(0, 1e5) : grey()));
  expect(pixelAt(await denoise(lone, { scale: 0.2 }), 90, 90)[0]).toBeLessThan(1.1 * 1.3);
});

test("a sun keeps its light, and spoils no pixel around it", async () => {
  const noisy = paint(32, 32, (x, y) => checks(x, y).with(0, x === 9 && y === 9 ? 1e30 : 0.5));
  const clean = await denoise(noisy);
  expect(pixelAt(clean, 9, 9)[0]).toBe(Math.fround(1e30));
  expect(pixelAt(clean, 20, 20)[0]).toBeLessThan(1);
  expect(clean.pixels.every((value) => value >= 0 && value < Infinity)).toBe(true);
});

test("it stops when it is told to, and refuses a tile without the margin", async () => {
  const noisy = paint(64, 64, checks);
  const stop = new AbortController();
  const options = { signal: stop.signal, onProgress: () => stop.abort(new Error("Stopped")) };
  await expect(denoiser.denoise(noisy, noisy.rect, settingsFor(noisy), options)).rejects.toThrow("Stopped");
  const picture = { width: 200, height: 64 };
  await expect(denoise(noisy, { picture })).rejects.toThrow("pixels around the rectangle");
});
