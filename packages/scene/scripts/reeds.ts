/** Writes examples/reeds.glb: a row of skinned reeds with glowing tips, which sway out of step. */
import { writeFileSync } from "node:fs";
import { GltfBuilder } from "../src/testing/gltf.js";

const [REEDS, JOINTS, HEIGHT, SPOKES] = [13, 5, 2.6, 12];
const GLOWS = [
  [1, 0.25, 0.05],
  [1, 0.62, 0.12],
  [0.1, 0.65, 1],
  [1, 0.12, 0.3],
];

const builder = new GltfBuilder();
const range = (count: number): number[] => Array.from({ length: count }, (_, i) => i);

/** Turns an outline about the y axis. Each of its points is a radius, a height, and how far its normal points up. */
function lathe(outline: number[][]): object {
  const points = outline.flatMap(([radius, y, up]) =>
    range(SPOKES).map((spoke) => {
      const [x, z] = [Math.sin, Math.cos].map((wave) => wave((2 * Math.PI * spoke) / SPOKES));
      const [out, along] = [Math.sqrt(1 - up * up), Math.max(0, Math.min((JOINTS * y) / HEIGHT - 0.5, JOINTS - 1))];
      return { position: [radius * x, y, radius * z], normal: [out * x, up, out * z], along };
    }),
  );
  const indices = range(points.length - SPOKES).flatMap((here) => {
    const next = here - (here % SPOKES) + ((here + 1) % SPOKES);
    return [here, next, next + SPOKES, here, next + SPOKES, here + SPOKES];
  });
  const joints = points.flatMap(({ along }) => [Math.floor(along), along % 1 ? Math.ceil(along) : 0, 0, 0]);
  const attributes = {
    POSITION: builder.accessor(
      "VEC3",
      points.flatMap(({ position }) => position),
    ),
    NORMAL: builder.accessor(
      "VEC3",
      points.flatMap(({ normal }) => normal),
    ),
    JOINTS_0: builder.accessor("VEC4", Uint8Array.from(joints)),
    WEIGHTS_0: builder.accessor(
      "VEC4",
      points.flatMap(({ along }) => [1 - (along % 1), along % 1, 0, 0]),
    ),
  };
  return { attributes, indices: builder.accessor("SCALAR", Uint16Array.from(indices)) };
}

const ball = (radius: number, y: number): object =>
  lathe(
    range(9).map((i) => [
      radius * Math.sin((Math.PI * i) / 8),
      y - radius * Math.cos((Math.PI * i) / 8),
      -Math.cos((Math.PI * i) / 8),
    ]),
  );
const stem = lathe(
  range(21).map((i) => [0.035 + 0.15 / (1 + i * i) - 0.0008 * i, (HEIGHT * i) / 20, 1 / (1.3 + i * i)]),
);
const tip = ball(0.075, HEIGHT);

const bone = HEIGHT / JOINTS;
const binds = range(JOINTS).flatMap((joint) => [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -joint * bone, 0, 1]);
const inverseBindMatrices = builder.accessor("MAT4", binds);
/** Seconds, for one sway. */
const times = range(25).map((key) => key / 12);
const input = builder.accessor("SCALAR", times, { min: [0], max: [2] });

const nodes = range(REEDS).flatMap((reed) =>
  range(JOINTS).map((joint) => ({
    translation: joint > 0 ? [0, bone, 0] : [0.46 * (reed - (REEDS - 1) / 2), 0, 0.9 * Math.sin(2.4 * reed)],
    scale: joint > 0 ? undefined : range(3).map(() => 0.85 + 0.3 * Math.cos(2.4 * reed + 1)),
    children: joint + 1 < JOINTS ? [reed * JOINTS + joint + 1] : undefined,
  })),
);
const samplers = nodes.map((_, node) => {
  const [reed, joint] = [Math.floor(node / JOINTS), node % JOINTS];
  const angles = times.map(
    (time) => 0.075 * joint * Math.sin(Math.PI * time + 1.9 * reed) - 0.008 * joint * (reed - 6),
  );
  return {
    input,
    output: builder.accessor(
      "VEC4",
      angles.flatMap((angle) => [0, 0, Math.sin(angle), Math.cos(angle)]),
    ),
  };
});

const glb = builder.glb({
  nodes: [...nodes, ...range(REEDS).map((reed) => ({ mesh: reed % GLOWS.length, skin: reed }))],
  skins: range(REEDS).map((reed) => ({
    joints: range(JOINTS).map((joint) => reed * JOINTS + joint),
    inverseBindMatrices,
  })),
  meshes: GLOWS.map((_, glow) => ({
    primitives: [
      { ...stem, material: GLOWS.length },
      { ...tip, material: glow },
    ],
  })),
  materials: [
    ...GLOWS.map((emissiveFactor) => ({
      emissiveFactor,
      extensions: { KHR_materials_emissive_strength: { emissiveStrength: 14 } },
    })),
    { pbrMetallicRoughness: { baseColorFactor: [0.85, 0.8, 0.7, 1], metallicFactor: 0, roughnessFactor: 0.35 } },
  ],
  animations: [{ samplers, channels: nodes.map((_, node) => ({ sampler: node, target: { node, path: "rotation" } })) }],
  extensionsUsed: ["KHR_materials_emissive_strength"],
});
writeFileSync(new URL("../../../examples/reeds.glb", import.meta.url), glb);
