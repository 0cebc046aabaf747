import { SceneError } from "@rayfarm/scene/error";
import type { Frame, Image, Material } from "@rayfarm/scene/frame";
import { rotation } from "@rayfarm/scene/math";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { TreeBuilder } from "./bvh/build.js";
import { channelsOf, createRenderer, estimateMemory, MEMORY_LIMIT, type Rect, type Renderer } from "./index.js";
import { Heap } from "./runtime/heap.js";
import { pbrWith } from "./testing/flat-materials.js";
import { at, chain, FLOOR, frameOf, type FrameParts, glowing, lamp, matte, moving } from "./testing/frames.js";
import { pinhole, place, sun } from "./testing/frames.js";
import { imageTexture, mapSky } from "./testing/images.js";
import { cube, smoothBall, SPHERE, SQUARE } from "./testing/shapes.js";

function open(threads = 1): Renderer {
  const renderer = createRenderer({ threads });
  onTestFinished(() => renderer.close());
  return renderer;
}
afterEach(() => void vi.restoreAllMocks());

const WHOLE: Rect = { x: 0, y: 0, width: 29, height: 21 };
const texture = imageTexture(
  [
    [
      [255, 40, 40, 255],
      [40, 255, 40, 90],
    ],
  ],
  { filter: "linear" },
);
const [statue, spinner] = [smoothBall(30), smoothBall(3)];
const [lampshade, wood] = [glowing(4), matte(0.6)];
const STILL = [
  FLOOR,
  place(statue, wood, at([-1, 0, 0.5], 0.5)),
  place(
    SQUARE,
    pbrWith({ color: { value: [1, 1, 1], texture }, opacity: { alpha: { value: 1, texture, channel: 3 } } }),
    at([0, -1, 0.5], 0.5),
  ),
  place(cube(), lampshade, at([0, 0, 3], 0.3)),
  place(SPHERE, wood, at([1, 1, 0.5], 0.5)),
];
const sky = mapSky(8, 4, (x, y) => [x / 8, y / 4, 0.3]);

/** A frame of a shot that uses most of the tracer. */
function shot(time: number, changes?: FrameParts): Frame {
  const turned = (degrees: number) => chain(at([1, 0, 0.5], 0.4), rotation([0, 0, 1], degrees), at([0.5, 0, 0]));
  return frameOf({
    width: WHOLE.width,
    height: WHOLE.height,
    samples: 40,
    maxBounces: 3,
    noise: 0.1,
    passes: true,
    filter: "smooth",
    camera: pinhole([time / 10, -4, 2], [0, 0, 0.5]),
    environment: sky,
    instances: [
      ...STILL,
      place(spinner, lampshade, undefined, { ...moving(turned(20 * time), turned(20 * time + 10)), animated: true }),
    ],
    lights: [sun([1, 1, 1], 1, 0.1), lamp([time / 5, -2, 2], 3, { marker: 0.1 })],
    ...changes,
  });
}

const bits = (pixels: Float32Array) => Buffer.from(pixels.buffer, pixels.byteOffset, pixels.byteLength);

async function bytesOf(renderer: Renderer, frame: Frame): Promise<Buffer> {
  await renderer.load(frame);
  return bits((await renderer.trace(WHOLE)).pixels);
}

