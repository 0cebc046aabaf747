// Generated scenes, each of one glTF model and an environment, so that Cycles can render them too.
import type { SceneDescription, Vector } from "@rayfarm/scene";
import { PNG } from "pngjs";
import { hdr } from "../../packages/scene/src/testing/pictures.js";
import type { CliSandbox } from "../../test/cli/sandbox.js";
import { ball, GLASS, glossy, glowing, matte, Model, patch, type Surface } from "./model.js";

export interface Generated extends Pick<SceneDescription, "camera" | "render"> {
  model: Model;
  /** A colour, or the bytes of a Radiance picture. */
  sky: Vector | Buffer;
}

const NIGHT: Vector = [0, 0, 0];
const DAY: Vector = [0.6, 0.75, 1];

/** From 0 to 1, as if at random, and unrelated between strands. */
const spread = (index: number, strand: number): number => (index * index * Math.sqrt([2, 3, 5, 7, 11, 13][strand])) % 1;
const tint = (index: number): Vector => [
  0.15 + 0.75 * spread(index, 0),
  0.15 + 0.75 * spread(index, 1),
  0.15 + 0.75 * spread(index, 2),
];

function ballMesh(model: Model, material: object, rows = 24): number {
  return model.mesh({ shape: ball(), grid: [2 * rows, rows], material: model.material(material) });
}

function onGround(side: number, material = matte([0.5, 0.5, 0.5])): Model {
  const model = new Model();
  const shape = patch([-side / 2, 0, -side / 2], [0, 0, side], [side, 0, 0]);
  model.place(model.mesh({ shape, material: model.material(material) }));
  return model;
}

/** The walls of a room that stands on the origin: floor, ceiling, back, front, left and right. */
function walls(width: number, height: number, depth: number): Surface["shape"][] {
  const [x, y, z]: Vector[] = [
    [width, 0, 0],
    [0, height, 0],
    [0, 0, depth],
  ];
  const [left, back] = [-width / 2, -depth / 2];
  return [
    patch([left, 0, back], z, x),
    patch([left, height, back], x, z),
    patch([left, 0, back], x, y),
    patch([left, 0, -back], y, x),
    patch([left, 0, back], y, z),
    patch([-left, 0, back], z, y),
  ];
}

function closedBox(): Generated {
  const model = new Model();
  const colors: Record<number, Vector> = { 4: [0.65, 0.08, 0.06], 5: [0.12, 0.5, 0.15] };
  const sides = walls(3, 2, 5).map((shape, i) => ({
    shape,
    material: model.material(matte(colors[i] ?? [0.7, 0.7, 0.7])),
  }));
  const lamp = patch([-0.4, 1.99, -1.6], [0.8, 0, 0], [0, 0, 0.8]);
  model.place(model.mesh(...sides, { shape: lamp, material: model.material(glowing([1, 0.9, 0.7], 12)) }));
  model.place(ballMesh(model, GLASS, 40), [0.55, 0.451, -0.8], 0.45);
  model.place(ballMesh(model, glossy([0.9, 0.9, 0.9], 0.3, 1), 40), [-0.6, 0.5, -1.6], 0.5);
  return { model, sky: NIGHT, camera: { position: [0, 1, 2.3], lookAt: [0, 0.95, 0], fov: 40 } };
}

/** A field of one size, whatever the count. */
export function instancedBalls(count: number): Generated {
  const model = onGround(60);
  const kinds = Array.from({ length: 12 }, (_, i) =>
    ballMesh(model, i === 0 ? GLASS : i % 3 === 0 ? matte(tint(i)) : glossy(tint(i), 0.1 + i / 30, i % 2)),
  );
  const side = Math.ceil(Math.sqrt(count));
  const cell = 20 / side;
  for (let i = 0; i < count; i++) {
    const radius = cell * (0.2 + 0.15 * spread(i, 3));
    const [x, z] = [(i % side) + 0.3 * spread(i, 4), Math.floor(i / side) + 0.3 * spread(i, 5)];
    model.place(kinds[Math.floor(kinds.length * spread(i, 0))], [x * cell - 10, radius * 1.001, z * cell - 10], radius);
  }
  return { model, sky: DAY, camera: { position: [9, 3.5, 11], lookAt: [1, 0, 1], fov: 35 } };
}

