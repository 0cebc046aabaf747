import type { Material } from "@rayfarm/scene/frame";
import { rotation, scaling } from "@rayfarm/scene/math";
import { describe, test } from "vitest";
import { pbrWith } from "../testing/flat-materials.js";
import { at, chain, colorOf, evenSky, FLOOR, glowing, lamp, matte, MIRROR, onFloor } from "../testing/frames.js";
import { type FrameParts, overhead, pinhole, place, probe, sun } from "../testing/frames.js";
import { mapSky } from "../testing/images.js";
import { expectAlike, expectColor, useRenderer } from "../testing/pictures.js";
import { cube, smoothBall, SPHERE, SQUARE } from "../testing/shapes.js";

const render = useRenderer();
const n = (value: number) => ({ value });
const glass = (roughness: number): Material => ({
  type: "glass",
  color: { value: [1, 1, 1] },
  ior: 1.5,
  roughness: n(roughness),
});

describe.each([
  ["mesh", cube(2)],
  ["sphere", SPHERE],
])("inside a closed %s of emission 1", (_, shape) => {
  const inside = (albedo: number, maxBounces: number) => {
    const walls = pbrWith({ color: { value: colorOf(albedo) }, specular: n(0), emission: { value: [1, 1, 1] } });
    return render({ instances: [place(shape, walls)], camera: pinhole([0, 0, 0], [1, 1, 0], 1), maxBounces });
  };

  test.each([
    [0, 1.5],
    [1, 1.75],
    [2, 1.875],
  ])("and albedo 1/2, maxBounces %d gives %d", async (maxBounces, radiance) => {
    expectColor(await inside(0.5, maxBounces), radiance);
  });

  test("long paths, which roulette ends, sum to 1 / (1 - albedo)", async () => {
    expectColor(await inside(0.9, 200), 10);
  });
});

test("a mirror's reflection is a scattering too", async () => {
  const scene = { instances: [FLOOR, place(SQUARE, MIRROR, at([0, 0, 1], 0.1))], lights: [sun([3, 0, 4], 1)] };
  const camera = probe([0, 0, 0.5], [0, 0, 1]);
  expectColor(await render({ ...scene, camera, maxBounces: 0 }), 0);
  expectColor(await render({ ...scene, camera, maxBounces: 1 }), onFloor(0.8), { slack: 0.02 });
});

test("white things of every kind vanish in an even light", async () => {
  const materials = [matte(1), MIRROR, { ...MIRROR, fuzz: 0.6 }, glass(0)];
  const instances = materials.map((material, i) =>
    place(
      i % 3 === 0 ? cube() : SPHERE,
      material,
      chain(at([(i & 1) - 0.5, (i >> 1) - 0.5, 0], 0.3), rotation([0.6, 0.8, 0], 40)),
    ),
  );
  expectColor(await render({ instances, camera: overhead(), environment: evenSky(1), maxBounces: 60 }), 1, {
    slack: 2e-3,
  });
});

describe("a solid that absorbs", () => {
  const volume = { absorption: [0.1, 0.5, 1] } as const;
  const ink = pbrWith({ ior: 1, roughness: n(0), transmission: n(1), volume });
  const after = (length: number) => volume.absorption.map((rate) => Math.exp(-rate * length)) as never;
  const view = { camera: probe([0.6, 0, 9], [0.6, 0, 0]), environment: evenSky(1), maxBounces: 8, samples: 256 };

  test("follows Beer's law in the world's lengths, and not between solids", async () => {
    const instances = [place(SPHERE, ink, scaling([1, 1, 0.5])), place(SPHERE, ink, at([0, 0, -5]))];
    expectColor(await render({ ...view, instances }), after(0.8 + 1.6));
  });

  test("dims what lies within it", async () => {
    const instances = [place(SPHERE, ink), place(SQUARE, MIRROR, at([0, 0, 0.3], 0.65))];
    expectColor(await render({ ...view, instances }), after(2 * 0.5));
  });
});

describe("light samples alone, scattered rays alone and both together give one picture", () => {
  const [byLights, byScattering] = [useRenderer({ strategy: "lights" }), useRenderer({ strategy: "scattering" })];
  const things = [
    FLOOR,
    place(cube(), pbrWith({ color: { value: [0.8, 0.3, 0.2] }, roughness: n(0.5) }), at([-1, 0, 0.5], 0.5)),
    place(smoothBall(3), { ...MIRROR, fuzz: 0.7 }, at([0, 1, 0.5], 0.5)),
    place(SPHERE, glass(0.6), at([1, 0, 0.5], 0.5)),
  ];
  const scenes: Record<string, FrameParts> = {
    "glowing shapes": {
      instances: [
        ...things,
        place(cube(2), glowing([1, 2, 3]), chain(at([-1, 0, 3]), scaling([1.5, 2, 0.1]))),
        place(SPHERE, glowing([3, 2, 1]), chain(at([3, 0, 2]), scaling([1, 2, 1.2]))),
      ],
    },
    "a map and two suns": {
      instances: things,
      environment: mapSky(8, 4, (x, y) => [x === 5 ? 2 : 0.8, 0.7 + y / 6, 1], rotation([0, 0.6, 0.8], 40)),
      lights: [sun([1, 0, 1], 1, 0.5), sun([0, -1, 2], [2, 1, 0], 0.4)],
    },
  };

  test.each(Object.entries(scenes))("under %s", async (_, scene) => {
    const view = {
      ...scene,
      camera: pinhole([0, -4, 3], [0, 0, 0.3], 0.3),
      width: 16,
      height: 16,
      maxBounces: 2,
      samples: 768,
    };
    const both = await render({ ...view, seed: 1 });
    expectAlike(await byLights({ ...view, seed: 2 }), both, 2);
    expectAlike(await byScattering({ ...view, seed: 3 }), both, 2);
  });
});

test("lights of all kinds add up", async () => {
  const instances = [FLOOR, place(SPHERE, glowing(4), at([0, 0, 4]))];
  const lights = [sun([3, 0, 4], 1), sun([0, 3, 4], 2, 0.1), lamp([3, 0, 4], 25), lamp([0, -3, 4], 50, { radius: 1 })];
  const picture = await render({ instances, lights, environment: mapSky(1, 1, () => [1, 1, 1]), samples: 256 });
  expectColor(picture, onFloor(6 * 0.8 + (4 * Math.PI) / 16 + Math.PI * (1 - 1 / 16)));
});
