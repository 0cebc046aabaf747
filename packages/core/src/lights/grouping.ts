/** Marks light with the number of its light group, for the passes that split the picture by those. */
import { type Fields, type Int, struct } from "@rayfarm/jit";
import { labelsAt } from "../geometry/labels.js";
import { globals } from "../globals.js";
import { deriveKind, type LightEntry, type LightKind } from "./light.js";

const Group = struct({ group: "int" });

export function withGroup(entry: LightEntry, number: number): LightEntry {
  if (number === 0) return entry;
  const derived = deriveKind(entry, "grouped", Group, { group: number }, ({ group }) => ({
    sample: (sample) => ({ ...sample, group }),
    hit: (hit) => ({ ...hit, group }),
  }));
  return { ...derived, kind: { ...derived.kind, grouped: true } };
}

/** An emitter's record has no room for the number, so it is looked up by its part. */
export function* withPartGroups(emitters: Iterable<LightEntry>): Iterable<LightEntry> {
  const kinds = new Map<LightKind, LightKind>();
  const groupedKind = (base: LightKind): LightKind<Fields> => ({
    ...base,
    name: `grouped ${base.name}`,
    grouped: true,
    sample: (light, ...rest) => ({
      ...base.sample(light, ...rest),
      group: labelsAt(
        globals()
          .get("parts")
          .add(light.part as Int),
      ).group,
    }),
  });
  for (const entry of emitters) {
    if (!kinds.has(entry.kind)) kinds.set(entry.kind, groupedKind(entry.kind));
    yield { ...entry, kind: kinds.get(entry.kind) as LightKind };
  }
}
