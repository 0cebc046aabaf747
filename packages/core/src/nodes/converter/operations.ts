/** The operations of the Math node. Vector Math applies many of them to each component. */
import { acos, asin, atan2, cos, exp, type Float, float, hyperbolic, log, sin, tan } from "@rayfarm/jit";
import { fract, oneIf, power, remainder, safeDivide } from "../arithmetic.js";
import type { PropertiesOf } from "../node.js";

type Operation = (a: Float, b: Float, c: Float) => Float;

const EPSILON = 1.1920929e-7;

const safeLog = (x: Float): Float => x.gt(0).select(log(x.max(1.2e-38)), 0);

/** Quílez's cubic smooth minimum. */
const smoothMin: Operation = (a, b, width) => {
  const overlap = safeDivide(width.sub(a.sub(b).abs()).max(0), width);
  return a.min(b).sub(
    overlap
      .square()
      .mul(overlap)
      .mul(width)
      .mul(1 / 6),
  );
};

export const OPERATIONS: Record<PropertiesOf<"math">["operation"], Operation> = {
  add: (a, b) => a.add(b),
  subtract: (a, b) => a.sub(b),
  multiply: (a, b) => a.mul(b),
  divide: safeDivide,
  "multiply-add": (a, b, c) => a.mul(b).add(c),
  power,
  logarithm: (a, base) => safeDivide(safeLog(a), safeLog(base)),
  sqrt: (a) => a.max(0).sqrt(),
  "inverse-sqrt": (a) => a.gt(0).select(a.sqrt().reciprocal(), 0),
  absolute: (a) => a.abs(),
  exponent: exp,
  minimum: (a, b) => a.min(b),
  maximum: (a, b) => a.max(b),
  "less-than": (a, b) => oneIf(a.lt(b)),
  "greater-than": (a, b) => oneIf(a.gt(b)),
  sign: (a) => oneIf(a.gt(0)).sub(oneIf(a.lt(0))),
  compare: (a, b, tolerance) => oneIf(a.sub(b).abs().le(tolerance.max(EPSILON))),
  "smooth-min": smoothMin,
  "smooth-max": (a, b, width) => smoothMin(a.neg(), b.neg(), width).neg(),
  round: (a) => a.add(0.5).floor(),
  floor: (a) => a.floor(),
  ceil: (a) => a.ceil(),
  trunc: (a) => a.trunc(),
  fract,
  modulo: remainder,
  "floored-modulo": (a, b) => b.ne(0).select(a.sub(a.div(b).floor().mul(b)), 0),
  wrap: (a, high, low) => {
    const span = high.sub(low);
    return span.ne(0).select(a.sub(a.sub(low).div(span).floor().mul(span)), low);
  },
  snap: (a, step) => safeDivide(a, step).floor().mul(step),
  pingpong: (a, peak) => {
    const period = peak.add(peak);
    return fract(safeDivide(a.sub(peak), period))
      .mul(period)
      .sub(peak)
      .abs();
  },
  sine: sin,
  cosine: cos,
  tangent: tan,
  arcsine: asin,
  arccosine: acos,
  arctangent: (a) => atan2(a, float(1)),
  arctan2: atan2,
  sinh: (a) => hyperbolic(a).sinh,
  cosh: (a) => hyperbolic(a).cosh,
  tanh: (a) => hyperbolic(a).tanh,
  radians: (a) => a.mul(Math.PI / 180),
  degrees: (a) => a.mul(180 / Math.PI),
};
