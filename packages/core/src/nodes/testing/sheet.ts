/**
 * A picture that Cycles and the tracer can both render: a row for each graph, and in each pixel one triangle, turned and
 * scaled in its own way. Only the camera sees the triangles, so none lights or shades another.
 */
import type { Frame, Image, Matrix, Mesh, Vector } from "@rayfarm/scene/frame";
import { lookAlong, normalize, rotation, scaling, translation } from "@rayfarm/scene/math";
import { chain, frameOf, sun } from "../../testing/frames.js";
import { graphOf, type Nodes } from "./graphs.js";

export interface GraphCase {
  name: string;
  nodes: Nodes;
  displacement?: string;
  /** The one major version of Blender that has this, or that is followed where the two differ. */
  blender?: 4 | 5;
  /** In place of the sheet's. */
  tolerance?: number;
}

/** By case: red, green and blue at each of its pixels. */
export const SHEET_VALUES = new URL("cycles-sheets.json", import.meta.url);

/** Degrees about x, y and z, from facing the camera. The last three show their backs. */
const TURNS = [
  [5, 10, 0],
  [35, -10, 40],
  [-20, 45, 100],
  [-60, 15, 200],
  [10, -72, 310],
  [170, 20, 20],
  [150, -15, 130],
  [20, 125, 250],
];

export const COLUMNS = TURNS.length;
/** Every sheet has this many rows, so that a row's place alone decides its rays. */
const ROWS = 32;

const TAN_HALF_FOV = 0.2;
const CAMERA = lookAlong([3, -4, 2], normalize([-0.5, 0.8, -0.3]), [0, 0, 1]);

const TRIANGLE = {
  positions: [-0.3, -0.25, 0.02, 0.35, -0.2, -0.03, 0.02, 0.4, 0.05],
  normals: [normalize([-0.1, -0.1, 1]), normalize([0.2, 0, 1]), normalize([0, 0.15, 1])].flat(),
  uv: [-3, -2.5, 4, -1.5, 0.5, 4.5],
  colors: [1, 0.2, 0, 1, 0, 1, 0.3, 0.2, 0.1, 0, 1, 0.6],
  attributes: {
    tiles: [-0.5, -0.5, 3.2, -0.2, 1, 2.6],
    warmth: [0.2, 1.5, -0.4],
    wind: [1, 2, 3, 0, -1, 0.5, 2, 2, -2],
  },
};

const OBJECT = { color: [0.9, 0.5, 0.2, 0.7], index: [7], tint: [0.1, 0.2, 0.6] };

const texels = (count: number, most: number, seed: number): number[] =>
  Array.from(
    { length: count },
    (_, i) => Math.round((((i + seed) * (i + 7) * 37) % 101) * (most / 100)) / (most === 400 ? 100 : 1),
  );

/** From the top row down. The floats run up to 4. */
const IMAGES = {
  "rgb.png": { width: 5, height: 4, channels: 3, depth: 8, pixels: texels(60, 255, 1) },
  "rgba.png": { width: 3, height: 4, channels: 4, depth: 8, pixels: texels(48, 255, 2) },
  "dark.png": {
    width: 3,
    height: 2,
    channels: 4,
    depth: 8,
    pixels: texels(24, 127, 2).map((value, at) => value + (at % 4 === 3 ? 128 : 0)),
  },
  "deep.png": { width: 4, height: 3, channels: 4, depth: 16, pixels: texels(48, 65535, 3) },
  "float.exr": { width: 4, height: 2, channels: 3, depth: 32, pixels: texels(24, 400, 4) },
  "tile.1001.png": { width: 2, height: 2, channels: 3, depth: 8, pixels: texels(12, 255, 5) },
  "tile.1002.png": { width: 3, height: 2, channels: 3, depth: 8, pixels: texels(18, 255, 6) },
  "tile.1012.png": { width: 2, height: 3, channels: 3, depth: 8, pixels: texels(18, 255, 7) },
} as const;

