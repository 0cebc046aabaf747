/** Filter importance sampling (Ernst, Stamminger and Greiner 2006): samples are drawn from the filter, and weigh alike. */
import { type Float, float, lookUpRow } from "@rayfarm/jit";
import type { RenderSettings } from "@rayfarm/scene/frame";
import { cos, exp } from "@rayfarm/scene/math";

/** Inverts the quadratic B-spline's distribution by Newton's method, giving an offset from -1 to 1. */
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
    .mul(2 / 3);
  return u.lt(0.5).select(distance.neg(), distance);
}

const TABLE_STEPS = 512;

/** Samples an even function on -1 to 1, by a table of its distribution's inverse. */
function tabulated(profile: (x: number) => number): (u: Float) => Float {
  let table: Float32Array | undefined;
  const invert = (): Float32Array => {
    const cells = Array.from({ length: 4 * TABLE_STEPS }, (_, i) => profile((i + 0.5) / (4 * TABLE_STEPS)));
    const total = cells.reduce((sum, cell) => sum + cell);
    const inverse = new Float32Array(TABLE_STEPS + 4).fill(1);
    for (let step = 0, cell = 0, before = 0; step < TABLE_STEPS; step++) {
      const target = (total * step) / TABLE_STEPS;
      while (before + cells[cell] < target) before += cells[cell++];
      inverse[step] = (cell + (target - before) / cells[cell]) / cells.length;
    }
    return inverse;
  };
  return (u) => {
    const place = u
      .sub(0.5)
      .abs()
      .mul(2 * TABLE_STEPS);
    const [from, to] = lookUpRow((table ??= invert()), place.toInt());
    const distance = from.mix(to, place.sub(place.floor()));
    return u.lt(0.5).select(distance.neg(), distance);
  };
}

const blackmanHarris = (x: number): number =>
  0.35875 + 0.48829 * cos(Math.PI * x) + 0.14128 * cos(2 * Math.PI * x) + 0.01168 * cos(3 * Math.PI * x);

interface Filter {
  /** In pixels, unless the settings give another. */
  width: number;
  /** How far it reaches, in widths. Blender's filters reach further than their width says. */
  reach: number;
  /** An offset from -1 to 1. */
  sample(u: Float): Float;
}

export const FILTERS: Record<RenderSettings["filter"], Filter> = {
  box: { width: 1, reach: 0.5, sample: (u) => u.add(u).sub(1) },
  // The standard deviation is 0.33 pixels; a box one pixel wide has 0.29, and a tent two pixels wide 0.41.
  smooth: { width: 2, reach: 0.5, sample: sampleSpline },
  "blackman-harris": { width: 1.5, reach: 1, sample: tabulated(blackmanHarris) },
  gaussian: { width: 1.5, reach: 1.5, sample: tabulated((x) => exp(-18 * x * x)) },
};
