import { readFileSync } from "node:fs";
import type { Color, Material, Vector } from "@rayfarm/scene/frame";
import { scaling, translation } from "@rayfarm/scene/math";
import { bool, compileColumns, float, vec3 } from "@rayfarm/jit";
import { describe, expect, onTestFinished, test } from "vitest";
import { createRenderer } from "../renderer.js";
import { directionAround } from "../sampling.js";
import { assertFollowsDensity } from "../testing/chi-square.js";
import {
  at,
  chain,
  colorOf,
  evenSky,
  FLOOR,
  frameOf,
  glowing,
  lamp,
  onFloor,
  pinhole,
  place,
  probe,
  sun,
  unlit,
} from "../testing/frames.js";
import { graphMaterial } from "../testing/graph-material.js";
import { latticePoints } from "../testing/lattice.js";
import { sphereLight } from "../testing/lights.js";
import { average, deviation, expectAlike, expectColor, integral, useRenderer } from "../testing/pictures.js";
import { cube, SPHERE, SQUARE } from "../testing/shapes.js";
import { dwivediNorm, sampleDwivedi } from "./dwivedi.js";
import { HenyeyGreenstein } from "./henyey-greenstein.js";

const render = useRenderer();
const byScattering = useRenderer({ strategy: "scattering" });

const CUBE = cube();
const slab = (material: Material, from: number, to: number) =>
  place(CUBE, material, chain(translation([0, 0, (from + to) / 2]), scaling([30, 30, (to - from) / 2])));
const medium = (density: number, color: number | Color, anisotropy = 0, emission: number | Color = 0): Material => ({
  type: "volume",
  density,
  color: colorOf(color),
  anisotropy,
  emission: colorOf(emission),
});

const graph = (nodes: object, outputs: object = { volume: "out" }) => graphMaterial(nodes, outputs);

/** Its density is `rate` times the height. */
const rising = (rate: number, inputs: object) =>
  graph({
    at: { type: "new-geometry" },
    parts: { type: "separate-xyz", vector: "at.position" },
    density: { type: "math", operation: "multiply", value: "parts.z", value001: rate },
    out: { type: "volume-principled", density: "density", ...inputs },
  });

const each = (of: (channel: number) => number) => [of(0), of(1), of(2)] as const;
const phase = (g: number, cos: number) => (1 - g * g) / (4 * Math.PI * (1 + g * g - 2 * g * cos) ** 1.5);
const DOWN = { camera: probe([0, 0, 5], [0, 0, 0]), samples: 256 };
const BEHIND = place(SQUARE, unlit(1), at([0, 0, -1], 9));

test.each([0.01, 0.3, 0.9])("Dwivedi sampling with κ = %d follows its density", (value) => {
  const [kappa, normal] = [() => float(value).spread(), () => vec3(0.6, 0, 0.8)];
  assertFollowsDensity({
    sample: (u) => ({
      direction: directionAround(normal(), sampleDwivedi(kappa(), dwivediNorm(kappa()), u.x), u.y),
      counted: bool(true),
    }),
    pdf: (direction) =>
      dwivediNorm(kappa()).div(
        kappa()
          .mul(direction.dot(normal()))
          .oneMinus()
          .mul(4 * Math.PI),
      ),
  });
});

test.each([-0.7, 0, 0.001, 0.3, 0.9])(
  "Henyey-Greenstein with g = %d follows its density, and has that mean cosine",
  (g) => {
    const lobe = () => new HenyeyGreenstein(vec3(0.6, 0, 0.8), float(g).spread());
    assertFollowsDensity({
      sample: (u) => ({ direction: lobe().sample(u.x, u.y).direction, counted: bool(true) }),
      pdf: (direction) => lobe().evaluate(direction),
    });
    const [cosines] = compileColumns(
      (u, v) => lobe().sample(u, v).direction.dot(lobe().forward),
      3,
    )(...latticePoints(4096));
    expect(average([...cosines])).toBeCloseTo(g, 2);
  },
);

