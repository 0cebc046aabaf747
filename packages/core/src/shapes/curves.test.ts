import type { Curves, Frame, Material, Vector } from "@rayfarm/scene/frame";
import {
  add,
  dot,
  invert,
  length,
  normalize,
  scale,
  subtract,
  transformDirection,
  transformPoint,
} from "@rayfarm/scene/math";
import { describe, expect, test } from "vitest";
import { createRenderer } from "../renderer.js";
import { pbrWith } from "../testing/flat-materials.js";
import {
  at,
  evenSky,
  FLOOR,
  frameOf,
  glowing,
  matte,
  moving,
  onFloor,
  overhead,
  pinhole,
  place,
  probe,
  sun,
} from "../testing/frames.js";
import { average, expectAlike, expectColor, useRenderer } from "../testing/pictures.js";
import { randomSource, SPHERE } from "../testing/shapes.js";

const render = useRenderer();
const random = randomSource(7);
const GREY = matte(0.5);
const n = (value: number) => ({ value });
const HAIR: Material = {
  type: "hair",
  color: { value: [1, 1, 1] },
  melanin: n(0),
  redness: n(0),
  roughness: n(0.3),
  radialRoughness: n(0.4),
  coat: n(0),
  ior: 1.55,
  tilt: 0.03,
  randomColor: 0,
  randomRoughness: 0.5,
};

function curvesOf(form: Curves["form"], strands: number[][][], changes?: Partial<Curves>): Curves {
  let count = 0;
  const starts = Uint32Array.of(0, ...strands.map((strand) => (count += strand.length)));
  const points = Float32Array.from(strands.flat(2));
  return {
    type: "curves",
    form,
    points,
    starts: form === "spheres" ? undefined : starts,
    selfShadow: true,
    ...changes,
  };
}

function tangle(count: number, size: number, radius: number): number[][][] {
  return Array.from({ length: count }, () => {
    let point = random.vector();
    return Array.from({ length: size }, () => [
      ...(point = add(point, random.vector(0.4))),
      radius * (1.5 + random.vector()[0]),
    ]);
  });
}

/** Where a ray first meets any sphere that sweeps along the strands' four steps a segment, by a ternary search. */
function bruteForce(strands: number[][][], origin: Vector, direction: Vector): number {
  const [unit, speed] = [normalize(direction), length(direction)];
  let nearest = Infinity;
  for (const strand of strands) {
    const ballAt = (along: number) => {
      const [p0, p1, p2, p3] = [-1, 0, 1, 2].map(
        (k) => strand[Math.min(Math.max(Math.floor(along) + k, 0), strand.length - 1)],
      );
      const t = along % 1;
      return p1.map(
        (_, i) =>
          p1[i] +
          0.5 *
            t *
            (p2[i] -
              p0[i] +
              t * (2 * p0[i] - 5 * p1[i] + 4 * p2[i] - p3[i] + t * (3 * (p1[i] - p2[i]) + p3[i] - p0[i]))),
      );
    };
    for (let along = 0; along < Math.max(strand.length - 1, 0.25); along += 0.25) {
      const [a, b] = [ballAt(along), ballAt(along + 0.25)];
      // The distance to a sphere that is hit, and else a large number that falls toward a hit.
      const cost = (share: number) => {
        const [x, y, z, radius] = a.map((value, i) => value + (b[i] - value) * share);
        const offset = subtract([x, y, z], origin);
        const depth = dot(offset, unit);
        const gap = length(subtract(offset, scale(unit, depth)));
        return gap < radius ? depth - Math.sqrt(radius * radius - gap * gap) : 1000 + gap - radius;
      };
      if (cost(0) > 1000.4) continue;
      let [low, high] = [0, 1];
      while (high - low > 1e-6) {
        const third = (high - low) / 3;
        if (cost(low + third) < cost(high - third)) high -= third;
        else low += third;
      }
      if (cost(low) < 1000) nearest = Math.min(nearest, cost(low) / speed);
    }
  }
  return nearest;
}

test.each([
  ["thin strands", "round", tangle(14, 4, 0.02)],
  ["fat strands", "round", tangle(6, 3, 0.15)],
  ["a cloud", "spheres", tangle(150, 1, 0.06)],
] as const)("the hits on %s, sheared and mirrored, agree with brute force", async (_, form, strands) => {
  const [eye, transform]: [Vector, number[]] = [
    [0.3, -4, 0.4],
    [-1, 0.2, 0, 0.1, 0, 0.8, 0.1, 0, 0.3, 0, 1.1, 0],
  ];
  const view = { camera: pinhole(eye, [0, 0, 0], 0.3), width: 20, height: 20, samples: 1, passes: true };
  const around = await render({ ...view, instances: [place(SPHERE, GREY, at(eye))] });
  const picture = await render({ ...view, instances: [place(curvesOf(form, strands, { steps: 4 }), GREY, transform)] });
  const toLocal = invert(transform);
  const expected = around["depth.Z"].map((depth, i) => {
    const direction = scale([around["normal.X"][i], around["normal.Y"][i], around["normal.Z"][i]], -1);
    return depth * bruteForce(strands, transformPoint(toLocal, eye), transformDirection(toLocal, direction));
  });
  const isHit = (depth: number) => depth > 0 && depth < 100;
  expect(expected.filter(isHit).length).toBeGreaterThan(30);
  expect(picture["depth.Z"].map((depth) => (isHit(depth) ? depth : 0))).toEqual(
    expected.map((depth) => expect.closeTo(isHit(depth) ? depth : 0, 3)),
  );
});