export function denseMesh(triangles: number): Generated {
  const model = onGround(30);
  const coral = ball((longitude, polar) => {
    const ripple = (count: number): number => Math.sin(count * longitude) * Math.sin(count * polar);
    return 1 + Math.sin(polar) * (0.25 * ripple(5) + 0.06 * ripple(23) + 0.01 * ripple(90));
  });
  const rows = Math.ceil(Math.sqrt(triangles / 4));
  const material = model.material(glossy([0.7, 0.35, 0.2], 0.35));
  model.place(model.mesh({ shape: coral, grid: [2 * rows, rows], material }), [0, 1.05, 0]);
  model.sun([-1, -1.5, -0.6], 3);
  return { model, sky: [0.2, 0.25, 0.35], camera: { position: [0, 2, 4.2], lookAt: [0, 1, 0], fov: 38 } };
}

/** The turn is in the vertices, so that boards and slats lie across every axis of a bounding box. */
function windowRoom(): Generated {
  const model = new Model();
  const turn = ([x, y, z]: Vector): [number, number, number] => [0.8 * x + 0.6 * z, y, 0.8 * z - 0.6 * x];
  const [plaster, wood] = [matte([0.75, 0.72, 0.68]), glossy([0.45, 0.28, 0.14], 0.35)].map((one) =>
    model.material(one),
  );
  const [floor, ...others] = walls(5, 3, 7).slice(0, -1);
  const strip = (y: number, height: number, z = -3.5, depth = 7, tilt = 0): Surface => ({
    shape: patch([2.5, y, z], [0, 0, depth], [tilt, height, 0]),
    material: plaster,
  });
  const surfaces: Surface[] = [
    { shape: floor, grid: [1, 120], material: wood },
    ...others.map((shape) => ({ shape, material: plaster })),
    // The right wall, around its window.
    strip(0, 0.8),
    strip(2.6, 0.4),
    strip(0.8, 1.8, -3.5, 1),
    strip(0.8, 1.8, 1.5, 2),
    ...Array.from({ length: 30 }, (_, i) => strip(0.8 + 0.06 * i, 0.012, -2.5, 4, 0.03)),
    // A screen of laths that leans on the left wall.
    ...Array.from({ length: 200 }, (_, i) => ({
      shape: patch([-1.5, 0, -3.4 + 0.02 * i], [-1, 2.8, 1.5], [0, 0, 0.01]),
      material: wood,
    })),
  ];
  model.place(model.mesh(...surfaces.map((one): Surface => ({ ...one, shape: (u, v) => turn(one.shape(u, v)) }))));
  model.place(ballMesh(model, glossy([0.2, 0.3, 0.6], 0.3)), turn([0.4, 0.5, -1.5]), 0.5);
  model.sun(turn([-1, -0.7, -0.2]), 8);
  const camera = { position: turn([-0.5, 1.5, 3.2]), lookAt: turn([0.3, 1.2, -2]), fov: 55 };
  return { model, sky: [2, 2.4, 3], camera, render: { maxBounces: 12 } };
}

function manyLights(): Generated {
  const model = onGround(40, glossy([0.4, 0.4, 0.4], 0.4));
  const lamps = Array.from({ length: 8 }, (_, i) => ballMesh(model, glowing(tint(i), 20 + 10 * i), 4));
  const stone = ballMesh(model, matte([0.7, 0.7, 0.7]));
  const scatter = (i: number, height: number): Vector => [30 * spread(i, 3) - 15, height, 30 * spread(i, 4) - 15];
  for (let i = 0; i < 600; i++) model.place(lamps[i % lamps.length], scatter(i, 0.3 + 1.5 * spread(i, 5)), 0.04);
  for (let i = 600; i < 750; i++) model.place(stone, scatter(i, 0.5), 0.5);
  return { model, sky: NIGHT, camera: { position: [0, 6, 15], lookAt: [0, 0, 4], fov: 40 }, render: { maxBounces: 4 } };
}

