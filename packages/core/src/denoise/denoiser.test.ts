import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { createRenderer } from "../renderer.js";
import { channelsOf, DENOISE_MARGIN, type Rect, type Tile } from "../tile.js";

const CHANNELS = channelsOf({ passes: true, denoise: true }).length;
const renderer = createRenderer({ threads: 1 });
afterAll(() => renderer.close());

interface Surface {
  /** The true colour is the albedo times this. */
  light: number;
  albedo: number;
  /** Whether the light is pure red, which has a fifth of the luminance of white. */
  red?: boolean;
  normal: readonly number[];
  alpha: number;
  /** Standard deviations: of the light, relative to it, and of alpha. */
  noise: number;
  alphaNoise: number;
  samples: number;
}

type Painter = (x: number, y: number) => Partial<Surface>;

const PLAIN: Surface = { light: 1, albedo: 0.5, normal: [0, 0, 1], alpha: 1, noise: 0.3, alphaNoise: 0, samples: 16 };

/** Of mean 0 and variance 1, and a function of its arguments alone. */
function noiseAt(x: number, y: number) {
  let hash = Math.imul(x + 1, 0x9e3779b1) ^ Math.imul(y + 1, 0x85ebca77);
  for (const factor of [0x7feb352d, 0x846ca68b]) hash = Math.imul(hash ^ (hash >>> 15), factor);
  return (hash / 2 ** 31) * Math.sqrt(3);
}

function eachPixel<T>({ x, y, width, height }: Rect, visit: (x: number, y: number) => T): T[] {
  return Array.from({ length: width * height }, (_, i) => visit(x + (i % width), y + Math.floor(i / width)));
}

function paint(rect: Rect, painter: Painter): Tile {
  const pixels = eachPixel(rect, (x, y) => {
    const { light, albedo, normal, alpha, noise, alphaNoise, samples, red } = { ...PLAIN, ...painter(x, y) };
    const grey = albedo * light * (1 + noise * noiseAt(x, y));
    const variance = samples > 1 ? (albedo * light * noise * (red === true ? 0.2126 : 1)) ** 2 : 0;
    return [
      grey,
      ...(red === true ? [0, 0] : [grey, grey]),
      alpha + alphaNoise * noiseAt(y, x),
      albedo,
      albedo,
      albedo,
      ...normal,
      5,
      1,
      samples,
      variance,
    ];
  });
  return { rect, pixels: Float32Array.from(pixels.flat()) };
}

function pixelAt({ rect, pixels }: Tile, x: number, y: number) {
  const start = ((y - rect.y) * rect.width + x - rect.x) * CHANNELS;
  return [...pixels.subarray(start, start + CHANNELS)];
}

const SQUARE = { x: 0, y: 0, width: 48, height: 48 };
const denoised = (painter: Painter, rect = SQUARE) => renderer.denoise(paint(rect, painter), rect);

/** How many times the relative squared error of a channel falls, within `area`. */
async function gainOf(painter: Painter, area = SQUARE, channel = 0) {
  const truth = paint(SQUARE, (x, y) => ({ ...painter(x, y), noise: 0, alphaNoise: 0 }));
  const errorOf = (tile: Tile) =>
    eachPixel(area, (x, y) => (pixelAt(tile, x, y)[channel] / pixelAt(truth, x, y)[channel] - 1) ** 2).reduce(
      (sum, error) => sum + error,
    );
  return errorOf(paint(SQUARE, painter)) / errorOf(await denoised(painter));
}

const EDGE = { x: 22, y: 0, width: 4, height: 48 };

test.each<[string, Painter, Rect]>([
  ["a gradient, up to the picture's rim", (x, y) => ({ light: 1 + x / 10 + y / 30 }), SQUARE],
  ["a texture of single pixels", (x, y) => ({ albedo: (x + y) % 2 === 0 ? 0.2 : 0.7 }), SQUARE],
  ["a crease", (x) => (x < 24 ? {} : { light: 1.6, normal: [1, 0, 0] }), EDGE],
  ["a shadow's edge, which no guide shows", (x) => ({ light: x < 24 ? 1 : 0.2, noise: 0.1 }), EDGE],
  ["a saturated light", () => ({ red: true }), SQUARE],
  ["a single sample", () => ({ samples: 1 }), SQUARE],
  ["a very dim picture", () => ({ light: 1e-5 }), SQUARE],
  ["a very bright picture", () => ({ light: 1e7 }), SQUARE],
])("cuts the error of %s tenfold", async (_, painter, area) => {
  expect(await gainOf(painter, area)).toBeGreaterThan(10);
});

test("leaves a converged picture as it is", async () => {
  const painter: Painter = (x, y) => ({ light: 2 + noiseAt(y, x), noise: 0 });
  const [before, after] = [paint(SQUARE, painter), await denoised(painter)];
  expect(Math.max(...after.pixels.map((value, i) => Math.abs(value - before.pixels[i])))).toBeLessThan(1e-4);
});

