import type { Camera, Vector } from "@rayfarm/scene/frame";
import { rotation, translation } from "@rayfarm/scene/math";
import { describe, expect, test } from "vitest";
import {
  at,
  chain,
  FLOOR,
  matte,
  moving,
  onFloor,
  overhead,
  pinhole,
  place,
  probeFloor,
  sun,
  unlit,
} from "../testing/frames.js";
import { closeTo, expectColor, expectMean, integral, type Picture, useRenderer } from "../testing/pictures.js";
import { SPHERE, SQUARE } from "../testing/shapes.js";

const render = useRenderer();

/** White where x is above `edge`. */
const rightOf = (edge: number, z = 0) => place(SQUARE, unlit(1), at([edge + 100, 0, z], 100));

/** Eight columns, each 64 estimates of one value. */
const TALL = { width: 8, height: 64, samples: 256 };

function expectColumns({ R }: Picture, expected: (column: number) => number): void {
  for (let x = 0; x < TALL.width; x++) {
    expectMean(
      R.filter((_, index) => index % TALL.width === x),
      expected(x),
      { scale: 0.4, slack: 2e-3 },
    );
  }
}

/** From 10 above z = 0, where a pixel is one unit wide and column 4 starts at x = 0. */
const CAMERAS = { orthographic: overhead(32), perspective: pinhole([0, 0, 10], [0, 0, 0], 3.2) };

test.each(Object.entries(CAMERAS))(
  "an %s camera has +x to the right, +y up and a vertical field of view",
  async (_, camera) => {
    const { R } = await render({ ...TALL, camera, instances: [place(SQUARE, unlit(1), at([2.5, 29.5, 0], 0.5))] });
    expect(R).toEqual(
      closeTo(
        R.map((_, index) => Number(index === 2 * 8 + 6)),
        1,
      ),
    );
  },
);

describe("an edge is seen through", () => {
  test("a box one pixel wide", async () => {
    const picture = await render({ ...TALL, camera: CAMERAS.orthographic, instances: [rightOf(0.3)] });
    expectColumns(picture, (x) => (x === 4 ? 0.7 : Number(x > 4)));
  });

  test.each([0, 0.3, 0.9])("a quadratic B-spline two pixels wide, at %d", async (edge) => {
    const spline = (t: number) => (t < 0.5 ? 0.75 - t * t : t < 1.5 ? ((1.5 - t) * (1.5 - t)) / 2 : 0);
    const beyond = (offset: number) => 15 * integral((t) => spline(1.5 * Math.abs(offset + 10 * t)), 4000);
    const picture = await render({
      ...TALL,
      camera: CAMERAS.orthographic,
      instances: [rightOf(edge)],
      filter: "smooth",
    });
    expectColumns(picture, (x) => beyond(edge - (x - 3.5)));
  });
});

describe("a thin lens", () => {
  const lens = (focusDistance: number): Camera => ({ ...CAMERAS.perspective, lensRadius: 3, focusDistance });

  test("is sharp over the whole plane of focus", async () => {
    expectColumns(await render({ ...TALL, camera: lens(10), instances: [rightOf(0)] }), (x) => Number(x >= 4));
  });

  test.each([5, 30])("focused at %d spreads a point over a disk", async (focusDistance) => {
    const radius = 3 * Math.abs(1 - 10 / focusDistance);
    const diskBefore = (x: number) => {
      const t = Math.min(1, Math.max(-1, x / radius));
      return 0.5 + (Math.asin(t) + t * Math.sqrt(1 - t * t)) / Math.PI;
    };
    const picture = await render({ ...TALL, camera: lens(focusDistance), instances: [rightOf(0)] });
    expectColumns(picture, (x) => integral((t) => diskBefore(x - 4 + t)));
  });
});

describe("motion blur", () => {
  const shifts = (...xs: number[]) => xs.map((x) => translation([x, 0, 0]));
  /** The share of a column and of the shutter that lies right of an edge. */
  const covered = (edge: (time: number) => number) => (x: number) =>
    integral((time) => Math.min(1, Math.max(0, x - 3 - edge(time))));
  const path = (time: number) => (time < 0.5 ? -3 + 10 * time : 2 - 2 * (time - 0.5));

  test("of an object follows its keys", async () => {
    const motion = moving(...shifts(-3, 2, 1).map((shift) => chain(shift, rightOf(0).transform)));
    expectColumns(
      await render({ ...TALL, camera: CAMERAS.orthographic, instances: [{ ...rightOf(0), ...motion }] }),
      covered(path),
    );
  });

  test("of the camera does too", async () => {
    const camera = {
      ...CAMERAS.perspective,
      ...moving(...shifts(3, -2, -1).map((shift) => chain(shift, translation([0, 0, 10])))),
    };
    expectColumns(await render({ ...TALL, camera, instances: [rightOf(0)] }), covered(path));
  });

  test("vanishes when the camera moves with the object", async () => {
    const keys = [
      translation([-5, 0, 0]),
      chain(translation([2, 1, 3]), rotation([0, 0, 1], 5)),
      translation([9, 0, 0]),
    ];
    const carried = <T extends { transform: readonly number[] }>(thing: T) => ({
      ...thing,
      ...moving(...keys.map((key) => chain(key, thing.transform))),
    });
    const picture = await render({ ...TALL, camera: carried(CAMERAS.orthographic), instances: [carried(rightOf(0))] });
    expectColumns(picture, (x) => Number(x >= 4));
  });

  test.each([
    ["mesh", SQUARE],
    ["sphere", SPHERE],
  ])("of a %s blurs its shadow, at the time of the camera's ray", async (_, shape) => {
    const passing = (from: Vector, to: Vector) => place(shape, matte(0.5), undefined, moving(at(from), at(to)));
    const scene = { instances: [FLOOR, passing([-2, 0, 3], [6, 0, 3])], lights: [sun([0, 0, 1], 1)] };
    expectColor(await render(scene), onFloor(0.75));
    const camera = { ...probeFloor(), ...moving(at([-2, 0, 1]), at([6, 0, 1])) };
    expectColor(await render({ ...scene, camera }), 0);
  });

  test("of a sphere leaves it free of its own shadow", async () => {
    const instances = [place(SPHERE, matte(0.5), undefined, moving(at([0, 0, -20]), at([0, 0, 3])))];
    expectColor(
      await render({ instances, camera: overhead(0, [0.6, 0, 10]), lights: [sun([0, 0, 1], 1)] }),
      onFloor(0.8),
    );
  });
});