const ROD = [
  [
    [-0.5, 0, 1, 0.3],
    [0.5, 0, 1, 0.1],
  ],
];
const TRAPEZIUM = 0.4;

describe("a tapered rod seen from above", () => {
  const covered = async (instance: Frame["instances"][number]) =>
    4 * average((await render({ camera: overhead(), samples: 1024, instances: [instance] })).R);

  test("is a trapezium as a ribbon, and the hull of two discs when round", async () => {
    expect(await covered(place(curvesOf("ribbon", ROD), glowing(1)))).toBeCloseTo(TRAPEZIUM, 2);
    const slope = Math.asin(0.2);
    const hull = TRAPEZIUM * Math.cos(slope) + 0.09 * (Math.PI / 2 + slope) + 0.01 * (Math.PI / 2 - slope);
    expect(await covered(place(curvesOf("round", ROD), glowing(1)))).toBeCloseTo(hull, 2);
  });

  test("covers as much while it moves", async () => {
    const blur = moving(at([0, -0.5, 0]), at([0, 0.5, 0]));
    expect(await covered(place(curvesOf("ribbon", ROD), glowing(1), blur.transform, blur))).toBeCloseTo(TRAPEZIUM, 2);
  });

  test("lets light through by its opacity", async () => {
    const veil = pbrWith({ opacity: { alpha: n(0.25) } });
    const instances = [FLOOR, place(curvesOf("round", ROD), veil)];
    expectColor(await render({ instances, lights: [sun([0, 0, 1], 1)], samples: 256 }), 0.75 * onFloor(1));
  });
});

test("a long glowing tube lights the floor as a cylinder does", async () => {
  const tube = curvesOf("tube", [
    [
      [-1000, 0, 1, 0.5],
      [1000, 0, 1, 0.5],
    ],
  ]);
  expectColor(await render({ instances: [FLOOR, place(tube, glowing(1))], samples: 256 }), 0.5 * 0.5);
});

test("a strand shades itself, unless that is switched off", async () => {
  const loop = [
    [-2, 0, 0],
    [-1, 0, 0],
    [0, 0, 0],
    [1, 0, 0],
    [2, 0, 1],
    [1, 0, 2],
    [0, 0, 2],
    [-1, 0, 2],
  ];
  const lit = async (selfShadow: boolean) => {
    const strand = curvesOf("round", [loop.map((point) => [...point, 0.1])], { selfShadow, steps: 1 });
    return render({
      camera: probe([-0.5, 0, 1], [-0.5, 0, 0]),
      instances: [place(strand, GREY)],
      lights: [sun([0, 0, 1], 1)],
    });
  };
  expect(average((await lit(true)).R)).toBe(0);
  expectColor(await lit(false), onFloor(1));
});

test("a cloud's glass sphere looks like any other", async () => {
  const glass: Material = { type: "glass", color: { value: [0.9, 0.8, 0.7] }, ior: 1.5, roughness: n(0) };
  const view = { camera: overhead(0.7), maxBounces: 8, samples: 128, width: 16, height: 16 };
  const environment = { type: "gradient", bottom: [0.2, 0.2, 0.2], top: [1, 1, 1] } as const;
  const cloud = await render({
    ...view,
    environment,
    instances: [place(curvesOf("spheres", [[[0, 0, 0, 1]]]), glass)],
  });
  expectAlike(cloud, await render({ ...view, environment, instances: [place(SPHERE, glass)] }));
});

test("a mass of white hair vanishes in a furnace", async () => {
  const instances = [place(curvesOf("ribbon", tangle(300, 4, 0.01)), HAIR)];
  expectColor(await render({ camera: overhead(), instances, environment: evenSky(0.5), maxBounces: 200 }), 0.5, {
    slack: 2e-3,
  });
});

test("threads and buckets change no byte", async () => {
  const instances = [place(curvesOf("ribbon", tangle(1500, 4, 0.004)), HAIR)];
  const frame = frameOf({
    camera: overhead(),
    instances,
    environment: evenSky(0.5),
    maxBounces: 8,
    width: 32,
    height: 32,
    samples: 4,
  });
  const traced = async (threads: number, height: number) => {
    const renderer = createRenderer({ threads });
    await renderer.load(frame);
    const rows: number[] = [];
    for (let y = 0; y < 32; y += height) rows.push(...(await renderer.trace({ x: 0, y, width: 32, height })).pixels);
    await renderer.close();
    return rows;
  };
  expect(await traced(3, 8)).toEqual(await traced(1, 32));
});
