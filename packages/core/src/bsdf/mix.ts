import { type Bool, type Float, float, type Vec3, vec3 } from "@rayfarm/jit";
import type { BsdfValue, SpecularTransmission } from "./bsdf.js";
import { Mirror } from "./delta.js";
import { type Lobe, type LobeSample, TINY } from "./lobe.js";
import { eitherSubsurface, type SubsurfaceSample } from "./subsurface-sample.js";

/** The sum of lobes, which is a lobe itself. Those that are known to be black leave no code, and a single one is not wrapped. */
export function mix(lobes: readonly Lobe[]): Lobe {
  const present = lobes.filter((lobe) => lobe.share.constant !== 0);
  if (present.length > 1) return new Mix(present);
  return present.at(0) ?? new Mirror(vec3(0, 0, 1), vec3(0));
}

/** Samples a lobe in proportion to its share, and weighs the direction by all of them (Veach's one-sample model). */
class Mix implements Lobe {
  readonly allDelta: boolean;
  readonly transmits: boolean;
  readonly share: Float;
  readonly #chances: Float[];

  constructor(readonly lobes: readonly Lobe[]) {
    this.allDelta = lobes.every((lobe) => lobe.allDelta);
    this.transmits = lobes.some((lobe) => lobe.transmits);
    this.share = lobes.reduce((sum, lobe) => sum.add(lobe.share), float(0));
    const scale = this.share.max(TINY).reciprocal();
    this.#chances = lobes.map((lobe) => lobe.share.mul(scale));
  }

  evaluate(wi: Vec3): BsdfValue {
    return this.lobes.reduce<BsdfValue>(
      (sum, lobe, index) => {
        const { value, diffuse, pdf } = lobe.evaluate(wi);
        return {
          value: sum.value.add(value),
          diffuse: sum.diffuse?.add(diffuse ?? 0) ?? diffuse,
          pdf: sum.pdf.add(pdf.mul(this.#chances[index])),
        };
      },
      { value: vec3(0), pdf: float(0) },
    );
  }

  specularTransmission(): SpecularTransmission {
    return this.lobes
      .flatMap((lobe) => lobe.specularTransmission?.() ?? [])
      .reduce((a, b) => ({ color: a.color.add(b.color), reflectance: a.reflectance.add(b.reflectance) }), {
        color: vec3(0),
        reflectance: float(0),
      });
  }

  sample(u: Vec3): LobeSample {
    let end = float(0);
    const candidates = this.lobes.map((lobe, index): Candidate => {
      const [start, chance] = [end, this.#chances[index]];
      end = start.add(chance);
      const { wi, weight, isDelta, isDiffuse, isTransmission, valid, subsurface } = lobe.sample(
        vec3(u.x, u.y, u.z.sub(start).div(chance)),
      );
      const delta = isDelta.constant === 0 ? undefined : { weight, chance };
      return { chosen: u.z.lt(end), wi, isDelta, isDiffuse, isTransmission, valid, delta, subsurface };
    });
    const drawn = candidates.reduceRight((later, first) => either(first, later));
    const { wi, isDelta, isDiffuse, isTransmission, valid, delta, subsurface } = drawn;

    const { value, pdf } = this.evaluate(wi);
    const contribution = delta?.weight.where(isDelta, value) ?? value;
    const density = delta === undefined ? pdf : isDelta.select(delta.chance, pdf);
    const weight = contribution.mul(valid.select(density.max(TINY).reciprocal(), 0));
    return { wi, weight, pdf: valid.select(pdf, 0), isDelta, isDiffuse, isTransmission, valid, subsurface };
  }
}

/** What one lobe drew. Its own weight matters only if it is a delta. */
interface Candidate {
  /** Whether this or an earlier lobe is the one to follow. */
  chosen: Bool;
  wi: Vec3;
  isDelta: Bool;
  isDiffuse: Bool;
  isTransmission: Bool | undefined;
  valid: Bool;
  delta: { weight: Vec3; chance: Float } | undefined;
  subsurface: SubsurfaceSample | undefined;
}

function either(first: Candidate, later: Candidate): Candidate {
  const { chosen } = first;
  const [a, b] = [first.delta, later.delta];
  return {
    chosen,
    wi: first.wi.where(chosen, later.wi),
    isDelta: chosen.select(first.isDelta, later.isDelta),
    isDiffuse: chosen.select(first.isDiffuse, later.isDiffuse),
    isTransmission:
      (first.isTransmission ?? later.isTransmission) &&
      chosen.select(first.isTransmission ?? first.wi.z.lt(0), later.isTransmission ?? later.wi.z.lt(0)),
    valid: chosen.select(first.valid, later.valid),
    delta:
      a !== undefined && b !== undefined
        ? { weight: a.weight.where(chosen, b.weight), chance: chosen.select(a.chance, b.chance) }
        : (a ?? b),
    subsurface: eitherSubsurface(chosen, first.subsurface, later.subsurface),
  };
}
