import type { SceneDescription } from "@rayfarm/scene";

type SceneObject = NonNullable<SceneDescription["objects"]>[number];
type Material = SceneObject["material"];

const MATERIALS: Material[] = [
  { type: "pbr", color: { type: "checker", even: [0.8, 0.7, 0.5], odd: [0.1, 0.3, 0.2], repeat: [24, 12] } },
  { type: "glass" },
  { type: "pbr", color: [0.95, 0.7, 0.4], metallic: 1, roughness: 0.3 },
  { type: "pbr", color: [0.6, 0.05, 0.05], clearcoat: 1 },
  { type: "glass", roughness: 0.3 },
];

const balls = MATERIALS.map((material, i): SceneObject => ({
  type: "sphere",
  center: [(i - 2) * 1.6, 0.8, i % 2 === 0 ? -0.6 : 0.9],
  radius: 0.8,
  material,
}));

const floor: SceneObject = {
  type: "quad",
  scale: 14,
  material: { type: "pbr", color: { type: "checker", even: 0.6, odd: 0.3, repeat: 40 }, roughness: 0.4 },
};

const walls: SceneObject = {
  type: "box",
  scale: [12, 5, 14],
  translate: [0, 2.49, 0],
  material: { type: "lambertian" },
};

const lamps = Array.from({ length: 40 }, (_, i): SceneObject => ({
  type: "sphere",
  center: [((i * 7) % 11) - 5, 0.3 + (i % 4) * 0.7, -2 - (i % 3)],
  radius: 0.1,
  material: { type: "emissive", color: [0.2 + (i % 2), 0.2 + (i % 3) / 2, 0.2 + (i % 5) / 4], intensity: 25 },
}));

const view: SceneDescription = {
  render: { width: 640, height: 360 },
  camera: { position: [0, 3, 6.5], lookAt: [0, 0.7, 0], fov: 42 },
};
const night = { type: "color", color: 0 } as const;

/** Three kinds of noise: a sky's, that of light which has bounced, and that of choosing among lamps. */
export const GENERATED_SCENES: Record<string, SceneDescription> = {
  studio: { ...view, objects: [floor, ...balls] },
  room: {
    ...view,
    environment: night,
    objects: [
      floor,
      walls,
      ...balls,
      { type: "quad", scale: 1.5, translate: [-3, 4.9, 1], material: { type: "emissive", intensity: 30 } },
    ],
  },
  lamps: { ...view, environment: night, objects: [floor, ...balls, ...lamps] },
};
