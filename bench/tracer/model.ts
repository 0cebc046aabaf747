// Builds the glTF models of the generated scenes.
import type { Vector } from "@rayfarm/scene";
import { cross, normalize, subtract } from "@rayfarm/scene/math";
import { GltfBuilder } from "../../packages/scene/src/testing/gltf.js";

/** A point of a surface, for u and v from 0 to 1. The outside is where ∂u × ∂v points. */
export type Shape = (u: number, v: number) => Vector;

export interface Surface {
  shape: Shape;
  /** How many quads lie along u and along v. */
  grid?: [number, number];
  material: number;
  textured?: boolean;
}

export const patch =
  (corner: Vector, a: Vector, b: Vector): Shape =>
  (u, v) => [corner[0] + u * a[0] + v * b[0], corner[1] + u * a[1] + v * b[1], corner[2] + u * a[2] + v * b[2]];

/** Around the origin, with a radius that may depend on the longitude and the angle from the pole. */
export const ball =
  (radiusAt: (longitude: number, polar: number) => number = () => 1): Shape =>
  (u, v) => {
    const [longitude, polar] = [2 * Math.PI * u, Math.PI * v];
    const radius = radiusAt(longitude, polar);
    const ring = radius * Math.sin(polar);
    return [ring * Math.cos(longitude), radius * Math.cos(polar), ring * Math.sin(longitude)];
  };

export const matte = (color: Vector): object => ({
  pbrMetallicRoughness: { baseColorFactor: [...color, 1], metallicFactor: 0 },
  extensions: { KHR_materials_specular: { specularFactor: 0 } },
});

export const glossy = (color: Vector, roughnessFactor: number, metallicFactor = 0): object => ({
  pbrMetallicRoughness: { baseColorFactor: [...color, 1], metallicFactor, roughnessFactor },
});

export const glowing = (emissiveFactor: Vector, emissiveStrength: number): object => ({
  pbrMetallicRoughness: { baseColorFactor: [0, 0, 0, 1], metallicFactor: 0 },
  emissiveFactor,
  extensions: { KHR_materials_specular: { specularFactor: 0 }, KHR_materials_emissive_strength: { emissiveStrength } },
});

export const GLASS = {
  ...glossy([1, 1, 1], 0),
  extensions: { KHR_materials_transmission: { transmissionFactor: 1 }, KHR_materials_volume: { thicknessFactor: 1 } },
};

const EXTENSIONS = [
  "KHR_lights_punctual",
  ...["specular", "emissive_strength", "transmission", "volume"].map((name) => `KHR_materials_${name}`),
];

/** The step in u and v over which a normal is measured. */
const STEP = 1e-6;

function normalOf(shape: Shape, u: number, v: number): Vector {
  // A pole has no tangent along u, but a point just beside it has.
  const inside = STEP + v * (1 - 3 * STEP);
  const point = shape(u, inside);
  const [alongU, alongV] = [shape(u + STEP, inside), shape(u, inside + STEP)];
  return normalize(cross(normalize(subtract(alongU, point)), normalize(subtract(alongV, point))));
}

export class Model {
  readonly #builder = new GltfBuilder();
  readonly #materials: object[] = [];
  readonly #meshes: object[] = [];
  readonly #nodes: object[] = [];
  readonly #images: object[] = [];
  readonly #lights: object[] = [];

  material(material: object): number {
    return this.#materials.push(material) - 1;
  }

  texture(png: Uint8Array): { index: number } {
    return { index: this.#images.push({ bufferView: this.#builder.view(png), mimeType: "image/png" }) - 1 };
  }

  mesh(...surfaces: Surface[]): number {
    return this.#meshes.push({ primitives: surfaces.map((surface) => this.#primitive(surface)) }) - 1;
  }

  place(mesh: number, translation: Vector = [0, 0, 0], size = 1): void {
    this.#nodes.push({ mesh, translation, scale: [size, size, size] });
  }

  /** Its light travels along `direction`. */
  sun(direction: Vector, intensity: number): void {
    // The shortest turn from a light's own axis, −z.
    const [x, y, z] = normalize(direction);
    const rotation = [y, -x, 0, 1 - z].map((part) => part / Math.sqrt(2 - 2 * z));
    const light = this.#lights.push({ type: "directional", intensity }) - 1;
    this.#nodes.push({ rotation, extensions: { KHR_lights_punctual: { light } } });
  }

  glb(): Buffer {
    const images = this.#images;
    return this.#builder.glb({
      extensionsUsed: EXTENSIONS,
      scene: 0,
      scenes: [{ nodes: [...this.#nodes.keys()] }],
      nodes: this.#nodes,
      meshes: this.#meshes,
      materials: this.#materials,
      ...(images.length > 0 && { images, textures: images.map((_, source) => ({ source })) }),
      ...(this.#lights.length > 0 && { extensions: { KHR_lights_punctual: { lights: this.#lights } } }),
    });
  }

  #primitive({ shape, grid: [columns, rows] = [1, 1], material, textured }: Surface): object {
    const stride = columns + 1;
    const count = stride * (rows + 1);
    const [positions, normals, uvs] = [3, 3, 2].map((width) => new Float32Array(width * count));
    const indices = new Uint32Array(6 * columns * rows);
    const [min, max] = [Infinity, -Infinity].map((bound) => [bound, bound, bound]);
    for (let i = 0, out = 0; i < count; i++) {
      const [u, v] = [(i % stride) / columns, Math.floor(i / stride) / rows];
      positions.set(shape(u, v), 3 * i);
      normals.set(normalOf(shape, u, v), 3 * i);
      uvs.set([u, v], 2 * i);
      for (let axis = 0; axis < 3; axis++) {
        min[axis] = Math.min(min[axis], positions[3 * i + axis]);
        max[axis] = Math.max(max[axis], positions[3 * i + axis]);
      }
      if (u === 0 || v === 0) continue;
      indices.set([i - stride - 1, i - stride, i, i - stride - 1, i, i - 1], out);
      out += 6;
    }
    const attributes = {
      POSITION: this.#builder.accessor("VEC3", positions, { min, max }),
      NORMAL: this.#builder.accessor("VEC3", normals),
      ...(textured && { TEXCOORD_0: this.#builder.accessor("VEC2", uvs) }),
    };
    return { attributes, indices: this.#builder.accessor("SCALAR", indices), material };
  }
}
