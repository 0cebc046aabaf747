import * as jit from "@rayfarm/jit";
import { type Float, float, type Int, int, struct, variable, type Vec3, vec3, WORD } from "@rayfarm/jit";
import { Basis } from "../basis.js";
import { FAR } from "../bvh/ray.js";
import { Affine } from "../geometry/affine.js";
import { sphereUv, type Uv } from "../geometry/attributes.js";
import { globals } from "../globals.js";
import type { LightGroup, LightSample } from "./light.js";
import { SkyMap } from "./sky-map.js";
import { SkyRecord, type SkyType } from "./sky-record.js";

/** What rays that leave the scene see. `pdf` is that of the sky's light samples, if it has any. */
export interface Sky {
  readonly lights?: LightGroup;
  seen(direction: Vec3): { radiance: Vec3; pdf: Float };
}

type Stored = jit.StagedFields<typeof SkyRecord.fields>;

const Pixel = struct({ color: "vec3" });
const Quarters = struct({ topLeft: "float", topRight: "float", bottomLeft: "float", bottomRight: "float" });

function rotationOf({ rotation }: Stored): Basis {
  const [x, y, z] = Affine.at(rotation).rows;
  return new Basis(x, y, z);
}

/** By bilinear interpolation. */
function radianceAt({ map, gain }: Stored, { u, v }: Uv): Vec3 {
  const { pixels, width, height } = SkyMap.at(map).read();
  const [x, y] = [u.clamp(0, 1).mul(width.toFloat()).sub(0.5), v.clamp(0, 1).mul(height.toFloat()).sub(0.5)];
  const [left, top] = [x.floor().toInt(), y.floor().toInt()];
  const columns = [left.lt(0).select(width.sub(1), left), left.add(1).lt(width).select(left.add(1), 0)];
  const [upper, lower] = [top.max(0), top.add(1).min(height.sub(1))].map((row) => {
    const [a, b] = columns.map((column) =>
      Pixel.at(
        row
          .mul(width)
          .add(column)
          .mul(3 * WORD)
          .add(pixels),
      ).get("color"),
    );
    return a.mix(b, x.sub(x.floor()));
  });
  return upper.mix(lower, y.sub(y.floor())).mul(gain);
}

/** Per solid angle, in a cell of the weights' grid, where the sine of the angle from +y is `sine`. */
function pdfIn({ map }: Stored, column: Int, row: Int, sine: Float): Float {
  const { weights, levels } = SkyMap.at(map).read();
  return jit.loadFloat(row.shl(levels).add(column).shl(2).add(weights)).div(sine.max(1e-6).mul(2 * Math.PI * Math.PI));
}

/** Takes the second of two weights or the first, and stretches the random number so that it can be used again. */
function choose(first: Float, second: Float, u: Float): { taken: jit.Bool; rest: Float } {
  const target = u.mul(first.add(second));
  const taken = target.ge(first).and(second.gt(0));
  return { taken, rest: target.sub(taken.select(first, 0)).div(taken.select(second, first)) };
}

/** Clarberg et al. 2005, "Wavelet Importance Sampling": warping down the pyramid keeps samples stratified. */
function sampleMap(sky: Stored, random: Vec3): LightSample {
  const { pyramid, levels } = SkyMap.at(sky.map).read();
  const [entry, column, row] = [variable(int(0)), variable(int(0)), variable(int(0))];
  const [u, v] = [variable(random.x), variable(random.y)];
  jit.forRange(0, levels, 1, () => {
    const { topLeft, topRight, bottomLeft, bottomRight } = Quarters.at(entry.get().shl(2).add(pyramid)).read();
    const right = choose(topLeft.add(bottomLeft), topRight.add(bottomRight), u.get());
    const down = choose(right.taken.select(topRight, topLeft), right.taken.select(bottomRight, bottomLeft), v.get());
    u.set(right.rest);
    v.set(down.rest);
    column.update((x) => x.add(x).add(right.taken.toInt()));
    row.update((y) => y.add(y).add(down.taken.toInt()));
    entry.update((index) => index.add(right.taken.toInt()).add(down.taken.toInt().shl(1)).add(1).shl(2));
  });
  const cell = int(1).shl(levels).toFloat().reciprocal();
  const at = (index: Int, within: Float): Float => index.toFloat().add(within.clamp(0, 1)).mul(cell);
  const uv = { u: at(column.get(), u.get()), v: at(row.get(), v.get()) };
  const [around, polar] = [jit.sinCosTurns(uv.u.sub(0.5)), jit.sinCosTurns(uv.v.mul(0.5))];
  const pdf = pdfIn(sky, column.get(), row.get(), polar.sin);
  return {
    direction: rotationOf(sky).toWorld(vec3(around.cos.mul(polar.sin), polar.cos, around.sin.mul(polar.sin))),
    distance: float(FAR),
    weight: radianceAt(sky, uv).div(pdf),
    pdf,
  };
}

function seenInMap(sky: Stored, direction: Vec3): ReturnType<Sky["seen"]> {
  const local = rotationOf(sky).toLocal(direction);
  const uv = sphereUv(local);
  const side = int(1).shl(SkyMap.at(sky.map).get("levels"));
  const [column, row] = [uv.u, uv.v].map((x) => x.mul(side.toFloat()).toInt().clamp(0, side.sub(1)));
  const sine = local.x.square().add(local.z.square()).sqrt();
  return { radiance: radianceAt(sky, uv), pdf: pdfIn(sky, column, row, sine) };
}

/** `visibleTo` goes with its light samples. */
export function stagedSky(type: SkyType, which: "sky" | "backdrop", visibleTo?: number): Sky {
  const stored = (): Stored => SkyRecord.at(globals().get(which)).read();
  if (type === "image") {
    const sample: LightGroup["sample"] = (_receiver, random) => ({
      ...sampleMap(stored(), random),
      visibleTo: visibleTo === undefined ? undefined : int(visibleTo),
    });
    const restricted = visibleTo !== undefined;
    return {
      lights: { candidates: [4, 2], distant: true, choosesLights: false, restricted, sample },
      seen: (direction) => seenInMap(stored(), direction),
    };
  }
  // A plain colour is a gradient too. Scattered rays sample such skies better than light samples could.
  return {
    seen(direction) {
      const { bottom, top } = stored();
      return { radiance: bottom.mix(top, direction.y.mul(0.5).add(0.5)), pdf: float(0) };
    },
  };
}
