import { WORD } from "@rayfarm/jit";
import { MOTION_ATTRIBUTES } from "@rayfarm/scene/passes";
import type { RenderSettings } from "@rayfarm/scene/frame";
import { matteIdOf, matteNamesOf } from "../film/matte-names.js";
import { groupNumberOf } from "../film/settings.js";
import type { Arena } from "../runtime/heap.js";
import { writeMatrix } from "./affine.js";
import { Labels, Travel, travelMapOffset } from "./labels.js";
import { attributeOffsetOf } from "./layout.js";
import type { PlacedPart } from "./world.js";

const indexIn = (indices: Readonly<Record<string, number>> = {}, name = ""): number =>
  Object.hasOwn(indices, name) ? indices[name] : 0;

/** Gives the table's address. Like that of the parts, it starts with an entry for misses. */
export function storeLabels(arena: Arena, parts: readonly PlacedPart[], settings: RenderSettings): number {
  const { heap } = arena;
  const table = arena.allocate((parts.length + 1) * Labels.size);
  let nextTravel = arena.allocate(parts.filter(({ object }) => object.neighbors).length * travelMapOffset(2));
  const storeTravel = ({ object: { neighbors }, shape }: PlacedPart): number => {
    if (neighbors === undefined) return 0;
    const address = nextTravel;
    nextTravel += travelMapOffset(2);
    const [previous, next] = MOTION_ATTRIBUTES.map((name) =>
      shape.type === "mesh" ? (attributeOffsetOf(shape, name)?.offset ?? 0) : 0,
    );
    Travel.write(heap, address, { previous, next });
    neighbors.forEach((matrix, side) => writeMatrix(heap, address + travelMapOffset(side), matrix));
    return address;
  };

  const ids = new Map<string | undefined, number>([[undefined, 0]]);
  const idOf = (name: string | undefined): number => {
    if (name !== undefined && !ids.has(name)) ids.set(name, matteIdOf(name));
    return ids.get(name) as number;
  };
  heap.ints.fill(0, table / WORD, (table + Labels.size) / WORD);
  for (const part of parts) {
    const { object, shape, materialName, offset } = part;
    Labels.write(heap, table + offset, {
      group: groupNumberOf(settings, object.group),
      objectIndex: indexIn(settings.blenderPasses?.objectIndices, object.name),
      materialIndex: indexIn(settings.blenderPasses?.materialIndices, materialName),
      hasUv: Number(shape.type === "sphere" || (shape.type === "mesh" ? shape.uv0 : shape.uvs) !== undefined),
      travel: storeTravel(part),
    });
    const names = matteNamesOf(object, part);
    for (const kind of ["object", "material", "asset"] as const)
      heap.ints[(table + offset + Labels.offsets[kind]) / WORD] = idOf(names[kind]);
  }
  return table;
}
