import {
  type Fields,
  type Float,
  float,
  forRange,
  type Int,
  type StagedFields,
  variable,
  type Vec3,
  vec3,
  when,
} from "@rayfarm/jit";
import { globals } from "../globals.js";
import type { SurfaceProbe } from "../shading/variants.js";
import { type LightGroup, LightHeader, type LightHit, type LightKind } from "./light.js";
import type { LightSample, Receiver } from "./light.js";
import { strideOf } from "./light-table.js";
import { chanceOfLight, chooseLight } from "./tree.js";

/** Stages `each` for the lanes whose light is of each kind in turn. Address 0 is no light. */
function forEachKind(
  kinds: readonly LightKind[],
  lights: Int,
  each: (kind: LightKind, light: StagedFields<Fields>) => void,
): void {
  const number = LightHeader.at(lights).get("kind");
  kinds.forEach((kind, index) => {
    when(number.eq(index + 1), () => each(kind, kind.record.at(lights, LightHeader.size).read()));
  });
}

function sampleChosen(
  kinds: readonly LightKind[],
  { light, chance }: { light: Int; chance: Float },
  receiver: Receiver,
  u: Vec3,
  surfaces: SurfaceProbe,
): LightSample {
  const [direction, weight] = [variable(vec3(0, 0, 1)), variable(vec3(0))];
  const [distance, pdf] = [variable(float(0)), variable(float(Infinity))];
  forEachKind(kinds, light, (kind, fields) => {
    const sample = kind.sample(fields, receiver, u.x, u.y, surfaces);
    direction.set(sample.direction);
    distance.set(sample.distance);
    weight.set(sample.weight.div(chance));
    pdf.set(kind.intersect ? Infinity : sample.pdf.mul(chance));
  });
  return { direction: direction.get(), distance: distance.get(), weight: weight.get(), pdf: pdf.get() };
}

/** The lights that have a place, chosen through the tree. */
export class NearLights implements LightGroup {
  readonly distant = false;
  readonly choosesLights = true;

  constructor(
    readonly kinds: readonly LightKind[],
    readonly candidates: LightGroup["candidates"],
    readonly surfaces: SurfaceProbe,
  ) {}

  sample(receiver: Receiver, u: Vec3): LightSample {
    return sampleChosen(this.kinds, chooseLight(globals().get("lightTree"), receiver, u.z), receiver, u, this.surfaces);
  }

  /** The density with which one candidate is this point of this light. */
  pdf(light: Int, receiver: Receiver, hit: LightHit): Float {
    const pdf = variable(float(0));
    forEachKind(this.kinds, light, (kind, fields) => pdf.set(kind.pdf?.(fields, receiver, hit) ?? 0));
    return pdf
      .get()
      .mul(chanceOfLight(light, globals().get("lightTree"), receiver))
      .max(0);
  }
}

/** Directional lights, chosen by their power. */
export class DistantLights implements LightGroup {
  readonly distant = true;
  readonly choosesLights = true;

  constructor(
    readonly kinds: readonly LightKind[],
    readonly count: number,
    readonly surfaces: SurfaceProbe,
  ) {}

  get candidates(): LightGroup["candidates"] {
    return [Math.min(this.count, 4), Math.min(this.count, 2)];
  }

  #forEach(step: (light: Int) => void): void {
    forRange(globals().get("distantLights"), globals().get("distantLightsEnd"), strideOf(this.kinds), step);
  }

  sample(receiver: Receiver, u: Vec3): LightSample {
    if (this.count === 1) {
      const [kind] = this.kinds;
      const fields = kind.record.at(globals().get("distantLights"), LightHeader.size).read();
      return kind.sample(fields, receiver, u.x, u.y, this.surfaces);
    }
    const chosen = variable(globals().get("distantLights"));
    this.#forEach((light) => chosen.update((old) => u.z.ge(LightHeader.at(light).get("before")).select(light, old)));
    const light = chosen.get();
    return sampleChosen(this.kinds, { light, chance: LightHeader.at(light).get("chance") }, receiver, u, this.surfaces);
  }

  /** What a ray that leaves the scene sees of them all, each scaled by its MIS weight, given the density of one candidate. */
  seen(direction: Vec3, misWeight: (pdf: Float) => Float): Vec3 {
    if (this.kinds.every((kind) => kind.seen === undefined)) return vec3(0);
    const sum = variable(vec3(0));
    this.#forEach((light) => {
      forEachKind(this.kinds, light, (kind, fields) => {
        if (kind.seen === undefined) return;
        const { radiance, pdf } = kind.seen(fields, direction);
        sum.update((old) => old.add(radiance.mul(misWeight(pdf.mul(LightHeader.at(light).get("chance"))))));
      });
    });
    return sum.get();
  }
}
