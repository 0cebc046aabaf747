import { type Float, float, forRange, type Int, int, variable, type Vec3, vec3, when } from "@rayfarm/jit";
import { globals } from "../globals.js";
import type { SurfaceProbe } from "../shading/variants.js";
import { forEachCrossable } from "./crossable.js";
import { crossingOf, forEachKind, groupVariable, type LightRay, LightsOfKinds, sampleChosen } from "./kinds.js";
import { type LightGroup, LightHeader, type LightHit, type LightKind } from "./light.js";
import type { LightSample, LightTally, Receiver } from "./light.js";
import { type LightFeatures, strideOf } from "./light-table.js";
import { chanceOfLight, chooseLight, type LightTree } from "./tree.js";

/** Lights that have a place. */
export abstract class PlacedLights extends LightsOfKinds implements LightGroup {
  readonly distant = false;

  constructor(
    kinds: readonly LightKind[],
    readonly candidates: LightGroup["candidates"],
    surfaces: SurfaceProbe,
  ) {
    super(kinds, surfaces);
  }

  abstract sample(receiver: Receiver, u: Vec3, index?: Int): LightSample;

  /** How many of so many candidates are drawn from this light, on average. */
  protected abstract drawsOf(light: Int, receiver: Receiver, candidates: Float): Float;

  /**
   * The sum of what a ray sees of the lights that it passes through, between two distances from the receiver. Each is
   * scaled by `weigh` of its distance and the density of all the `candidates` there.
   */
  crossed(
    ray: LightRay,
    [start, end]: [Float, Float],
    candidates: Float,
    weigh: (distance: Float, pdf: Float) => Vec3,
    tally?: LightTally,
  ): Vec3 {
    const sum = variable(vec3(0));
    forEachCrossable(ray.receiver.position, ray.direction, end, (light) => {
      const [radiance, distance, pdf] = [variable(vec3(0)), variable(float(0)), variable(float(0))];
      const group = groupVariable(this.kinds);
      forEachKind(this.kinds, light, (kind, fields) => {
        const crossing = crossingOf(kind, fields, ray, this.surfaces);
        if (crossing === undefined) return;
        radiance.set(crossing.radiance);
        distance.set(crossing.distance);
        pdf.set(crossing.pdf);
        group?.set(crossing.group ?? int(0));
      });
      when(radiance.get().sum().gt(0).and(distance.get().gt(start)).and(distance.get().lt(end)), () => {
        const draws = this.drawsOf(light, ray.receiver, candidates);
        const weight = weigh(distance.get(), pdf.get().mul(draws).max(0));
        sum.update((old) => old.add(radiance.get().mul(weight)));
        tally?.add(radiance.get().mul(weight), group?.get());
      });
    });
    return sum.get();
  }
}

/** Emitting surfaces, and the lamps beside them or where there are many, chosen through the tree. */
export class NearLights extends PlacedLights {
  readonly #oriented: boolean;

  constructor({ kinds, candidates, oriented }: LightFeatures["nearLights"], surfaces: SurfaceProbe) {
    super(kinds, candidates, surfaces);
    this.#oriented = oriented;
  }

  get #tree(): LightTree {
    return { root: globals().get("lightTree"), oriented: this.#oriented };
  }

  sample(receiver: Receiver, u: Vec3): LightSample {
    return sampleChosen(this.kinds, chooseLight(this.#tree, receiver, u.z), receiver, u, this.surfaces);
  }

  protected drawsOf(light: Int, receiver: Receiver, candidates: Float): Float {
    return chanceOfLight(light.spread(), this.#tree, receiver).mul(candidates);
  }

  /** The density with which one candidate is this point of this light. */
  pdf(light: Int, receiver: Receiver, hit: LightHit): Float {
    const pdf = variable(float(0));
    forEachKind(this.kinds, light, (kind, fields) => pdf.set(kind.pdf?.(fields, receiver, hit) ?? 0));
    return pdf
      .get()
      .mul(chanceOfLight(light, this.#tree, receiver))
      .max(0);
  }
}

/** A few lamps, each a candidate at every vertex. Resampling then knows their aim and colour, which the tree does not. */
export class FewLamps extends PlacedLights {
  sample(receiver: Receiver, u: Vec3, given?: Int): LightSample {
    const [count] = this.candidates;
    const index =
      given ??
      u.z
        .mul(count)
        .toInt()
        .min(count - 1);
    const light = globals()
      .get("lamps")
      .add(index.mul(strideOf(this.kinds)));
    return sampleChosen(this.kinds, { light, chance: float(1 / count) }, receiver, u, this.surfaces);
  }

  protected drawsOf(): Float {
    return float(1);
  }
}

/** Directional lights, chosen by their power. */
export class DistantLights extends LightsOfKinds implements LightGroup {
  readonly distant = true;

  constructor(
    kinds: readonly LightKind[],
    readonly count: number,
    surfaces: SurfaceProbe,
  ) {
    super(kinds, surfaces);
  }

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
  seen(ray: LightRay, misWeight: (pdf: Float) => Float, tally?: LightTally): Vec3 {
    if (!this.crossable) return vec3(0);
    const sum = variable(vec3(0));
    this.#forEach((light) => {
      forEachKind(this.kinds, light, (kind, fields) => {
        const crossing = crossingOf(kind, fields, ray, this.surfaces);
        if (crossing === undefined) return;
        const weighted = crossing.radiance.mul(misWeight(crossing.pdf.mul(LightHeader.at(light).get("chance"))));
        sum.update((old) => old.add(weighted));
        tally?.add(weighted, crossing.group);
      });
    });
    return sum.get();
  }
}