describe("Blender's filters, 1.5 pixels wide", () => {
  const cosine = (x: number, n: number) => Math.cos(n * Math.PI * (x / 1.5 + 1));
  test.each([
    [
      "blackman-harris",
      1.5,
      (x: number) => 0.35875 - 0.48829 * cosine(x, 1) + 0.14128 * cosine(x, 2) - 0.01168 * cosine(x, 3),
    ],
    ["gaussian", 2.25, (x: number) => Math.exp(-(x * x) / (2 * 0.375 * 0.375))],
  ] as const)("%s", async (filter, reach, profile) => {
    const area = (from: number) =>
      from >= reach ? 0 : (reach - from) * integral((t) => profile(from + t * (reach - from)));
    const picture = await render({ ...TALL, camera: CAMERAS.orthographic, instances: [rightOf(0.3)], filter });
    expectColumns(picture, (x) => area(Math.max(0.3 - (x - 3.5), -reach)) / area(-reach));
  });
});

test.each(Object.entries(CAMERAS))("an %s camera shifts its view, and widens its pixels", async (_, plain) => {
  const camera = { ...plain, shift: [1 / 64, 0], pixelAspect: 2 } as const;
  expectColumns(await render({ ...TALL, camera, instances: [rightOf(1.5)] }), (x) => (x === 4 ? 0.75 : Number(x > 4)));
});

test.each(Object.entries(CAMERAS))("an %s camera clips along its axis, and depth counts from it", async (_, plain) => {
  const instances = [8, 4, 1].map((z) => place(SQUARE, unlit(z / 10), at([0, 0, z], 100)));
  const seen = await render({ camera: { ...plain, near: 3, far: 7 }, instances, passes: true, samples: 1 });
  expectColor(seen, 0.4);
  expect(seen["depth.Z"]).toEqual(closeTo(seen["depth.Z"].map(() => 6)));
  expectColor(await render({ camera: { ...plain, near: 3, far: 5.9 }, instances, passes: true, samples: 1 }), 0);
});

test.each([
  ["a square", 0, 1, (x: number) => 0.5 - x / (3 * Math.SQRT2)],
  ["a diamond", 45, 1, (x: number) => (x > 0 ? (1 - x / 3) ** 2 / 2 : 1 - (1 + x / 3) ** 2 / 2)],
  ["a narrowed square", 0, 2, (x: number) => 0.5 - (2 * x) / (3 * Math.SQRT2)],
])("an aperture that is %s blurs an edge by its outline", async (_, rotation, ratio, beyond) => {
  const lens = { lensRadius: 3, focusDistance: 1e9, aperture: { blades: 4, rotation, ratio } };
  for (const edge of [-0.9, 0.5]) {
    const picture = await render({ camera: { ...overhead(0), ...lens }, instances: [rightOf(edge)], samples: 256 });
    expectColor(picture, beyond(edge));
  }
});

describe("a panorama", () => {
  // The gradient tells a direction's y, and a turn of the camera makes that any of its axes.
  const environment = { type: "gradient", bottom: [0, 0, 0], top: [1, 1, 1] } as const;
  const TURNS = [rotation([0, 0, 1], 90), translation([0, 0, 0]), rotation([1, 0, 0], -90)];
  const degrees = Math.PI / 180;
  const fisheye = (angle: number, x: number, y: number) =>
    [x, y].map((part) => (Math.sin(angle) * part) / Math.hypot(x, y)).concat(-Math.cos(angle));

  test.each([
    [
      { type: "equirectangular", longitude: [-90, 180], latitude: [-30, 90] },
      (x: number, y: number) => {
        const [around, up] = [(45 + 135 * x) * degrees, (30 + 60 * y) * degrees];
        return [Math.sin(around) * Math.cos(up), Math.sin(up), -Math.cos(around) * Math.cos(up)];
      },
    ],
    [
      { type: "fisheye", fov: 240 },
      (x: number, y: number) => Math.hypot(x, y) <= 1 && fisheye(Math.hypot(x, y) * 120 * degrees, x, y),
    ],
    [
      { type: "fisheye", fov: 180, focalLength: 0.3 },
      (x: number, y: number) => {
        const angle = 2 * Math.asin(Math.hypot(x, y) / 1.2);
        return angle <= Math.PI / 2 && fisheye(angle, x, y);
      },
    ],
  ] as const)("%j", async (lens, directionAt) => {
    for (const [axis, transform] of TURNS.entries()) {
      const { R } = await render({ camera: { ...lens, transform }, environment, filterWidth: 1e-4, samples: 1 });
      const expected = R.map((_, i) => {
        const direction = directionAt(((i % 8) - 3.5) / 4, (3.5 - (i >> 3)) / 4);
        return direction === false ? 0 : (direction[axis] + 1) / 2;
      });
      expect(R).toEqual(closeTo(expected, 3));
    }
  });
});