describe("the bytes of a picture", () => {
  let known: Promise<Buffer> | undefined;
  const expectUsual = async (bytes: Buffer) =>
    expect(bytes.equals(await (known ??= bytesOf(open(), shot(1))))).toBe(true);

  test("do not depend on the threads, or on the rectangles and their order", async () => {
    const renderer = open(3);
    await expectUsual(await bytesOf(renderer, shot(1)));
    const rects = [
      [13, 5, 16, 16],
      [0, 0, 1, 1],
      [1, 0, 28, 1],
      [0, 1, 13, 20],
      [13, 1, 16, 4],
    ];
    const tiles = await Promise.all(rects.map(([x, y, width, height]) => renderer.trace({ x, y, width, height })));
    const channels = channelsOf(shot(1).settings).length;
    const stitched = new Float32Array(WHOLE.width * WHOLE.height * channels);
    for (const { rect, pixels } of tiles) {
      for (let row = 0, size = rect.width * channels; row < rect.height; row++) {
        stitched.set(pixels.subarray(row * size, (row + 1) * size), ((rect.y + row) * WHOLE.width + rect.x) * channels);
      }
    }
    await expectUsual(bits(stitched));
  });

  test("do not depend on the frames before it, even those still being traced", async () => {
    const renderer = open(2);
    const others = [
      shot(5, { seed: 9, samples: 3 }),
      frameOf({ ...WHOLE, instances: [place(spinner, lampshade), place(statue, wood)] }),
      shot(2),
    ];
    const earlier = others.flatMap((frame) => [renderer.load(frame), renderer.trace(WHOLE)]);
    const [, wanted] = [renderer.load(shot(1)), renderer.trace(WHOLE)];
    await Promise.all([...earlier, renderer.load(shot(3))]);
    await expectUsual(bits((await wanted).pixels));
  });

  test("do not depend on what the memory held, or on addresses past 2 GiB", async () => {
    const { allocate } = Object.getOwnPropertyDescriptors(Heap.prototype);
    const spy = vi.spyOn(Heap.prototype, "allocate");
    spy.mockImplementation(function (this: Heap, bytes) {
      if (spy.mock.calls.length === 1) allocate.value?.call(this, 0.8 * MEMORY_LIMIT);
      const address = allocate.value?.call(this, bytes) ?? 0;
      this.bytes.fill(0xff, address, address + bytes);
      return address;
    });
    const bytes = await bytesOf(open(2), shot(1));
    expect(Math.min(...spy.mock.results.map(({ value }) => value as number))).toBeGreaterThan(MEMORY_LIMIT / 2);
    spy.mockRestore();
    await expectUsual(bytes);
  });

  test("change with the seed", async () => {
    const renderer = open();
    const plain = (seed: number) => bytesOf(renderer, shot(1, { seed, instances: [FLOOR], lights: [] }));
    expect((await plain(1)).equals(await plain(0xffffffff))).toBe(false);
  });
});

test("a shot's later frames build no mesh and decode no image again, and take no more memory", async () => {
  const renderer = open();
  const [builds, allocations] = [
    vi.spyOn(TreeBuilder.prototype, "overTriangles"),
    vi.spyOn(Heap.prototype, "allocate"),
  ];
  const frees = vi.spyOn(Heap.prototype, "free");
  const decodes = vi.spyOn((texture as { image: Image }).image, "decode");
  const play = async (from: number, to: number, frameAt = shot) => {
    for (let time = from; time < to; time++) {
      await renderer.load(frameAt(time));
      await renderer.trace({ x: 8, y: 8, width: 1, height: 1 });
    }
    const heap = allocations.mock.contexts[0] as Heap;
    return { blocks: allocations.mock.calls.length - frees.mock.calls.length, bytes: heap.bytes.length };
  };
  await play(0, 1);
  builds.mockClear();
  const early = await play(1, 5);
  expect(await play(5, 30)).toEqual(early);
  expect([builds.mock.calls.length, decodes.mock.calls.length]).toEqual([0, 1]);

  // A mesh that deforms is a new one in each frame.
  const deforming = (time: number) => {
    const { instances } = shot(time);
    return shot(time, {
      instances: [...instances, place({ ...spinner }, wood, at([0, 1, 1], 0.3), { animated: true })],
    });
  };
  const settled = await play(0, 5, deforming);
  expect(await play(5, 30, deforming)).toEqual(settled);
  expect(builds).toHaveBeenCalledTimes(30);
});

