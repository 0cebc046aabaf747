import { type Float, type Vec3, vec3 } from "@rayfarm/jit";
import { lerp, saturate } from "../arithmetic.js";
import type { PropertiesOf } from "../node.js";
import { hsvToRgb, rgbToHsv } from "./color-models.js";

/** Lays `b` over `a` with strength `t`. */
type Blend<Value> = (a: Value, b: Value, t: Float) => Value;

const byChannel =
  (blend: Blend<Float>): Blend<Vec3> =>
  (a, b, t) =>
    a.zip(b, (x, y) => blend(x, y, t));

/** A mode whose strength only fades its full result in. */
const faded = (full: (a: Float, b: Float) => Float): Blend<Vec3> => byChannel((a, b, t) => a.mix(full(a, b), t));

const screen = (a: Float, b: Float): Float => a.oneMinus().mul(b.oneMinus()).oneMinus();

/** Fades in a colour made of both colours' HSV. A grey `b` has no hue to give. */
const withHueOf =
  (pick: (a: Vec3, b: Vec3) => Vec3): Blend<Vec3> =>
  (a, b, t) => {
    const top = rgbToHsv(b);
    return a.mix(hsvToRgb(pick(rgbToHsv(a), top)), t).where(top.y.ne(0), a);
  };

export const BLEND_MODES: Record<PropertiesOf<"mix">["blendType"], Blend<Vec3>> = {
  mix: faded((_, b) => b),
  darken: faded((a, b) => a.min(b)),
  multiply: faded((a, b) => a.mul(b)),
  burn: byChannel((a, b, t) => {
    const divisor = b.oneMinus().mul(t).oneMinus();
    return divisor.gt(0).select(saturate(a.oneMinus().div(divisor).oneMinus()), 0);
  }),
  lighten: faded((a, b) => a.max(b)),
  screen: faded(screen),
  dodge: byChannel((a, b, t) => {
    const divisor = b.mul(t).oneMinus();
    return a.ne(0).select(divisor.gt(0).select(a.div(divisor).min(1), 1), 0);
  }),
  add: byChannel((a, b, t) => a.add(b.mul(t))),
  overlay: faded((a, b) => a.lt(0.5).select(a.mul(b).mul(2), screen(a, b).mul(2).sub(1))),
  "soft-light": faded((a, b) => a.mul(a.oneMinus().mul(b).add(screen(a, b)))),
  "linear-light": byChannel((a, b, t) => a.add(b.mul(2).sub(1).mul(t))),
  difference: faded((a, b) => a.sub(b).abs()),
  exclusion: byChannel((a, b, t) => a.add(a.mul(2).oneMinus().mul(b).mul(t)).max(0)),
  subtract: byChannel((a, b, t) => a.sub(b.mul(t))),
  divide: faded((a, b) => b.ne(0).select(a.div(b), a)),
  hue: withHueOf((a, b) => vec3(b.x, a.y, a.z)),
  saturation: (a, b, t) => {
    const { x, y, z } = rgbToHsv(a);
    return hsvToRgb(vec3(x, lerp(y, rgbToHsv(b).y, t), z)).where(y.ne(0), a);
  },
  color: withHueOf((a, b) => vec3(b.x, b.y, a.z)),
  value: (a, b, t) => {
    const { x, y, z } = rgbToHsv(a);
    return hsvToRgb(vec3(x, y, lerp(z, b.maxComponent(), t)));
  },
};
