import { mkdir, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { codeOf, UsageError } from "@rayfarm/api/errors";
import { checkOutputs } from "@rayfarm/api/outputs/checks";
import { say } from "../terminal/print.js";

const STARTER_SCENE = `# A Rayfarm scene. To see each change as you save it:
#   rayfarm render scene.yaml -o picture.png --watch
# +Y is up and angles are degrees. A colour is linear [r, g, b], one number for grey, or sRGB "#rrggbb".
version: 1

render:
  width: 640
  height: 360
  samples: 64 # four times as many halve the noise
  maxBounces: 8

output:
  toneMap: neutral # or agx, max-to-one, clamp
  exposure: 0 # in stops, or auto

# Without a camera, the view frames everything.
camera:
  position: [0, 2.2, 7]
  lookAt: [0, 0.8, 0]
  fov: 30 # vertical

# The light from all around. For a photograph: { type: image, file: sky.hdr, rotation: 0 }
environment: { type: gradient, bottom: [0.7, 0.6, 0.5], top: [0.1, 0.2, 0.45] }

materials:
  floor: { type: lambertian, color: { type: checker, even: 0.55, odd: 0.3, repeat: 200 } }
  paint: { type: pbr, color: "#c8402f", metallic: 0, roughness: 0.3 }
  gold: { type: pbr, color: [0.95, 0.7, 0.3], metallic: 1, roughness: 0.2 }
  glass: { type: glass, ior: 1.5 }

objects:
  - { type: quad, scale: 200, material: floor }
  - { type: sphere, center: [-2, 0.8, 0], radius: 0.8, material: paint }
  - { type: sphere, center: [0, 0.8, 0], radius: 0.8, material: glass }
  - { type: sphere, center: [2, 0.8, 0], radius: 0.8, material: gold }
  # A .glb, .gltf, .obj, .ply or .stl file, by its path from this one:
  # - { type: model, file: chair.glb, translate: [0, 0, 2], scale: 1 }

lights:
  # A wide light gives soft shadows. A small one leaves speckles around glass and metal until samples are many.
  - { type: directional, direction: [-1, -2, -1], color: [1, 0.95, 0.85], intensity: 2, angularDiameter: 40 }
`;

export async function run(file = "scene.yaml"): Promise<void> {
  if (!/\.ya?ml$/i.test(file)) throw new UsageError(`The starter scene is YAML, so ${file} should end in .yaml.`);
  checkOutputs([{ input: file, reads: [], writes: [file] }]);
  await mkdir(dirname(file), { recursive: true });
  await writeFile(file, STARTER_SCENE, { flag: "wx" }).catch((cause: unknown) => {
    if (codeOf(cause) !== "EEXIST") throw cause;
    throw new UsageError(`${file} exists, and is left as it is. Name another file: rayfarm init other.yaml`);
  });
  say(`Wrote ${file}. Next: rayfarm render ${file} -o picture.png`);
}
