import { type Float, float, type Int, vec3 } from "@rayfarm/jit";
import { FAR, RayKind } from "../bvh/ray.js";
import { Affine } from "../geometry/affine.js";
import { globals } from "../globals.js";
import { Sampler } from "../sampler/sampler.js";
import { GROUPS } from "../sampler/sobol-table.js";
import { sampleDisk } from "../sampling.js";
import type { KernelFeatures } from "./features.js";
import type { CameraRay } from "./state.js";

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

/** The first ray of one sample of the pixel (x, y). Its place in the pixel is drawn from the filter. */
export function cameraRay(features: KernelFeatures, x: Int, y: Int, sample: Int): CameraRay {
  const { width, height, halfHeight, lensRadius, focusDistance, cameraKeys, cameraIntervals } = globals().read();
  const sampler = new Sampler(Sampler.pixelSeed(x, y, sample), sample);
  const random = sampler.numbers(0);
  const time = features.motion ? sampler.numbers(GROUPS - 1).x : float(0);

  const within = (u: Float): Float => (features.filter === "box" ? u : sampleSpline(u).add(0.5));
  const pixelSize = halfHeight.mul(2).div(height.toFloat());
  const right = x.toFloat().sub(width.toFloat().mul(0.5)).add(within(random.x)).mul(pixelSize);
  const up = height.toFloat().mul(0.5).sub(y.toFloat()).sub(within(random.y)).mul(pixelSize);

  let [from, toward] = [vec3(0), vec3(right, up, -1)];
  if (features.camera === "orthographic") [from, toward] = [vec3(right, up, 0), vec3(0, 0, -1)];
  if (features.camera === "thin lens") {
    const lens = sampleDisk(random.z, random.w);
    from = vec3(lens.x, lens.y, 0).mul(lensRadius);
    toward = toward.sub(from.div(focusDistance));
  }
  const toWorld = features.motion ? Affine.between(cameraKeys, cameraIntervals, time) : Affine.at(cameraKeys);
  const [origin, direction] = [toWorld.point(from), toWorld.direction(toward).normalize()];

  const axisCosine = toward.length().reciprocal();
  return { origin, direction, distance: FAR, kind: RayKind.camera, seed: sampler.seed, sample, time, axisCosine };
}