type Painter = (u: number, v: number) => readonly number[];

function paint(width: number, height: number, painter: Painter): Buffer {
  const bytes = Buffer.alloc(4 * width * height, 255);
  for (let i = 0; i < width * height; i++)
    bytes.set(painter((i % width) / width, Math.floor(i / width) / height), 4 * i);
  return bytes;
}

/** A blue sky over dark ground, with a small bright sun. */
function skyMap(height: number): Buffer {
  const pixels = paint(2 * height, height, (u, v) => {
    const isSun = Math.hypot(2 * (u - 0.65), v - 0.25) < 0.015;
    const color = isSun ? [900, 800, 600] : v < 0.5 ? [0.2 + v, 0.35 + 0.8 * v, 0.8] : [0.15, 0.12, 0.1];
    const exponent = Math.floor(Math.log2(Math.max(...color))) + 1;
    return [...color.map((value) => value * 2 ** (8 - exponent)), exponent + 128];
  });
  return Buffer.concat([hdr(`-Y ${height} +X ${2 * height}`, []), pixels]);
}

function texturedObject(side: number): Generated {
  const model = onGround(8);
  const texture = (painter: Painter): object => {
    const png = Object.assign(new PNG({ width: side, height: side }), { data: paint(side, side, painter) });
    return model.texture(PNG.sync.write(png));
  };
  const tile = (u: number, v: number): number => Math.floor(24 * u) + 24 * Math.floor(12 * v);
  const grain = (u: number, v: number): number => 0.85 + 0.15 * Math.sin(700 * u + 9 * Math.sin(300 * v));
  const material = model.material({
    pbrMetallicRoughness: {
      baseColorTexture: texture((u, v) => tint(tile(u, v)).map((value) => 255 * value * grain(u, v))),
      metallicRoughnessTexture: texture((u, v) => [0, 50 + 150 * spread(tile(u, v), 3), tile(u, v) % 5 ? 0 : 255]),
    },
    normalTexture: texture((u, v) => [
      128 + 25 * Math.sin(96 * Math.PI * u),
      128 + 25 * Math.sin(48 * Math.PI * v),
      250,
    ]),
  });
  const gourd = ball((longitude, polar) => 1 + 0.08 * Math.sin(polar) * Math.cos(8 * longitude));
  model.place(model.mesh({ shape: gourd, grid: [200, 100], material, textured: true }), [0, 1, 0]);
  return { model, sky: skyMap(side / 4), camera: { position: [0, 1.8, 4], lookAt: [0, 0.95, 0], fov: 36 } };
}

export const SCENES: Record<string, (quick: boolean) => Generated> = {
  box: closedBox,
  balls: (quick) => instancedBalls(quick ? 50 : 500),
  dense: (quick) => denseMesh(quick ? 10_000 : 800_000),
  room: windowRoom,
  lights: manyLights,
  textured: (quick) => texturedObject(quick ? 256 : 2048),
};

/** Gives the scene file's path. */
export function writeScene(sandbox: CliSandbox, name: string, { model, sky, ...view }: Generated): string {
  sandbox.write(`${name}.glb`, model.glb());
  const isMap = Buffer.isBuffer(sky);
  if (isMap) sandbox.write(`${name}.hdr`, sky);
  const environment = isMap ? { type: "image", file: `${name}.hdr` } : { type: "color", color: sky };
  sandbox.write(`${name}.json`, { ...view, environment, objects: [{ type: "model", file: `${name}.glb` }] });
  return sandbox.path(`${name}.json`);
}
