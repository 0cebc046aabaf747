/** A mesh that deforms while the shutter is open. Its vertices move in straight lines from one pose to the next. */
import { type Bool, type Float, type Int, type Vec3 } from "@rayfarm/jit";
import { Instance, Vertex } from "./layout.js";

export interface PoseTime {
  deforms: Bool;
  /** Which two poses the time lies between, and how far from the first. Both are 0 for what does not deform. */
  interval: Int;
  share: Float;
}

export function poseTimeOf(instance: Int, time: Float): PoseTime {
  const intervals = Instance.at(instance).get("poseIntervals");
  const position = time.mul(intervals);
  const interval = position.floor().min(intervals.sub(1)).max(0);
  return { deforms: intervals.gt(0), interval: interval.toInt(), share: position.sub(interval) };
}

/** The distance from a vertex back to its record in a pose. Those lie before it, so its format does not matter. */
export const poseOffsetOf = (pose: number): number => (pose + 1) * Vertex.size;

/** Without a time, as it is in mid-shutter. */
export function vertexAt(address: Int, time?: PoseTime): { position: Vec3; normal: Vec3; u: Float; v: Float } {
  const vertex = Vertex.at(address).read();
  if (time === undefined) return vertex;
  const posed = address.sub(time.interval.mul(Vertex.size));
  const [from, to] = [0, 1].map((pose) => Vertex.at(posed.sub(poseOffsetOf(pose))).read());
  // As the traversal computes it, to the bit.
  const position = from.position.add(to.position.sub(from.position).mul(time.share));
  return { ...vertex, position, normal: from.normal.mix(to.normal, time.share) };
}
