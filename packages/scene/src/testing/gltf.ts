const COMPONENT_TYPES = {
  Int8Array: 5120,
  Uint8Array: 5121,
  Int16Array: 5122,
  Uint16Array: 5123,
  Uint32Array: 5125,
  Float32Array: 5126,
};

type Data = number[] | Int8Array | Uint8Array | Int16Array | Uint16Array | Uint32Array | Float32Array;

export const TRIANGLE = [0, 0, 0, 1, 0, 0, 0, 1, 0];

/** Writes glTF by hand. Accessor 0 is a triangle, which is the only mesh and node unless others are given. */
export class GltfBuilder {
  readonly accessors: Record<string, unknown>[] = [];
  readonly bufferViews: Record<string, unknown>[] = [];
  bytes = Buffer.alloc(0);

  constructor() {
    this.accessor("VEC3", TRIANGLE);
  }

  view(data: ArrayBufferView, extra = {}): number {
    const bytes = Buffer.from(data.buffer, data.byteOffset, data.byteLength);
    this.bufferViews.push({ buffer: 0, byteOffset: this.bytes.length, byteLength: bytes.length, ...extra });
    this.bytes = Buffer.concat([this.bytes, bytes, Buffer.alloc(-bytes.length & 3)]);
    return this.bufferViews.length - 1;
  }

  accessor(type: "SCALAR" | "VEC2" | "VEC3" | "VEC4" | "MAT4", data: Data, extra = {}): number {
    const array = Array.isArray(data) ? Float32Array.from(data) : data;
    const count = array.length / { SCALAR: 1, VEC2: 2, VEC3: 3, VEC4: 4, MAT4: 16 }[type];
    const componentType = COMPONENT_TYPES[array.constructor.name as keyof typeof COMPONENT_TYPES];
    return this.accessors.push({ bufferView: this.view(array), type, count, componentType, ...extra }) - 1;
  }

  /** A clip of one channel. */
  clip(
    node: number,
    path: string,
    times: number[],
    values: number[],
    { name = "clip", interpolation = "LINEAR" } = {},
  ) {
    const input = this.accessor("SCALAR", times, { min: [times[0]], max: [times.at(-1)] });
    const output = this.accessor(path === "weights" ? "SCALAR" : path === "rotation" ? "VEC4" : "VEC3", values);
    return { name, channels: [{ sampler: 0, target: { node, path } }], samplers: [{ input, output, interpolation }] };
  }

  /** With its data embedded. */
  gltf(rest: Record<string, unknown> = {}) {
    return {
      asset: { version: "2.0" },
      nodes: [{ mesh: 0 }],
      meshes: [{ primitives: [{ attributes: { POSITION: 0 }, material: rest.materials ? 0 : undefined }] }],
      accessors: this.accessors,
      bufferViews: this.bufferViews,
      buffers: [{ uri: `data:application/octet-stream;base64,${this.bytes.toString("base64")}` }],
      ...rest,
    };
  }

  glb(rest: Record<string, unknown> = {}): Buffer {
    const text = Buffer.from(JSON.stringify(this.gltf({ buffers: [{ byteLength: this.bytes.length }], ...rest })));
    const json = Buffer.concat([text, Buffer.alloc(-text.length & 3, " ")]);
    const words = (...values: number[]) => Buffer.from(Uint32Array.from(values).buffer);
    const head = [
      Buffer.from("glTF"),
      words(2, 28 + json.length + this.bytes.length, json.length),
      Buffer.from("JSON"),
    ];
    return Buffer.concat([...head, json, words(this.bytes.length), Buffer.from("BIN\0"), this.bytes]);
  }
}

/** The JSON that puts one image on the triangle. */
export const textured = (uri: string) => ({
  materials: [{ pbrMetallicRoughness: { baseColorTexture: { index: 0 } } }],
  textures: [{ source: 0 }],
  images: [{ uri }],
});
