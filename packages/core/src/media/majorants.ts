/**
 * The majorant grids. A shader graph has no bounds that could be derived, so each cell takes the most that a lattice of
 * samples finds, with a margin. The lattice is as fine as any voxels. Tracking stays unbiased where that is too low; it only gets noisier.
 */
import * as jit from "@rayfarm/jit";
import {
  type Float,
  float,
  forRange,
  type Int,
  int,
  type Module,
  variable,
  type Vec3,
  vec3,
  when,
  WORD,
} from "@rayfarm/jit";
import { globals } from "../globals.js";
import { Medium } from "./medium-record.js";
import type { MediumRay, MixtureAt } from "./segment.js";

const MARGIN = 1.25;

/** The job `boundMedia` has this many items for each medium: a layer of cells each. */
export const MAX_RESOLUTION = 16;

/** From 0 to 1 along each axis, four at a time. */
function forEachLatticePoint(count: Int, visit: (point: Vec3) => void): void {
  const step = count.sub(1).toFloat().reciprocal();
  forRange(0, count, 1, (z) =>
    forRange(0, count, 1, (y) =>
      forRange(0, count, jit.LANES, (x) =>
        visit(vec3(jit.floatLanes(0, 1, 2, 3).add(x.toFloat()), y.toFloat(), z.toFloat()).mul(step)),
      ),
    ),
  );
}

export function defineMajorantJob(module: Module, mixtureAt: MixtureAt): void {
  module.define("boundMedia", ["int", "int", "int", "int"], (_thread, _argument, item) => {
    const medium = globals()
      .get("media")
      .add(item.shr(Math.log2(MAX_RESOLUTION)).mul(Medium.size));
    const { low, cellSize, resolution, majorants, floor, lattice } = Medium.at(medium).read();
    const z = item.and(MAX_RESOLUTION - 1);
    const boundCell = (x: Int, y: Int): Float => {
      const most = variable(floor);
      forEachLatticePoint(lattice, (within) => {
        const origin = low.add(vec3(x.toFloat(), y.toFloat(), z.toFloat()).add(within).mul(cellSize));
        const [zero, none] = [float(0), int(0)];
        const ray = {
          media: [medium, none, none, none, none],
          origin,
          direction: vec3(0, 0, 1),
          start: zero,
          end: zero,
        };
        const { extinction, emission } = mixtureAt({ ...ray, time: float(0.5), seed: none }, zero, zero);
        // What only emits must be visited too: about once in each cell.
        const visits = emission.sum().gt(0).select(cellSize.length().reciprocal().mul(2), 0);
        most.update((old) => extinction.maxComponent().mul(MARGIN).max(visits).max(old));
      });
      return jit.lane(
        jit.reduceLanes(most.get().min(1e30), (a, b) => a.max(b)),
        0,
      );
    };
    when(z.lt(resolution), () =>
      forRange(0, resolution, 1, (y) =>
        forRange(0, resolution, 1, (x) =>
          jit.store(majorants.add(z.mul(resolution).add(y).mul(resolution).add(x).mul(WORD)), boundCell(x, y)),
        ),
      ),
    );
    return [int(0)];
  });
}

/** The sum of the media's majorants from this distance on, and how far it holds. */
export function majorantAt(
  { media, origin, direction, end }: MediumRay,
  distance: Float,
): { majorant: Float; until: Float } {
  const [majorant, until] = [variable(float(0)), variable(end)];
  for (const medium of media) {
    when(medium.ne(0), () => {
      const { low, cellSize, resolution, majorants } = Medium.at(medium).read();
      const last = resolution.sub(1).toFloat();
      // A little ahead, so that a point on a cell's face falls into the cell that the ray enters.
      const place = origin.add(direction.mul(distance)).sub(low).div(cellSize);
      const cell = place.zip(direction, (at, way) => at.add(way.lt(0).select(-1e-3, 1e-3)).floor().clamp(0, last));
      const steps = [0, 1, 2].map((axis) => {
        const [way, index] = [direction.components[axis], cell.components[axis]];
        const isLast = way.lt(0).select(index.eq(0), index.eq(last));
        const face = index.add(way.lt(0).select(0, 1));
        const step = face.sub(place.components[axis]).mul(cellSize.components[axis]).div(way);
        return isLast.or(way.eq(0)).select(Infinity, step);
      });
      const [x, y, z] = cell.components.map((index) => index.toInt());
      const value = jit.loadFloat(majorants.add(z.mul(resolution).add(y).mul(resolution).add(x).mul(WORD)));
      majorant.update((sum) => sum.add(value));
      until.update((old) => distance.add(steps[0].min(steps[1]).min(steps[2]).max(distance.mul(1e-6))).min(old));
    });
  }
  return { majorant: majorant.get(), until: until.get() };
}
