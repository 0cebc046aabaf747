import { checkLimit, LIMITS } from "../../limits.js";
import { getOrInsert } from "../../cache.js";
import { meshoptOf, type GltfFile } from "./file.js";
import type { GltfAccessor } from "./schema.js";

export type Numbers = Int8Array | Uint8Array | Int16Array | Uint16Array | Uint32Array | Float32Array;

type NumbersType = {
  new (buffer: ArrayBufferLike, offset: number, length: number): Numbers;
  BYTES_PER_ELEMENT: number;
};

/** Each component type's array, and the value that stands for 1 when it is normalized. */
const COMPONENTS: Record<GltfAccessor["componentType"], [NumbersType, number]> = {
  5120: [Int8Array, 127],
  5121: [Uint8Array, 255],
  5122: [Int16Array, 32_767],
  5123: [Uint16Array, 65_535],
  5125: [Uint32Array, 4_294_967_295],
  5126: [Float32Array, 1],
};

export const SIZES = { SCALAR: 1, VEC2: 2, VEC3: 3, VEC4: 4, MAT2: 4, MAT3: 9, MAT4: 16 };

/** A file's accessors as typed arrays, which must not be changed. Those with equal contents are one array. */
export class Accessors {
  private readonly asFloats = new Map<number, Float32Array>();
  private readonly asIndices = new Map<number, Uint32Array>();
  private readonly byFingerprint = new Map<string, Numbers[]>();

  private constructor(
    private readonly file: GltfFile,
    private readonly arrays: Numbers[],
  ) {}

  /** Most files store plain arrays, which are used where they lie. glTF-Transform unpacks the others. */
  static async read(file: GltfFile): Promise<Accessors> {
    const { accessors, bufferViews } = file.json;
    const views = [];
    for (let i = 0; i < bufferViews.length; i++) views.push(await file.view(i));
    checkSizes(file);
    const plain: Numbers[] = [];
    for (const accessor of accessors) {
      const array = plainArray(file, accessor, views);
      if (!array) return new Accessors(file, await (await import("./unpack.js")).unpackAccessors(file));
      plain.push(array);
    }
    return new Accessors(file, plain);
  }

  /** `use` says what the accessor is for, in case it is not of one of the `types`. */
  floats(index: number, use: string, ...types: GltfAccessor["type"][]): Float32Array {
    const { componentType, normalized } = this.checked(index, use, types);
    return getOrInsert(this.asFloats, index, () => {
      const array = this.arrays[index];
      if (array instanceof Float32Array) return this.shared(array);
      const floats = new Float32Array(array);
      const one = COMPONENTS[componentType][1];
      if (normalized) for (let i = 0; i < floats.length; i++) floats[i] = Math.max(floats[i] / one, -1);
      return this.shared(floats);
    });
  }

  indices(index: number): Uint32Array {
    this.checked(index, "indices", ["SCALAR"]);
    const array = this.arrays[index];
    return getOrInsert(this.asIndices, index, () =>
      this.shared(array instanceof Uint32Array ? array : new Uint32Array(array)),
    );
  }

  private checked(index: number, use: string, types: GltfAccessor["type"][]): GltfAccessor {
    const accessor = this.file.get("accessors", index);
    if (types.includes(accessor.type)) return accessor;
    throw this.file.damaged(`accessors[${index}] is ${accessor.type}, but ${use} should be ${types.join(" or ")}.`);
  }

  /** Exporters often write a copy of a mesh for each use. Only the last few lookalikes are compared in full. */
  private shared<Array extends Numbers>(array: Array): Array {
    const samples = [0, 1, 2, 3, 4, 5, 6].map((i) => array[Math.floor((i * array.length) / 7)]);
    const key = `${array.constructor.name} ${array.length} ${samples.join()}`;
    const lookalikes = getOrInsert(this.byFingerprint, key, (): Numbers[] => []);
    const bytesOf = (numbers: Numbers): Buffer => Buffer.from(numbers.buffer, numbers.byteOffset, numbers.byteLength);
    const twin = lookalikes.slice(-4).find((other) => bytesOf(other).equals(bytesOf(array)));
    if (!twin) lookalikes.push(array);
    return (twin as Array | undefined) ?? array;
  }
}

function plainArray(file: GltfFile, accessor: GltfAccessor, views: Buffer[]): Numbers | undefined {
  if (accessor.bufferView === undefined || accessor.sparse) return undefined;
  const [Type] = COMPONENTS[accessor.componentType];
  const size = SIZES[accessor.type];
  const view = file.json.bufferViews[accessor.bufferView];
  const { buffer, byteOffset } = views[accessor.bufferView];
  const start = byteOffset + accessor.byteOffset;
  const isPacked = (view.byteStride || size * Type.BYTES_PER_ELEMENT) === size * Type.BYTES_PER_ELEMENT;
  if (meshoptOf(view) || !isPacked || start % Type.BYTES_PER_ELEMENT !== 0) return undefined;
  return new Type(buffer, start, accessor.count * size);
}

/** Checks that every accessor lies within its view, and that all of them together can be held. */
function checkSizes(file: GltfFile): void {
  let total = 0;
  for (const view of file.json.bufferViews) {
    const packed = meshoptOf(view);
    if (packed) total += view.byteLength = packed.count * packed.byteStride;
  }
  file.json.accessors.forEach((accessor, i) => {
    const checkWithin = (
      start: { bufferView?: number; byteOffset: number },
      count: number,
      itemBytes: number,
    ): void => {
      if (start.bufferView === undefined || count === 0) return;
      const { byteLength, byteStride } = file.get("bufferViews", start.bufferView);
      if (start.byteOffset + (count - 1) * (byteStride || itemBytes) + itemBytes > byteLength) {
        throw file.damaged(`accessors[${i}] runs past the end of bufferViews[${start.bufferView}].`);
      }
    };
    const { count, sparse } = accessor;
    const itemBytes = SIZES[accessor.type] * COMPONENTS[accessor.componentType][0].BYTES_PER_ELEMENT;
    if (accessor.bufferView !== undefined) file.get("bufferViews", accessor.bufferView);
    checkLimit(`${file.label}: accessors[${i}]`, count, "items", LIMITS.vertices);
    checkWithin(accessor, count, itemBytes);
    if (sparse) {
      checkWithin(sparse.indices, sparse.count, COMPONENTS[sparse.indices.componentType][0].BYTES_PER_ELEMENT);
      checkWithin(sparse.values, sparse.count, itemBytes);
    }
    total += count * itemBytes;
  });
  checkLimit(file.label, total, "bytes of arrays", LIMITS.decodedBytes);
}
