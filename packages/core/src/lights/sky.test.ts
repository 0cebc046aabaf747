import type { Color, Environment, Vector } from "@rayfarm/scene/frame";
import { dot, invert, rotation, transformDirection } from "@rayfarm/scene/math";
import { describe, expect, test } from "vitest";
import { at, colorOf, evenSky, FLOOR, matte, onFloor, pinhole, place, probe, sun } from "../testing/frames.js";
import { mapSky } from "../testing/images.js";
import { expectColor, integral, useRenderer } from "../testing/pictures.js";
import { SPHERE } from "../testing/shapes.js";

const render = useRenderer();
const TURNED = rotation([0.6, 0, 0.8], 70);

function directionAt(u: number, v: number): Vector {
  const [around, polar] = [2 * Math.PI * (u - 0.5), Math.PI * v];
  return [Math.cos(around) * Math.sin(polar), Math.cos(polar), Math.sin(around) * Math.sin(polar)];
}

/** The floor's irradiance from the red of a map, whose texels are blended bilinearly. */
function irradianceFrom({ image: { width, height, pixels }, toMap, intensity }: Environment & { type: "image" }) {
  const up = transformDirection(toMap, [0, 0, 1]);
  const texel = (x: number, y: number) =>
    pixels[3 * (Math.min(Math.max(y, 0), height - 1) * width + ((x + width) % width))];
  const light = (u: number, v: number) => {
    const [x, y] = [u * width - 0.5, v * height - 0.5];
    const [left, top] = [Math.floor(x), Math.floor(y)];
    const row = (at: number) => texel(left, at) * (left + 1 - x) + texel(left + 1, at) * (x - left);
    const radiance = row(top) * (top + 1 - y) + row(top + 1) * (y - top);
    return radiance * Math.max(0, dot(directionAt(u, v), up)) * Math.sin(Math.PI * v);
  };
  return intensity * 2 * Math.PI * Math.PI * integral((v) => integral((u) => light(u, v), 256), 256);
}

test("the empty scene is its sky", async () => {
  const camera = pinhole([0, 0, 0], [1, 0, 0]);
  const dark = await render({ camera, lights: [sun([1, 0, 0], 1, 0.5)] });
  expectColor(dark, 0);
  expect(new Set(dark.A)).toEqual(new Set([1]));
  expectColor(await render({ camera, environment: evenSky([0.2, 3, 0]) }), [0.2, 3, 0]);
});

test("a gradient runs from bottom to top by (y + 1) / 2, and lights by its cosine-weighted mean", async () => {
  const environment: Environment = { type: "gradient", bottom: [1, 0, 2], top: [0, 1, 2] };
  expectColor(await render({ environment, camera: probe([0, 0, 0], [4, 3, 0]) }), [0.2, 0.8, 2]);
  const onTop = { instances: [place(SPHERE, matte(0.5))], camera: probe([0, 2, 0], [0, 0, 0]) };
  expectColor(await render({ environment, ...onTop }), [0.5 / 6, 2.5 / 6, 1]);
});

describe("an environment map", () => {
  test("is seen with u = 0.5 + atan2(z, x) / 2π and v = acos(y) / π, after its rotation", async () => {
    const environment = { ...mapSky(8, 4, (x, y) => [x + 1, y + 1, 1], TURNED), intensity: 2 };
    const seen = (u: number, v: number) =>
      render({ environment, camera: probe([0, 0, 0], transformDirection(invert(TURNED), directionAt(u, v))) });
    expectColor(await seen(2.5 / 8, 0.5 / 4), [6, 2, 2]);
    expectColor(await seen(6.75 / 8, 2 / 4), [14.5, 5, 2]);
    expectColor(await seen(0.25 / 8, 3.9 / 4), [2 * (0.75 + 0.25 * 8), 8, 2]);
  });

  const spot = (left: number, top: number, peak: number) => (x: number, y: number) =>
    colorOf(x === left && y === top ? peak : 0.1);
  const maps = {
    "one pixel": mapSky(1, 1, () => [2, 2, 2]),
    "two pixels": mapSky(2, 1, (x) => colorOf(x * 5)),
    "an odd size": mapSky(7, 5, (x, y) => colorOf((x * y) % 4), TURNED),
    "a sun above 65,504": mapSky(32, 16, spot(22, 6, 1e6)),
    "a sun of 1e20": mapSky(32, 16, spot(22, 6, 1e20), TURNED),
    "a sun on the seam": mapSky(32, 16, spot(0, 8, 500), rotation([0, 1, 0], -70)),
    "a sun at the pole": { ...mapSky(32, 16, spot(5, 0, 5000), rotation([1, 0, 0], -80)), intensity: 0.25 },
    "nothing but black": mapSky(4, 2, (): Color => [0, 0, 0]),
  };

  test.each(Object.entries(maps))("with %s gives its irradiance", async (_, environment) => {
    const picture = await render({ environment, instances: [FLOOR], samples: 512 });
    expectColor(picture, onFloor(irradianceFrom(environment)), { slack: 2e-3 });
  });

  test("with the largest floats gives finite pixels", async () => {
    const environment = { ...mapSky(4, 2, spot(3, 0, 3e38)), intensity: 10 };
    const picture = await render({ environment, instances: [FLOOR], camera: pinhole([0, -5, 1], [0, 0, 1]) });
    expect(Math.min(...picture.R.slice(-8))).toBeGreaterThan(1e20);
  });

  test("is kept out by what is in the way", async () => {
    const instances = [FLOOR, place(SPHERE, matte(0), at([0, 0, 2]))];
    expectColor(await render({ environment: maps["one pixel"], instances }), onFloor(2 * Math.PI * (1 - 1 / 4)));
  });
});
