/** What shader graphs know of the object that a part belongs to. Only parts with such a graph have a record. */
import { struct } from "@rayfarm/jit";
import type { Vector } from "@rayfarm/scene/frame";
import { IDENTITY, invert, scale, subtract } from "@rayfarm/scene/math";
import { writeMatrix } from "../geometry/affine.js";
import { type Box, localBounds, union } from "../geometry/box.js";
import { tableOffsetOf } from "../geometry/curves.js";
import { AffineRows, attributeOffsetOf } from "../geometry/layout.js";
import type { PlacedPart } from "../geometry/world.js";
import type { Arena } from "../runtime/heap.js";

/** A vertex attribute that the mesh lacks is looked for on the object. The name "" means the mesh's `colors`. */
export type AttributeName = `${"vertex" | "object"} ${string}`;

/** What a displaced mesh keeps of its old surface, for bump. A flat-shaded one has no normals. */
export const UNDISPLACED = { position: "vertex undisplaced", normal: "vertex undisplaced.normal" } as const;

/** The object's maps from and to the tracer's space follow, then an `AttributeSlot` for each name of its material. */
export const ObjectRecord = struct({
  /** The tracer's origin, in the world. */
  origin: "vec3",
  /** Whose space the vertices are in. */
  instance: "int",
  /** Of the object's bounds in its own space: their low corner, and the reciprocal of their size. */
  low: "vec3",
  /** 1 if the shape has UVs, whose v then runs down from 1. */
  top: "float",
  scale: "vec3",
});

export const OBJECT_TO_LOCAL = ObjectRecord.size;
export const OBJECT_TO_WORLD = OBJECT_TO_LOCAL + AffineRows.size;
export const OBJECT_SLOTS = OBJECT_TO_WORLD + AffineRows.size;

export const AttributeSlot = struct({
  /** Of its row within a vertex, or of its `CurveTable`; 0 if it is the same all over the object. */
  offset: "int",
  /** How many numbers it was given as; 0 if it is missing. */
  width: "int",
  padding: "float",
  more: "float",
  xyz: "vec3",
  w: "float",
});

const objectBytesOf = (names: readonly AttributeName[]): number => OBJECT_SLOTS + names.length * AttributeSlot.size;

/** The generated coordinates of curves are those of their own space, as in Cycles. */
const UNIT_BOX: Box = { low: [0, 0, 0], high: [1, 1, 1] };

function slotOf({ shape, object }: PlacedPart, qualified: AttributeName): Parameters<typeof AttributeSlot.write>[2] {
  const name = qualified.slice(qualified.indexOf(" ") + 1);
  const stored =
    shape.type === "sphere" || !qualified.startsWith("vertex")
      ? undefined
      : shape.type === "mesh"
        ? attributeOffsetOf(shape, name)
        : tableOffsetOf(shape, name);
  if (stored !== undefined) return { ...stored, xyz: [0, 0, 0], w: 0 };
  const given = Object.hasOwn(object.attributes ?? {}, name) ? object.attributes?.[name] : undefined;
  // Knuth's multiplicative hash.
  const numbers = given ?? (qualified === "object random" ? [(Math.imul(object.id, 0x9e3779b1) >>> 8) / 2 ** 24] : []);
  const [x = 0, y = x, z = numbers.length === 1 ? x : 0, w = numbers.length === 0 ? 0 : 1] = numbers;
  return { offset: 0, width: numbers.length, xyz: [x, y, z], w };
}

/** The box that generated coordinates span, if the object states one. */
function statedBox(attributes: PlacedPart["object"]["attributes"]): Box | undefined {
  const [low, high] = [attributes?.["generated.low"], attributes?.["generated.high"]];
  return low?.length === 3 && high?.length === 3
    ? { low: [low[0], low[1], low[2]], high: [high[0], high[1], high[2]] }
    : undefined;
}

/**
 * Gives the address of each part's record, or 0 if `namesOf` says that it needs none. `shift` has been added to
 * every position, and `identity` is the instance of the world's own space.
 */
export function storeObjects(
  arena: Arena,
  parts: readonly PlacedPart[],
  namesOf: (part: PlacedPart) => readonly AttributeName[] | undefined,
  { shift, identity }: { shift: Vector; identity: number },
): number[] {
  const { heap } = arena;
  const lists = parts.map(namesOf);
  let next = arena.allocate(lists.reduce((sum, names) => sum + (names ? objectBytesOf(names) : 0), 0));
  const bounds = new Map<PlacedPart["object"]["parts"], Box>();
  return parts.map((part, index) => {
    const names = lists[index];
    if (names === undefined) return 0;
    const [address, { object, shape }] = [next, part];
    next += objectBytesOf(names);
    const whole =
      bounds.get(object.parts) ??
      (shape.type === "curves" ? UNIT_BOX : undefined) ??
      object.parts.map((each) => localBounds(each.shape)).reduce(union);
    bounds.set(object.parts, whole);
    const box = statedBox(object.attributes) ?? whole;
    // A flat object lies in the middle of a box two units thick, as in Blender.
    const size = subtract(box.high, box.low);
    ObjectRecord.write(heap, address, {
      origin: scale(shift, -1),
      instance: part.instance === 0 ? identity : part.instance,
      low: box.low.map((low, axis) => (size[axis] > 0 ? low : low - 1)),
      scale: size.map((side) => (side > 0 ? 1 / side : 0.5)),
      top: Number(shape.type === "sphere" || (shape.type === "mesh" ? shape.uv0 : shape.uvs) !== undefined),
    });
    const toLocal = invert(object.transform);
    writeMatrix(heap, address + OBJECT_TO_LOCAL, toLocal.every(Number.isFinite) ? toLocal : IDENTITY);
    writeMatrix(heap, address + OBJECT_TO_WORLD, object.transform);
    names.forEach((name, slot) =>
      AttributeSlot.write(heap, address + OBJECT_SLOTS + slot * AttributeSlot.size, slotOf(part, name)),
    );
    return address;
  });
}
