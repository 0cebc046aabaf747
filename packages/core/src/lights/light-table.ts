import type { TreeBuilder } from "../bvh/build.js";
import type { Arena } from "../runtime/heap.js";
import { LIGHT_BYTES, type LightEntry, LightHeader, type LightKind } from "./light.js";
import { buildLightTree, type TreeLight } from "./tree.js";

export interface LightTable {
  /** Of the first record; those with bounds lie in the order given. */
  address: number;
  /** A record's kind is its index here, plus 1. */
  nearKinds: LightKind[];
  distantKinds: LightKind[];
  /** How many are in the tree. */
  nearCount: number;
  distantCount: number;
  globals: { lightTree: number; distantLights: number; distantLightsEnd: number };
}

export async function storeLights(
  arena: Arena,
  trees: TreeBuilder,
  entries: readonly LightEntry[],
): Promise<LightTable> {
  const { heap } = arena;
  const store = (lights: readonly LightEntry[]): { address: number; kinds: LightKind[] } => {
    const address = arena.allocate(lights.length * LIGHT_BYTES);
    const kinds = [...new Set(lights.map(({ kind }) => kind))];
    const total = lights.reduce((sum, { power }) => sum + power, 0);
    let before = 0;
    lights.forEach(({ kind, fields, power }, index) => {
      const record = address + index * LIGHT_BYTES;
      LightHeader.write(heap, record, { kind: kinds.indexOf(kind) + 1, branch: 0, chance: power / total, before });
      kind.record.write(heap, record + LightHeader.size, fields);
      before += power / total;
    });
    return { address, kinds };
  };

  const suns = entries.filter(({ bounds, power }) => bounds === undefined && power > 0);
  const others = entries.filter(({ bounds }) => bounds !== undefined);
  const [distant, near] = [store(suns), store(others)];
  const lit: TreeLight[] = [];
  others.forEach(({ power, bounds }, index) => {
    if (power > 0 && bounds !== undefined) lit.push({ address: near.address + index * LIGHT_BYTES, power, bounds });
  });
  return {
    address: near.address,
    nearKinds: lit.length > 0 ? near.kinds : [],
    distantKinds: distant.kinds,
    nearCount: lit.length,
    distantCount: suns.length,
    globals: {
      lightTree: lit.length > 0 ? await buildLightTree(arena, trees, lit) : 0,
      distantLights: distant.address,
      distantLightsEnd: distant.address + suns.length * LIGHT_BYTES,
    },
  };
}