test("removes a firefly, and keeps a small light that many samples saw", async () => {
  const withSpot = async (variance: number) => {
    const tile = paint(SQUARE, () => ({}));
    const start = (20 * SQUARE.width + 20) * CHANNELS;
    tile.pixels.fill(100, start, start + 3)[start + CHANNELS - 1] = variance;
    const result = await renderer.denoise(tile, SQUARE);
    return [pixelAt(result, 20, 20)[0], pixelAt(result, 21, 20)[0]];
  };
  expect(await withSpot(100 * 100)).toEqual([expect.closeTo(0.5, 0.7), expect.closeTo(0.5, 0.7)]);
  const [light, beside] = await withSpot(1);
  expect(light).toBeGreaterThan(95);
  expect(beside).toBeLessThan(1);
});

test("smooths a noisy alpha, and keeps what is empty or opaque exactly so", async () => {
  expect(await gainOf(() => ({ alpha: 0.5, alphaNoise: 0.12 }), SQUARE, 3)).toBeGreaterThan(10);

  const coverage = (x: number, y: number) => Math.min(1, Math.max(0, 15 - Math.hypot(x - 24, y - 24)));
  const result = await denoised((x, y) => {
    const alpha = coverage(x, y);
    return { alpha, albedo: alpha / 2, normal: [0, 0, alpha] };
  });
  eachPixel(SQUARE, (x, y) => {
    const [red, , , alpha] = pixelAt(result, x, y);
    if (coverage(x, y) === 0) expect([red, alpha]).toEqual([0, 0]);
    else if (coverage(x, y) === 1) expect(alpha).toBe(1);
    else expect(Math.abs(alpha - coverage(x, y))).toBeLessThan(0.05);
  });
});

test("a pixel's bits do not depend on how the picture is cut, or on the threads", async () => {
  // Wider than one of the denoiser's own blocks.
  const picture = { x: 0, y: 0, width: 270, height: 75 };
  const painter: Painter = (x, y) => ({ light: 1 + (x % 23) / 9, albedo: (y % 7) / 7, alpha: 0.5, alphaNoise: 0.1 });
  const whole = await denoised(painter, picture);
  const threaded = createRenderer({ threads: 2 });
  const [across, down, side] = [fc.nat(picture.width - 1), fc.nat(picture.height - 1), fc.integer({ min: 1, max: 30 })];
  const within = (x: number, y: number, right: number, bottom: number): Rect => {
    [x, y] = [Math.max(x, 0), Math.max(y, 0)];
    return { x, y, width: Math.min(right, picture.width) - x, height: Math.min(bottom, picture.height) - y };
  };
  const cutsAgree = fc.asyncProperty(across, down, side, side, async (x, y, width, height) => {
    const rect = within(x, y, x + width, y + height);
    const m = DENOISE_MARGIN;
    const part = await threaded.denoise(paint(within(x - m, y - m, x + width + m, y + height + m), painter), rect);
    expect([...part.pixels]).toEqual(eachPixel(rect, (px, py) => pixelAt(whole, px, py)).flat());
  });
  await fc.assert(cutsAgree, { seed: 3, numRuns: 10, examples: [[245, 33, 20, 9]] }).finally(() => threaded.close());
});

test("any finite input gives finite colours, alpha within 0 and 1, and the same passes", async () => {
  const rect = { x: 3, y: 5, width: 6, height: 5 };
  const size = fc.constantFrom(0, 1e-38, 1e-12, 0.3, 1, 1e12, 1e19);
  const share = fc.constantFrom(0, 1e-7, 0.5, 1);
  const normal = fc.constantFrom([0, 0, 0], [0, 0, 1], [0, -1, 0]);
  const surface = fc.record({
    light: size,
    albedo: share,
    alpha: share,
    normal,
    noise: fc.constantFrom(0, 0.5),
    samples: fc.constantFrom(1, 16),
  });
  const staysFinite = fc.asyncProperty(fc.array(surface, { minLength: 1, maxLength: 7 }), async (surfaces) => {
    const noisy = paint(rect, (x, y) => surfaces[(x + 3 * y) % surfaces.length]);
    const result = await renderer.denoise(noisy, rect);
    eachPixel(rect, (x, y) => {
      const [r, g, b, alpha, ...passes] = pixelAt(result, x, y);
      expect([r, g, b, alpha, 1 - alpha].filter((value) => !(value >= 0 && value < Infinity))).toEqual([]);
      expect(passes).toEqual(pixelAt(noisy, x, y).slice(4));
    });
  });
  await fc.assert(staysFinite, { seed: 4, numRuns: 60 });
});

test("reports progress, stops when aborted, and refuses a tile that does not fit", async () => {
  const noisy = paint(SQUARE, () => ({}));
  let done = 0;
  await renderer.denoise(noisy, EDGE, { onProgress: (pixels) => (done += pixels) });
  expect(done).toBe(EDGE.width * EDGE.height);
  await expect(renderer.denoise(noisy, SQUARE, { signal: AbortSignal.abort(new Error("Enough")) })).rejects.toThrow(
    "Enough",
  );
  await expect(renderer.denoise(noisy, { ...SQUARE, x: 1 })).rejects.toThrow(/not within the noisy tile/);
  await expect(renderer.denoise({ rect: SQUARE, pixels: new Float32Array(48 * 48 * 4) }, SQUARE)).rejects.toThrow(
    /channels/,
  );
});
