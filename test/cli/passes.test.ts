import { expect, test } from "vitest";
import { type Layers, manifestOf, matteOf, readLayers } from "./exr-layers.js";
import { sandboxWith } from "./helpers.js";

const white = { type: "lambertian", color: 0.8 };
const SCENE = {
  render: { width: 24, height: 16, samples: 8, filter: "box", filterWidth: 0.01 },
  animation: { fps: 24 / 1.001 },
  camera: { position: [1, 2, 6], lookAt: [0, 0, 0], shift: [0.1, -0.05] },
  environment: { type: "color", color: 0.3 },
  materials: { chalk: white, plâtre: white },
  lights: [{ type: "directional", direction: [0, -1, -1], group: "sun and moon and all the stars" }],
  objects: [
    { type: "box", size: [40, 0.1, 40], center: [0, -1, 0], material: "chalk" },
    {
      type: "sphere",
      name: 'the "ball"',
      material: "plâtre",
      keyframes: [1, 3].map((frame) => ({ frame, translate: [frame - 2, 0, 0], interpolation: "linear" })),
    },
  ],
};

const floatsOf = (bytes: Buffer) => Array.from({ length: bytes.length / 4 }, (_, i) => bytes.readFloatLE(4 * i));

/** In pixels from the top left. */
function projected({ attributes, width, height }: Layers, point: number[]) {
  const matrix = floatsOf(attributes.worldToNDC);
  const [x, y, , w] = [0, 1, 2, 3].map((at) =>
    [...point, 1].reduce((sum, v, row) => sum + v * matrix[4 * row + at], 0),
  );
  return [(x / w) * width, (y / w) * height];
}

test("--pass adds layers that agree with the header's camera, and mattes outlast an edit of the scene", async () => {
  const unseen = { type: "sphere", center: [0, -50, 0] };
  const sandbox = sandboxWith({
    "a.json": JSON.stringify(SCENE),
    "b.json": JSON.stringify({ ...SCENE, objects: [unseen, ...SCENE.objects] }),
  });
  const passes = ["position", "motion", "cryptomatte", "light-groups"].map((name) => `--pass ${name}`).join(" ");
  await sandbox.run(`render a.json b.json --frames 2 --threads 1 ${passes} -o {name}.exr`);
  const [file, edited] = ["a.exr", "b.exr"].map((name) => readLayers(sandbox.read(name)));
  const { attributes, channels } = file;

  expect(attributes.frame.readInt32LE()).toBe(2);
  expect([0, 4].map((at) => attributes.framesPerSecond.readInt32LE(at))).toEqual([24_000, 1001]);
  expect(floatsOf(attributes.chromaticities)[6]).toBeCloseTo(0.3127, 6);
  expect(Object.keys(channels)).toContain("light_sun and moon and all the stars.R");
  expect(sandbox.read("a.exr").readInt32LE(4), "the flag of long names").toBe(0x402);

  expect(Object.keys(manifestOf(attributes, "CryptoMaterial"))).toEqual(["chalk", "plâtre"]);
  const names = Object.keys(manifestOf(attributes, "CryptoObject"));
  expect(names).toEqual([expect.stringMatching(/^box_[\da-f]{6}$/), 'the "ball"']);
  for (const name of names) expect(matteOf(edited, "CryptoObject", name)).toEqual(matteOf(file, "CryptoObject", name));

  const ball = matteOf(file, "CryptoMaterial", "plâtre").flatMap((coverage, pixel) => (coverage === 1 ? pixel : []));
  expect(ball.length).toBeGreaterThan(20);
  for (const pixel of ball) {
    const [x, y, z] = ["X", "Y", "Z"].map((axis) => channels[`position.${axis}`][pixel]);
    const [now, next] = [x, x + 1].map((moved) => projected(file, [moved, y, z]));
    const near = (values: number[]) => values.map((value) => expect.closeTo(value, 1));
    expect(now).toEqual(near([(pixel % 24) + 0.5, Math.floor(pixel / 24) + 0.5]));
    expect([channels["motion.X"][pixel], -channels["motion.Y"][pixel]]).toEqual(near(next.map((v, i) => v - now[i])));
  }
});

test("a pass that does not exist, or that no output can hold, is refused", async () => {
  const sandbox = sandboxWith({ "a.json": JSON.stringify(SCENE) });
  const [misspelt, homeless] = await Promise.all(
    ["--pass criptomatte -o a.exr", "--pass motion -o a.png"].map((line) => sandbox.attempt(`render a.json ${line}`)),
  );
  expect(misspelt.stderr).toMatch(/criptomatte.*cryptomatte/);
  expect(homeless.stderr).toMatch(/--pass applies to \.exr files/);
});
