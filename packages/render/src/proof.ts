import { createHash } from "node:crypto";
import { rectOf } from "@rayfarm/image";
import { openScene, storedFiles } from "@rayfarm/scene";
import type { Tracer } from "./tracer.js";

const SCENE = {
  render: { width: 16, height: 16, samples: 4, maxBounces: 3 },
  camera: { position: [0, 1, 4], lookAt: [0, 0, 0], fov: 40 },
  environment: { type: "gradient", bottom: 0.1, top: [0.5, 0.7, 1] },
  objects: [
    { type: "sphere", center: [-0.6, 0, 0], radius: 0.6, material: { type: "metal", color: 0.8, fuzz: 0.3 } },
    { type: "box", translate: [0.7, 0, 0], rotate: [0, 30, 0], material: { type: "lambertian", color: "#c06030" } },
  ],
  lights: [{ type: "point", position: [2, 3, 2], intensity: 20 }],
};

/** The SHA-256 of a tiny fixed render. Machines that agree on it can share a picture. */
export async function prove(tracer: Tracer): Promise<string> {
  const entry = "proof.json";
  const files = storedFiles([entry], async () => Buffer.from(JSON.stringify(SCENE)));
  const scene = await openScene({ entry, files, overrides: {} });
  const { pixels } = await tracer.trace(scene, 1, rectOf(scene.render));
  return createHash("sha256").update(pixels).digest("hex");
}
