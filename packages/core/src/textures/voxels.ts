/** Voxel grids in the shared memory, and their trilinear lookup. */
import { type Float, type Int, loadFloat, loadInt, struct, type Vec3, vec3, WORD } from "@rayfarm/jit";
import type { VoxelGrid } from "@rayfarm/scene/graph";
import { Affine } from "../geometry/affine.js";
import { AffineRows } from "../geometry/layout.js";
import type { Attachment } from "../shading/attachment.js";

/** A brick spans this many steps from voxel to voxel, and so has one more voxel along each axis. */
export const BRICK_STEPS = 8;
const SIDE = BRICK_STEPS + 1;

/** The map to indices follows, then the table, and then the bricks. */
const Header = struct({ size: "vec3", bricks: "int" });
const TABLE = Header.size + AffineRows.size;

export function voxelAttachment({ size, toIndex, table, bricks }: VoxelGrid): Attachment {
  return {
    images: [],
    store(arena) {
      const address = arena.allocate(TABLE + table.byteLength + bricks.byteLength);
      const { heap } = arena;
      const first = address + TABLE + table.byteLength;
      Header.write(heap, address, { size, bricks: first });
      heap.floats.set(toIndex, (address + Header.size) / WORD);
      heap.ints.set(table, (address + TABLE) / WORD);
      heap.floats.set(bricks, first / WORD);
      return address;
    },
  };
}

/** A grid of one channel gives it three times. */
export type VoxelSampler = (point: Vec3) => Vec3;

export function voxelSampler(channels: number, address: Int): VoxelSampler {
  return (point) => {
    const { size, bricks } = Header.at(address).read();
    const exact = Affine.at(address, Header.size).point(point);
    const end = size.mul(BRICK_STEPS);
    const isInside = exact.components
      .map((index, axis) => index.ge(0).and(index.lt(end.components[axis])))
      .reduce((all, one) => all.and(one));
    const place = exact.where(isInside, 0);
    const corner = place.map((index) => index.floor());
    const within = place.sub(corner);
    const indices = corner.components.map((index) => index.toInt());

    const [x, y, z] = indices.map((index) => index.shr(Math.log2(BRICK_STEPS)));
    const entry = x.mul(size.y.toInt()).add(y).mul(size.z.toInt()).add(z);
    const brick = isInside.select(loadInt(address.add(entry.mul(WORD)), TABLE), 0);
    const voxel = indices.reduce((sum, index) => sum.mul(SIDE).add(index.and(BRICK_STEPS - 1)), brick);
    const first = bricks.add(voxel.mul(channels * WORD));
    const blend = (offset: number, axis: number): Float =>
      axis === 3
        ? loadFloat(first, offset * WORD)
        : blend(offset, axis + 1).mix(blend(offset + channels * SIDE ** (2 - axis), axis + 1), within.components[axis]);
    return channels === 1 ? vec3(blend(0, 0)) : vec3(blend(0, 0), blend(1, 0), blend(2, 0));
  };
}