describe("Beer-Lambert holds", () => {
  test("with no noise where nothing scatters, and media add up where they overlap", async () => {
    const tinted = await graph({ out: { type: "volume-absorption", color: [0.9, 0.5, 0], density: 1 } });
    const picture = await render({ ...DOWN, instances: [BEHIND, slab(tinted, 0, 2), slab(medium(0.3, 0), 1, 4)] });
    expectColor(
      picture,
      each((channel) => Math.exp(-[0.2, 1, 2][channel] - 0.9)),
    );
    expect(deviation(picture.R)).toBeLessThan(1e-6);
  });

  test("for what scatters, from inside it", async () => {
    const instances = [BEHIND, slab(medium(0.25, [0.9, 0.5, 0.1]), 1, 8)];
    expectColor(await render({ ...DOWN, instances }), Math.exp(-1));
  });

  test("for a density that varies, for the camera and for shadows", async () => {
    const smoke = slab(await rising(0.5, { color: 0, absorptionColor: [0, 0.25, 0.64] }), 0.5, 2);
    const through = each((channel) => Math.exp(-[1, 0.5, 0.2][channel] * 0.25 * (4 - 0.25)));
    expectColor(await render({ ...DOWN, instances: [BEHIND, smoke] }), through);
    const lit = await render({ samples: 256, instances: [FLOOR, smoke], lights: [sun([0, 0, 1], 1 / onFloor(1))] });
    expectColor(lit, through);
  });

  test("in a fog, which ends at the box around everything", async () => {
    const scene = { ...DOWN, instances: [FLOOR], lights: [sun([0, 0, 1], 1 / onFloor(1))] };
    expectColor(await render({ ...scene, fog: { material: medium(0.1, 0) } }), Math.exp(-1));
    expectColor(await render({ ...scene, fog: { material: medium(0.1, 0), endless: true } }), 0, { scale: 1e-9 });
  });

  test("behind a surface", async () => {
    const glass = { type: "bsdf-refraction", ior: 1.3, color: 1, roughness: 0 };
    const ink = await graph(
      { glass, out: { type: "volume-absorption", color: 0.5 } },
      { surface: "glass", volume: "out" },
    );
    expectColor(await render({ ...DOWN, maxBounces: 4, instances: [BEHIND, slab(ink, 0, 2)] }), Math.exp(-1));
  });
});

test("emission adds up along the ray, less what is absorbed", async () => {
  const instances = [slab(medium(0.5, 0, 0, [1, 2, 3]), 0, 2)];
  expectColor(
    await render({ ...DOWN, instances }),
    each((channel) => ((channel + 1) * (1 - Math.exp(-1))) / 0.5),
  );
  const flame = slab(await rising(1, { color: 0, emissionStrength: "density" }), 0, 2);
  expectColor(await render({ ...DOWN, instances: [flame] }), 1 - Math.exp(-2));
});

test("only an Emission node emits in a volume, as in Cycles", async () => {
  const seen = async (out: object) => render({ ...DOWN, instances: [slab(await graph({ out }), 0, 2)] });
  expectColor(await seen({ type: "emission", strength: 0.25 }), 0.5);
  expectColor(await seen({ type: "bsdf-principled", emissionStrength: 1 }), 0);
});

describe("single scattering", () => {
  const albedo = [0.9, 0.5, 0.2] as const;

  test.each([0, 0.6])("of a sun in a slab, with g = %d", async (g) => {
    const picture = await render({
      ...DOWN,
      instances: [slab(medium(0.7, albedo, g), 0, 2)],
      lights: [sun([0.6, 0, 0.8], 1)],
    });
    const rate = 1 + 1 / 0.8;
    expectColor(
      picture,
      each((channel) => (albedo[channel] * phase(g, -0.8) * (1 - Math.exp(-1.4 * rate))) / rate),
    );
  });

  test.each([
    ["even", async () => medium(0.2, albedo, 0.3), () => 0.2, 0.03],
    ["varying", () => rising(0.1, { color: albedo, anisotropy: 0.3 }), (z: number) => 0.1 * z, 0.3],
  ])("of a lamp close to the ray, in an %s medium, is clean", async (_, make, densityAt, noise) => {
    const position: Vector = [0.02, 0, 2];
    const picture = await render({
      ...DOWN,
      samples: 64,
      instances: [slab(await make(), 0, 4)],
      lights: [lamp(position, 1)],
    });
    const inScattered = (t: number) => {
      const z = 4 * t;
      const distance = Math.hypot(0.02, z - 2);
      const depth = densityAt((z + 4) / 2) * (4 - z) + densityAt((z + 2) / 2) * distance;
      return (4 * densityAt(z) * Math.exp(-depth) * phase(0.3, (z - 2) / distance)) / distance ** 2;
    };
    expectColor(
      picture,
      each((channel) => albedo[channel] * integral(inScattered, 20_000)),
    );
    expect(deviation(picture.R) / average(picture.R)).toBeLessThan(noise / 2);
  });
});

test.each([
  ["even", async () => medium(1.5, 1, 0.5)],
  ["coloured", () => graph({ out: { type: "volume-scatter", color: [0.2, 0.6, 1], density: 1.5, anisotropy: -0.3 } })],
  ["varying", () => rising(1, { color: 1 })],
])("an %s medium that absorbs nothing vanishes under an even sky", async (_, make) => {
  const instances = [place(SPHERE, await make(), at([0, 0, 1.5]))];
  expectColor(await render({ ...DOWN, instances, environment: evenSky(1), maxBounces: 200 }), 1);
});

