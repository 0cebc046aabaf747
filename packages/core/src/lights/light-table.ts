import type { TreeBuilder } from "../bvh/build.js";
import type { Arena, Heap } from "../runtime/heap.js";
import { buildLightTree, TreeLights } from "./build-tree.js";
import { type CrossableLight, storeCrossable } from "./crossable.js";
import { EMITTER_BYTES } from "./emitter-kinds.js";
import { type LightEntry, type LightGroup, LightHeader, type LightKind, recordBytesOf } from "./light.js";
import { candidatesAmong } from "./tree.js";

/** What decides the kernel's code. A record's kind is its index among its group's `kinds`, plus 1. */
export interface LightFeatures {
  nearLights: { kinds: readonly LightKind[]; candidates: LightGroup["candidates"]; oriented: boolean };
  lamps: { kinds: readonly LightKind[]; count: number };
  distantLights: { kinds: readonly LightKind[]; count: number };
}

export interface LightTable {
  /** The address of the first record of each run of emitters. The rest of the run follows it. */
  firstLights: number[];
  features: LightFeatures;
  globals: Record<"lightTree" | "lamps" | `${"distantLights" | "crossableLights"}${"" | "End"}`, number>;
}

/** The lights of one emitting part, which are made only as they are stored. */
export interface LightRun {
  count: number;
  entries: Iterable<LightEntry>;
}

/** Writes records, and numbers their kinds. */
class Records {
  readonly kinds: LightKind[] = [];
  readonly #numbers = new Map<string, number>();

  constructor(readonly heap: Heap) {}

  write(address: number, { kind, fields }: LightEntry, chance = 0, before = 0): void {
    const number = this.#numbers.get(kind.name) ?? this.kinds.push(kind);
    this.#numbers.set(kind.name, number);
    const { record } = this.kinds[number - 1];
    if (record !== kind.record && JSON.stringify(record.fields) !== JSON.stringify(kind.record.fields)) {
      throw new Error(`Two kinds of light are named "${kind.name}".`);
    }
    LightHeader.write(this.heap, address, { kind: number, branch: 0, chance, before });
    record.write(this.heap, address + LightHeader.size, fields);
  }
}

/** Lights that are walked in a loop each take as much room as the largest. */
export const strideOf = (kinds: readonly LightKind[]): number =>
  Math.max(LightHeader.size, ...kinds.map(recordBytesOf));

/** Up to this many lamps need no tree. Beside emitting surfaces, which do, sampling each cost more than it gave. */
const FEW_LAMPS = 6;

/** In a row, each with its share of their power. */
function storeRow(arena: Arena, lights: readonly LightEntry[]): { kinds: LightKind[]; start: number; end: number } {
  const records = new Records(arena.heap);
  const stride = lights.reduce((most, { kind }) => Math.max(most, recordBytesOf(kind)), 0);
  const start = arena.allocate(lights.length * stride);
  const total = lights.reduce((sum, { power }) => sum + power, 0);
  let before = 0;
  lights.forEach((light, index) => {
    records.write(start + index * stride, light, light.power / total, before);
    before += light.power / total;
  });
  return { kinds: records.kinds, start, end: start + lights.length * stride };
}

export async function storeLights(
  arena: Arena,
  trees: TreeBuilder,
  emitters: readonly LightRun[],
  punctual: readonly LightEntry[],
): Promise<LightTable> {
  const suns = punctual.filter(({ bounds, power }) => bounds === undefined && power > 0);
  const distant = storeRow(arena, suns);

  const placed = punctual.filter(({ bounds, power }) => bounds !== undefined && power > 0);
  const [few, lamps] = placed.length <= FEW_LAMPS && emitters.length === 0 ? [placed, []] : [[], placed];
  const row = storeRow(arena, few);
  const near = new Records(arena.heap);
  const lit = new TreeLights(emitters.reduce((sum, run) => sum + run.count, lamps.length));
  let next = arena.allocate(
    emitters.reduce((sum, { count }) => sum + count * EMITTER_BYTES, 0) +
      lamps.reduce((sum, { kind }) => sum + recordBytesOf(kind), 0),
  );
  const add = (light: LightEntry, bytes: number): void => {
    near.write(next, light);
    if (light.power > 0 && light.bounds !== undefined) lit.add(next, light.power, light.bounds, light.facing);
    next += bytes;
  };
  const firstLights = emitters.map(({ entries }) => {
    const first = next;
    for (const light of entries) add(light, EMITTER_BYTES);
    return first;
  });
  const withSize: CrossableLight[] = [];
  const noteSize = ({ kind, bounds }: LightEntry, address: number): void => {
    if (kind.intersect && bounds) withSize.push({ address, bounds });
  };
  few.forEach((lamp, index) => noteSize(lamp, row.start + index * strideOf(row.kinds)));
  for (const lamp of lamps) {
    noteSize(lamp, next);
    add(lamp, recordBytesOf(lamp.kind));
  }
  const crossable = storeCrossable(arena, withSize);
  return {
    firstLights,
    features: {
      nearLights: {
        kinds: lit.count > 0 ? near.kinds : [],
        candidates: candidatesAmong(lit.count, emitters.length + lamps.length),
        oriented: lit.oriented,
      },
      lamps: { kinds: row.kinds, count: few.length },
      distantLights: { kinds: distant.kinds, count: suns.length },
    },
    globals: {
      lightTree: lit.count > 0 ? await buildLightTree(arena, trees, lit) : 0,
      lamps: row.start,
      distantLights: distant.start,
      distantLightsEnd: distant.end,
      crossableLights: crossable.start,
      crossableLightsEnd: crossable.end,
    },
  };
}