describe.each([1, 2])("on %d threads", (threads) => {
  const simple = (samples: number) => frameOf({ ...WHOLE, instances: [FLOOR], lights: [sun([0, 0, 1], 1)], samples });
  const ENDLESS = simple(1 << 30);

  test("progress adds up to the rectangle's pixels", async () => {
    const renderer = open(threads);
    await renderer.load(simple(4));
    let total = 0;
    await renderer.trace({ x: 3, y: 5, width: 23, height: 13 }, { onProgress: (pixels) => (total += pixels) });
    expect(total).toBe(23 * 13);
  });

  test("aborting ends traces that run, wait or have yet to start, and leaves the renderer usable", async () => {
    const renderer = open(threads);
    const before = await bytesOf(renderer, simple(4));
    await renderer.load(ENDLESS);
    const [running, waiting] = [new AbortController(), new AbortController()];
    const [first, second] = [running, waiting].map(({ signal }) => renderer.trace(WHOLE, { signal }));
    await expect(renderer.trace(WHOLE, { signal: AbortSignal.abort("never") })).rejects.toBe("never");
    waiting.abort("second");
    await expect(second).rejects.toBe("second");
    running.abort("first");
    await expect(first).rejects.toBe("first");
    expect((await bytesOf(renderer, simple(4))).equals(before)).toBe(true);
  });

  test("closing rejects what is under way, and all that follows", async () => {
    const renderer = open(threads);
    await renderer.load(ENDLESS);
    const tracing = expect(renderer.trace(WHOLE)).rejects.toThrow("closed");
    await expect(renderer.trace(WHOLE, { signal: AbortSignal.timeout(30) })).rejects.toThrow("timeout");
    await renderer.close();
    await tracing;
    await expect(renderer.trace(WHOLE)).rejects.toThrow("closed");
  });

  test("a progress callback that throws fails its own trace alone", async () => {
    const renderer = open(threads);
    await renderer.load(simple(4));
    const onProgress = () => {
      throw new Error("no room on the screen");
    };
    await expect(renderer.trace(WHOLE, { onProgress })).rejects.toThrow("no room");
    expect((await renderer.trace(WHOLE)).rect).toEqual(WHOLE);
  });
});

describe("it refuses", () => {
  const painted = (image: Image): Frame => {
    const material: Material = {
      type: "lambertian",
      color: { value: [1, 1, 1], texture: imageTexture([[[0, 0, 0]]], { image }) },
    };
    return frameOf({ instances: [place(SQUARE, material)] });
  };

  test("to trace with no frame, or outside the picture", async () => {
    const renderer = open();
    await expect(renderer.trace(WHOLE)).rejects.toThrow("Load a frame");
    await renderer.load(frameOf(WHOLE));
    for (const change of [{ x: -1 }, { y: 1 }, { width: 30 }, { height: 0 }, { width: 1.5 }, { x: NaN }]) {
      await expect(renderer.trace({ ...WHOLE, ...change })).rejects.toThrow(RangeError);
    }
  });

  test("a scene past the memory limit, before decoding its images, and takes the next", async () => {
    const renderer = open();
    const decode = vi.fn<Image["decode"]>();
    const frame = painted({ width: 35_000, height: 35_000, hasAlpha: true, decode });
    expect(estimateMemory(frame).least).toBeGreaterThan(MEMORY_LIMIT);
    await expect(renderer.load(frame)).rejects.toThrow(/4 GiB.*smaller textures/);
    await expect(renderer.trace(WHOLE)).rejects.toThrow(SceneError);
    expect(decode).not.toHaveBeenCalled();
    expect(await bytesOf(renderer, frameOf(WHOLE))).toHaveLength(WHOLE.width * WHOLE.height * 16);
  });

  test("no frame for what the frame before left in memory", async () => {
    const decode = async () => ({ channels: 3 as const, pixels: new Uint8Array(3) });
    // The image only claims its size. It leaves room for a tree of the ball, but not for building one.
    const frameWith = (height: number) => painted({ width: 1024, height, decode });
    const withBall = ({ instances, ...rest }: Frame): Frame => ({
      ...rest,
      instances: [...instances, place(smoothBall(70), matte(0.5), at([0, 0, 0]), { animated: true })],
    });
    const spare = estimateMemory(withBall(frameWith(1))).typical - (2 << 20);
    const still = frameWith(Math.floor((MEMORY_LIMIT - spare) / (3 * 1024)));
    const [renderer, clear] = [open(), vi.spyOn(Heap.prototype, "clear")];
    for (const frame of [withBall(still), withBall(still)]) await renderer.load(frame);
    expect(clear).toHaveBeenCalledOnce();
  });

  test("an image that cannot be decoded, with the decoder's reason", async () => {
    const decode = () => Promise.reject(new SceneError("wood.png is cut short."));
    await expect(open().load(painted({ width: 1, height: 1, decode }))).rejects.toThrow("wood.png is cut short.");
  });
});
