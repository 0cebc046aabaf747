import { type Float, type Int, type IntLike, type Vec3, variable, vec3, when, WORD } from "@rayfarm/jit";
import type { Matrix } from "@rayfarm/scene/frame";
import type { Arena, Heap } from "../runtime/heap.js";
import { AffineRows, Instance, TO_LOCAL, TO_WORLD } from "./layout.js";

/** A staged affine map. */
export class Affine {
  constructor(
    readonly rows: readonly Vec3[],
    readonly translation: Vec3,
  ) {}

  static at(address: IntLike, offset = 0): Affine {
    const { x, y, z, dx, dy, dz } = AffineRows.at(address, offset).read();
    return new Affine([x, y, z], vec3(dx, dy, dz));
  }

  /** Blends evenly spaced keys, for a time from 0 up to 1. */
  static between(keys: Int, intervals: Float, time: Float): Affine {
    const position = time.mul(intervals);
    const index = position.floor().min(intervals.sub(1)).max(0);
    const address = keys.add(index.toInt().mul(AffineRows.size));
    const [from, to, t] = [Affine.at(address), Affine.at(address, AffineRows.size), position.sub(index)];
    return new Affine(
      from.rows.map((row, i) => row.mix(to.rows[i], t)),
      from.translation.mix(to.translation, t),
    );
  }

  direction(vector: Vec3): Vec3 {
    const [x, y, z] = this.rows.map((row) => row.dot(vector));
    return vec3(x, y, z);
  }

  /** By the transpose, which is how the inverse map takes normals. */
  transposed({ x, y, z }: Vec3): Vec3 {
    return this.rows[0].mul(x).add(this.rows[1].mul(y)).add(this.rows[2].mul(z));
  }

  point(point: Vec3): Vec3 {
    return this.direction(point).add(this.translation);
  }

  determinant(): Float {
    const [x, y, z] = this.rows;
    return x.dot(y.cross(z));
  }

  /** The map for normals: the inverse's transpose. It keeps them pointing out of a mirrored solid. */
  forNormals(): Affine {
    const [x, y, z] = this.rows;
    const scale = this.determinant().reciprocal();
    return new Affine([y.cross(z).mul(scale), z.cross(x).mul(scale), x.cross(y).mul(scale)], vec3(0));
  }

  inverse(): Affine {
    const [x, y, z] = this.forNormals().rows;
    const linear = new Affine([vec3(x.x, y.x, z.x), vec3(x.y, y.y, z.y), vec3(x.z, y.z, z.z)], vec3(0));
    return new Affine(linear.rows, linear.direction(this.translation).neg());
  }

  /** Bounds each coordinate that is met while mapping points within ±`reach`. */
  reach(reach: Vec3): Vec3 {
    return new Affine(
      this.rows.map((row) => row.abs()),
      this.translation.abs(),
    ).point(reach);
  }
}

export function writeMatrix(heap: Heap, address: number, matrix: Matrix): void {
  heap.floats.set(matrix, address / WORD);
}

/** For `Affine.between`. */
export function storeKeys(arena: Arena, keys: readonly Matrix[]): number {
  const address = arena.allocate(keys.length * AffineRows.size);
  keys.forEach((key, index) => writeMatrix(arena.heap, address + index * AffineRows.size, key));
  return address;
}

/** `time` is absent if nothing in the scene is blurred by motion. */
function mapAt(instances: Int, offset: number, time: Float | undefined, fromKeys: (map: Affine) => Affine): Affine {
  const still = Affine.at(instances, offset);
  if (time === undefined) return still;
  const parts = [...still.rows, still.translation].map((part) => variable(part));
  const { keys, intervals } = Instance.at(instances).read("keys", "intervals");
  when(keys.ne(0), () => {
    const { rows, translation } = fromKeys(Affine.between(keys, intervals, time));
    [...rows, translation].forEach((part, index) => parts[index].set(part));
  });
  const [x, y, z, translation] = parts.map((part) => part.get());
  return new Affine([x, y, z], translation);
}

export function toWorldAt(instances: Int, time: Float | undefined): Affine {
  return mapAt(instances, TO_WORLD, time, (map) => map);
}

export function toLocalAt(instances: Int, time: Float | undefined): Affine {
  return mapAt(instances, TO_LOCAL, time, (map) => map.inverse());
}
