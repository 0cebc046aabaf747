import type { Float } from "@rayfarm/jit";
import { SAMPLED_INTERVALS } from "@rayfarm/scene/graph";
import type { NodeTable } from "../node.js";

/** Reads a ramp or curves, as `sampleFunction` in `@rayfarm/scene` lays them out: four channels for each x. */
export function sampledFunction(table: NodeTable): (x: Float) => Float[] {
  const [start, intervalsPerUnit, leastShare, mostShare] = table.row(0);
  return (x) => {
    const place = x.sub(start).mul(intervalsPerUnit);
    const interval = place.toInt().clamp(0, SAMPLED_INTERVALS);
    const share = place.sub(interval.toFloat()).clamp(leastShare, mostShare);
    // Only the first interval has places before it, and only the last has places after it.
    const next = table.row(interval.add(2));
    return table.row(interval.add(1)).map((value, channel) => value.mix(next[channel], share));
  };
}
