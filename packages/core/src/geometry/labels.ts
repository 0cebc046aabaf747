/** What passes know of each part. A frame whose passes ask for none of it has no such table. */
import { type Int, type StagedFields, struct, WORD } from "@rayfarm/jit";
import { globals } from "../globals.js";
import { AffineRows } from "./layout.js";

/** As large as a `Part`, so that it lies at a fixed distance from its own. */
export const Labels = struct({
  /** Cryptomatte's ids. */
  object: "float",
  material: "float",
  asset: "float",
  /** The number of the light group that its emission belongs to. */
  group: "int",
  /** Blender's pass indices. */
  objectIndex: "float",
  materialIndex: "float",
  /** 1 or 0. */
  hasUv: "float",
  /** The address of its `Travel`, or 0 if it never moves. */
  travel: "int",
});

export type PartLabels = StagedFields<typeof Labels.fields>;

export const labelsAt = (part: Int): PartLabels => Labels.at(part.add(globals().get("toLabels"))).read();

/**
 * For each of the frames before and after: where a vertex holds its offset to that frame, or 0 if it does not deform.
 * Its maps to the tracer's space in those two frames follow.
 */
export const Travel = struct({ previous: "int", next: "int" });
export const travelMapOffset = (side: number): number => 4 * WORD + side * AffineRows.size;
