import type { TreeBuilder } from "../bvh/build.js";
import type { Arena } from "../runtime/heap.js";
import { LIGHT_BYTES, type LightEntry, LightHeader, type LightKind } from "./light.js";
import { buildLightTree, TreeLights } from "./tree.js";

export interface LightTable {
  /** The address of the first record of each run of emitters. The rest of the run follows it. */
  firstLights: number[];
  /** A record's kind is its index here, plus 1. */
  nearKinds: LightKind[];
  distantKinds: LightKind[];
  /** How many are in the tree. */
  nearCount: number;
  distantCount: number;
  globals: { lightTree: number; distantLights: number; distantLightsEnd: number };
}

/** Lights that are made only as they are stored. */
export interface LightRun {
  count: number;
  entries: Iterable<LightEntry>;
}

/** Fills a table with records, one after another. */
class Records {
  readonly kinds: LightKind[] = [];
  readonly address: number;
  end: number;

  constructor(
    readonly arena: Arena,
    count: number,
  ) {
    this.address = this.end = arena.allocate(count * LIGHT_BYTES);
  }

  /** Gives the record's address. */
  add({ kind, fields }: LightEntry, chance = 0, before = 0): number {
    const record = this.end;
    this.end += LIGHT_BYTES;
    if (!this.kinds.includes(kind)) this.kinds.push(kind);
    LightHeader.write(this.arena.heap, record, { kind: this.kinds.indexOf(kind) + 1, branch: 0, chance, before });
    kind.record.write(this.arena.heap, record + LightHeader.size, fields);
    return record;
  }
}

export async function storeLights(
  arena: Arena,
  trees: TreeBuilder,
  emitters: readonly LightRun[],
  punctual: readonly LightEntry[],
): Promise<LightTable> {
  const suns = punctual.filter(({ bounds, power }) => bounds === undefined && power > 0);
  const distant = new Records(arena, suns.length);
  const total = suns.reduce((sum, { power }) => sum + power, 0);
  let before = 0;
  for (const sun of suns) {
    distant.add(sun, sun.power / total, before);
    before += sun.power / total;
  }

  const lamps = punctual.filter(({ bounds }) => bounds !== undefined);
  const runs = [...emitters, { count: lamps.length, entries: lamps }];
  const count = runs.reduce((sum, run) => sum + run.count, 0);
  const [near, lit] = [new Records(arena, count), new TreeLights(count)];
  const firstLights = runs.map(({ entries }) => {
    const first = near.end;
    for (const light of entries) {
      const record = near.add(light);
      if (light.power > 0 && light.bounds !== undefined) lit.add(record, light.power, light.bounds);
    }
    return first;
  });
  return {
    firstLights,
    nearKinds: lit.count > 0 ? near.kinds : [],
    distantKinds: distant.kinds,
    nearCount: lit.count,
    distantCount: suns.length,
    globals: {
      lightTree: lit.count > 0 ? await buildLightTree(arena, trees, lit) : 0,
      distantLights: distant.address,
      distantLightsEnd: distant.end,
    },
  };
}
