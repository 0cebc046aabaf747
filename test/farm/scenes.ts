import type { TestFarm } from "./test-farm.js";

const PYRAMID = "v -1 0 -1\nv 1 0 -1\nv 0 0 1\nv 0 1.5 0\nf 1 2 3\nf 1 4 2\nf 2 4 3\nf 3 4 1\n";

/** Writes a small animated scene with a model in a second file, and gives its path. Its size is not whole cells. */
export async function writeScene(farm: TestFarm): Promise<string> {
  await farm.write("pyramid.obj", PYRAMID);
  const rolling = [
    { frame: 1, translate: [0, 0, 0] },
    { frame: 8, translate: [1, 0, 1] },
  ];
  return farm.write("scene.json", {
    render: { width: 92, height: 61, samples: 4, maxBounces: 3 },
    camera: { position: [0, 2, 6], lookAt: [0, 0.5, 0] },
    environment: { type: "gradient", bottom: 0.2, top: [0.5, 0.7, 1] },
    objects: [
      { type: "quad", scale: 12, material: { type: "lambertian", color: 0.6 } },
      {
        type: "sphere",
        center: [-1.4, 0.8, 0],
        radius: 0.8,
        keyframes: rolling,
        material: { type: "metal", fuzz: 0.2 },
      },
      {
        type: "model",
        file: "pyramid.obj",
        translate: [1.2, 0, 0],
        material: { type: "lambertian", color: "#c05030" },
      },
    ],
    lights: [{ type: "point", position: [2, 5, 3], intensity: 40 }],
  });
}

export const SHOT_PIXELS = 24 * 16;

/** A ball that rolls for 24 frames. `lift` changes only the last four. At `badFrame` the camera is where it looks. */
export function editedShot(lift: number, { badFrame = 0 } = {}): object {
  const keyframes = [
    { frame: 1, translate: [-1, 0, 0] },
    { frame: 20, translate: [1, 0, 0] },
    { frame: 24, translate: [2, lift, 0] },
  ];
  const [position, lookAt] = [
    [0, 2, 6],
    [0, 0.5, 0],
  ];
  const stumble = [-1, 0, 1].map((step) => ({ frame: badFrame + step, position: step === 0 ? lookAt : position }));
  return {
    render: { width: 24, height: 16, samples: 8, maxBounces: 2 },
    camera: { position, lookAt, ...(badFrame > 0 && { keyframes: stumble }) },
    environment: { type: "gradient", bottom: 0.2, top: [0.5, 0.7, 1] },
    objects: [
      { type: "quad", scale: 12, material: { type: "lambertian", color: 0.6 } },
      { type: "sphere", center: [0, 0.8, 0], radius: 0.8, keyframes, material: { type: "metal", fuzz: 0.2 } },
    ],
  };
}
