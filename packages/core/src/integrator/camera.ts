import { type Float, float, vec3 } from "@rayfarm/jit";
import { FAR, RayKind, rayState, startRay } from "../bvh/ray.js";
import { Affine } from "../geometry/affine.js";
import { globals } from "../globals.js";
import { Sampler } from "../sampler/sampler.js";
import { GROUPS } from "../sampler/sobol-table.js";
import { sampleDisk } from "../sampling.js";
import { pathAt, tallyAt } from "./records.js";
import type { Stage, Stages } from "./stages.js";

/** The standard deviation is 0.33 pixels; a box one pixel wide has 0.29, and a tent two pixels wide 0.41. */
const SPLINE_WIDTH = 2;

/** Inverts the quadratic B-spline's distribution by Newton's method, giving an offset from the pixel's centre. */
function sampleSpline(u: Float): Float {
  const tail = u.min(u.oneMinus());
  // Over knots 0 to 3, the area before x is x³ / 6 up to 1, and 1/2 − 3t/4 + t³/3 with t = 3/2 − x up to the middle.
  const cubed = tail.mul(6).max(1e-9);
  let outer = cubed
    .bits()
    .toFloat()
    .mul(1 / 3)
    .add(0x2a514067)
    .toInt()
    .asFloat();
  let inner = float(0.5)
    .sub(tail)
    .mul(4 / 3);
  for (let i = 0; i < 2; i++) {
    outer = outer
      .mul(2)
      .add(cubed.div(outer.square()))
      .mul(1 / 3);
    const excess = inner
      .mul(
        inner
          .square()
          .mul(1 / 3)
          .sub(0.75),
      )
      .add(0.5)
      .sub(tail);
    inner = inner.sub(excess.div(inner.square().sub(0.75).min(-0.5)));
  }
  const distance = tail
    .lt(1 / 6)
    .select(float(1.5).sub(outer), inner)
    .mul(SPLINE_WIDTH / 3);
  return u.lt(0.5).select(distance.neg(), distance);
}

/** Starts paths whose records hold their pixel, as x + 2¹⁶ y in `seed`, and their `sample`. */
export function cameraStage(stages: Stages): Stage {
  const { plan } = stages;
  return stages.define("camera", ({ addresses }) => {
    const { width, height, halfHeight, lensRadius, focusDistance, cameraKeys, cameraIntervals, world } =
      globals().read();
    const { seed: pixel, sample } = rayState(addresses).read("seed", "sample");
    const [x, y] = [pixel.and(0xffff), pixel.shr(16)];
    const sampler = new Sampler(Sampler.pixelSeed(x, y, sample), sample);
    const random = sampler.numbers(0);
    const time = plan.motion ? sampler.numbers(GROUPS - 1).x : float(0);

    const within = (u: Float): Float => (plan.filter === "box" ? u : sampleSpline(u).add(0.5));
    const pixelSize = halfHeight.mul(2).div(height.toFloat());
    const right = x.toFloat().sub(width.toFloat().mul(0.5)).add(within(random.x)).mul(pixelSize);
    const up = height.toFloat().mul(0.5).sub(y.toFloat()).sub(within(random.y)).mul(pixelSize);

    let [from, toward] = [vec3(0), vec3(right, up, -1)];
    if (plan.camera === "orthographic") [from, toward] = [vec3(right, up, 0), vec3(0, 0, -1)];
    if (plan.camera === "thin lens") {
      const lens = sampleDisk(random.z, random.w);
      from = vec3(lens.x, lens.y, 0).mul(lensRadius);
      toward = toward.sub(from.div(focusDistance));
    }
    const toWorld = plan.motion ? Affine.between(cameraKeys, cameraIntervals, time) : Affine.at(cameraKeys);
    const [origin, direction] = [toWorld.point(from), toWorld.direction(toward).normalize()];

    startRay(addresses, { origin, direction, distance: FAR, kind: RayKind.camera, world }, stages.instanced);
    rayState(addresses).write({ time, seed: sampler.seed, sample, tag: 0 });
    pathAt(addresses).write({ throughput: 1, pdf: 0 });
    if (stages.absorbs) pathAt(addresses).write({ absorption: 0, padding: 0 });
    const tally = tallyAt(addresses);
    tally.write({ radiance: 0, alpha: 1 });
    // Until a hit scales it, the depth is that of a unit step along the ray.
    if (plan.passes) tally.write({ albedo: 0, depth: toward.length().reciprocal(), normal: 0, objectId: 0 });
    if (stages.catchesShadows) tally.write({ backdrop: 0, caught: 0, received: 0, unblocked: 0 });
  });
}