test.each([
  ["even", async () => medium(0.4, [0.9, 0.6, 0.3], 0.4)],
  ["varying", () => rising(0.3, { color: [0.9, 0.6, 0.3], anisotropy: 0.4 })],
])("light in two %s media that overlap is counted once", async (_, make) => {
  const lampSheet = place(SQUARE, glowing(1), at([2, 0, 2.5], 1.5));
  const instances = [FLOOR, lampSheet, slab(await make(), 0.5, 3), slab(medium(0.2, 0.8, -0.5), 1, 2)];
  const scene = { ...DOWN, instances, lights: [sun([1, 1, 1], 1, 0.5)], maxBounces: 2, samples: 2048 };
  expectAlike(await render(scene), await byScattering(scene), 1);
});

test("a medium's box may rest on the floor", async () => {
  const camera = probe([-32, 0, 2], [-29.99, 0, 0]);
  const picture = await render({
    camera,
    instances: [FLOOR, slab(medium(1e-6, 0), 0, 2)],
    lights: [sun([0, 0, 1], 1)],
  });
  expectColor(picture, onFloor(1));
});

test("the camera does not see a lamp through a medium", async () => {
  const lights = [sphereLight([0, 0, -0.5], 0.4)];
  expectColor(await render({ ...DOWN, instances: [slab(medium(0.1, 0), 0, 2)], lights }), 0, { scale: 1e-9 });
});

describe("voxels", () => {
  // 1 + x / 2 + y / 4 + z / 8 from -1 to 1, at 21 by 11 by 9 points.
  const files = { "ramp.vdb": readFileSync(new URL("../../../scene/src/voxels/fixtures/ramp.vdb", import.meta.url)) };
  const smoke = (lookUp: object, inputs: object = { type: "volume-absorption", color: 0 }) =>
    graphMaterial(
      {
        at: { type: "tex-coord" },
        grid: { type: "voxel-grid", file: "ramp.vdb", ...lookUp },
        out: { ...inputs, density: "grid" },
      },
      { volume: "out" },
      files,
    );
  const inPlace = { fit: false, vector: "at.object" };
  const camera = probe([0.43, -0.27, 5], [0.43, -0.27, 0]);

  test("are blended, and fade to 0 over one voxel beyond the last", async () => {
    const instances = [BEHIND, place(CUBE, await smoke(inPlace), at([0, 0, 1.5], 1))];
    const column = 1 + 0.43 / 2 - 0.27 / 4;
    expectColor(await render({ camera, samples: 1024, instances }), Math.exp(-2 * column));
    const world = await smoke({ fit: false, vector: "at.generated" });
    const fog = await render({
      camera,
      samples: 1024,
      instances: [place(SQUARE, unlit(1), at([0, 0, -2], 9))],
      fog: { material: world },
    });
    expectColor(fog, Math.exp(-2.25 * column));
  });

  test("fill their object's box unless they are placed", async () => {
    const instances = [BEHIND, place(CUBE, await smoke({}), at([0, 0, 1], 0.5))];
    // The outer half voxel at each end fades toward 0, and so holds three eighths.
    const column = 1 + (0.86 * 21) / 20 / 2 - (0.54 * 11) / 10 / 4;
    expectColor(await render({ camera, samples: 1024, instances }), Math.exp((-column * 8.75) / 9));
  });

  test("fog and subsurface walks give the same bytes on any threads and buckets", async () => {
    const wax = await graphMaterial({ out: { type: "subsurface-scattering" } });
    const cloud = place(CUBE, await smoke(inPlace, { type: "volume-scatter" }), at([0, 0, 1.5]));
    const frame = frameOf({
      camera: pinhole([0, -1, 6], [0, 0, 0]),
      instances: [FLOOR, cloud, place(SPHERE, wax, at([1, 0, 0.5]), { id: 2 })],
      lights: [lamp([1, 1, 2], 3), lamp([-2, 0, 1], 3)],
      fog: { material: medium(0.1, 0.8) },
      width: 21,
      height: 12,
      samples: 8,
      maxBounces: 4,
    });
    const rowsOn = async (threads: number, tops: number[]) => {
      const renderer = createRenderer({ threads });
      onTestFinished(() => renderer.close());
      await renderer.load(frame);
      const bands = tops.map((y, i) => renderer.trace({ x: 0, y, width: 21, height: (tops[i + 1] ?? 12) - y }));
      return (await Promise.all(bands)).flatMap(({ pixels }) => [...pixels]);
    };
    const whole = await rowsOn(1, [0]);
    expect(new Set(whole).size).toBeGreaterThan(200);
    expect(await rowsOn(3, [0, 1, 7])).toEqual(whole);
  });
});
