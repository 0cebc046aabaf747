import * as jit from "@rayfarm/jit";
import { type Float, float, int, struct, type Vec3, vec3, WORD } from "@rayfarm/jit";
import { Basis } from "../basis.js";
import { FAR } from "../bvh/ray.js";
import { Affine } from "../geometry/affine.js";
import { sphereUv, type Uv } from "../geometry/attributes.js";
import { globals } from "../globals.js";
import type { LightGroup, LightSample } from "./light.js";
import { SkyMap } from "./sky-map.js";
import { SkyRecord, type SkyType } from "./sky-record.js";
import { Stratum } from "./sky-strata.js";

/** What rays that leave the scene see. `pdf` is that of the sky's light samples, if it has any. */
export interface Sky {
  readonly lights?: LightGroup;
  seen(direction: Vec3): { radiance: Vec3; pdf: Float };
}

type Stored = jit.StagedFields<typeof SkyRecord.fields>;

const Pixel = struct({ color: "vec3" });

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

/** Of a density over the unit square, where the sine of the angle from +y is `sine`. */
const perSolidAngle = (density: Float, sine: Float): Float => density.div(sine.max(1e-6).mul(2 * Math.PI * Math.PI));

function sampleMap(sky: Stored, random: Vec3): LightSample {
  const { strata, strataCount } = SkyMap.at(sky.map).read();
  const index = random.z.mul(strataCount.toFloat()).toInt().min(strataCount.sub(1));
  const { left, top, size, density } = Stratum.at(index.mul(Stratum.size).add(strata)).read();
  const uv = { u: left.add(random.x.mul(size)), v: top.add(random.y.mul(size)) };
  const [around, polar] = [jit.sinCosTurns(uv.u.sub(0.5)), jit.sinCosTurns(uv.v.mul(0.5))];
  const pdf = perSolidAngle(density, polar.sin);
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
  const { weights, levels } = SkyMap.at(sky.map).read();
  const side = int(1).shl(levels);
  const [column, row] = [uv.u, uv.v].map((x) => x.mul(side.toFloat()).toInt().clamp(0, side.sub(1)));
  const sine = local.x.square().add(local.z.square()).sqrt();
  const density = jit.loadFloat(row.shl(levels).add(column).shl(2).add(weights));
  return { radiance: radianceAt(sky, uv), pdf: perSolidAngle(density, sine) };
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
      lights: { candidates: [4, 2], distant: true, restricted, sample },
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