const SUNS: { toward: Vector; color: Vector }[] = [
  { toward: normalize([0.2, -0.8, 0.7]), color: [2, 1, 0.5] },
  { toward: normalize([-0.7, 0.6, 0.1]), color: [0.3, 1, 1.5] },
];
const SKY = { bottom: [1, 0.6, 0.1], top: [0.1, 0.5, 1] } as const;

function placeOf(column: number, row: number): Matrix {
  const depth = 6 + 0.3 * column;
  const pixel = (2 * TAN_HALF_FOV * depth) / ROWS;
  const [x, y, z] = TURNS[column];
  const middle: Vector = [(column + 0.5 - COLUMNS / 2) * pixel, (ROWS / 2 - row - 0.5) * pixel, -depth];
  return chain(
    CAMERA,
    lookAlong(middle, normalize(middle), [0, 1, 0]),
    rotation([1, 0, 0], x),
    rotation([0, 1, 0], y),
    rotation([0, 0, 1], z),
    scaling([pixel * (column === 2 ? -1 : 1), pixel * 0.8, pixel * 1.2]),
    translation([0.015 * ((column * 3) % 8) - 0.07, 0.02 * ((column * 5) % 8) - 0.04, -0.013]),
  );
}

/** `lit` sheets are of shaders, on flat triangles under two suns and a sky. The others only emit. */
export function describeSheet(cases: readonly GraphCase[], lit: boolean) {
  const rows = cases.map((one, row) => ({ ...one, places: TURNS.map((_, column) => placeOf(column, row)) }));
  const scene = { triangle: TRIANGLE, object: OBJECT, images: IMAGES, suns: SUNS, sky: SKY };
  return { ...scene, rows, lit, width: COLUMNS, height: ROWS, camera: CAMERA, tanHalfFov: TAN_HALF_FOV };
}

export const inSheets = <T>(cases: readonly T[]): T[][] =>
  Array.from({ length: Math.ceil(cases.length / ROWS) }, (_, sheet) => cases.slice(sheet * ROWS, (sheet + 1) * ROWS));

const images = Object.entries(IMAGES).map(([file, { width, height, channels, depth, pixels }]): [string, Image] => {
  const Pixels = { 8: Uint8Array, 16: Uint16Array, 32: Float32Array }[depth];
  return [
    file,
    {
      width,
      height,
      depth,
      hasAlpha: channels === 4,
      decode: () => Promise.resolve({ channels, pixels: new Pixels(pixels) }),
    },
  ];
});

export async function sheetFrame(cases: readonly GraphCase[], lit: boolean, samples: number): Promise<Frame> {
  const { positions, normals, uv, colors, attributes } = TRIANGLE;
  const shape: Mesh = {
    type: "mesh",
    positions: new Float32Array(positions),
    indices: new Uint32Array([0, 1, 2]),
    normals: lit ? undefined : new Float32Array(normals),
    uv0: new Float32Array(uv.map((value, index) => (index % 2 === 0 ? value : 1 - value))),
    colors: new Float32Array(colors),
    attributes: Object.fromEntries(
      Object.entries(attributes).map(([name, values]) => [name, new Float32Array(values)]),
    ),
  };
  const rows = describeSheet(cases, lit).rows.map(async ({ nodes, displacement, places }) => {
    const material = await graphOf(nodes, { displacement, emissionSampling: false }, Object.fromEntries(images));
    const object = { parts: [{ shape, material }], id: 1, visibleTo: ["camera"] as const, attributes: OBJECT };
    // Objects that are animated stay instances, and the others are copied into the world's space.
    return places.map((transform, column) => ({ ...object, transform, animated: column % 2 === 1 }));
  });
  return frameOf({
    instances: (await Promise.all(rows)).flat(),
    camera: { type: "perspective", transform: CAMERA, tanHalfFov: TAN_HALF_FOV },
    ...(lit && {
      lights: SUNS.map(({ toward, color }) => sun(toward, color)),
      environment: { type: "gradient", ...SKY },
    }),
    width: COLUMNS,
    height: ROWS,
    samples,
    maxBounces: 2,
    filterWidth: 1e-5,
  });
}
