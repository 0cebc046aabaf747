import type { Color } from "@rayfarm/scene/frame";
import { scaling, translation } from "@rayfarm/scene/math";
import { expect, test } from "vitest";
import { pbrWith } from "../testing/flat-materials.js";
import { at, chain, evenSky, onFloor, place, probe, sun, unlit } from "../testing/frames.js";
import { average, expectColor, useRenderer } from "../testing/pictures.js";
import { cube, SPHERE, SQUARE } from "../testing/shapes.js";

const render = useRenderer();
const solid = { roughness: { value: 0 }, transmission: { value: 1 }, volume: { absorption: [0, 0, 0] } } as const;

test("dispersing glass vanishes in a furnace, however often a path crosses it", async () => {
  const instances = [0, -3].map((z) => place(SPHERE, pbrWith({ ...solid, dispersion: 3 }), at([0, 0, z])));
  const camera = probe([0.3, 0, 5], [0.3, 0, 0]);
  expectColor(await render({ instances, camera, environment: evenSky(1), maxBounces: 40 }), 1, { slack: 5e-3 });
});

test("each wavelength is bent as its Abbe number says", async () => {
  // A ray at 45° meets the floor of a tank 1 deep. The floor is white beyond where 549 nm lands.
  const ior = 1.5 + (0.5 / 20) * (523_655 / 549 ** 2 - 1.5168);
  const edge = Math.tan(Math.asin(Math.SQRT1_2 / ior));
  const tank = place(
    cube(),
    pbrWith({ ...solid, dispersion: 1, specular: { value: 0 } }),
    chain(translation([0, 0, -1]), scaling([9, 9, 1])),
  );
  const floor = place(SQUARE, unlit(1), at([edge + 1, 0, -1]));
  const picture = await render({ instances: [tank, floor], camera: probe([-1, 0, 1], [0, 0, 0]), maxBounces: 1 });
  for (const [channel, share] of [
    ["R", 1],
    ["G", 0.5],
    ["B", 0],
  ] as const) {
    expect(average(picture[channel])).toBeCloseTo(share, 1.5);
  }
});

test("a leaf that is lit from behind shows its transmitted colour", async () => {
  const color: Color = [1, 0.5, 0.25];
  const leaf = pbrWith({
    specular: { value: 0 },
    diffuseTransmission: { weight: { value: 0.5 }, color: { value: color } },
  });
  const picture = await render({ instances: [place(SQUARE, leaf)], lights: [sun([0, 0, -1], 2)] });
  expectColor(picture, [onFloor(2), onFloor(1), onFloor(0.5)]);
});
