import {
  type Fields,
  type Float,
  float,
  forRange,
  type Int,
  int,
  type StagedFields,
  variable,
  type Vec3,
  vec3,
  when,
} from "@rayfarm/jit";
import { globals } from "../globals.js";
import type { SurfaceProbe } from "../shading/variants.js";
import { forEachCrossable } from "./crossable.js";
import { type LightGroup, LightHeader, type LightHit, type LightKind } from "./light.js";
import type { LightCrossing, LightSample, Receiver } from "./light.js";
import { strideOf } from "./light-table.js";
import { chanceOfLight, chooseLight } from "./tree.js";
import { isAmong, visibilityOf } from "./visibility.js";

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

const isRestricted = ({ restricted = false }: LightKind): boolean => restricted;
const isCrossable = (kind: LightKind): boolean => kind.intersect !== undefined;

function sampleChosen(
  kinds: readonly LightKind[],
  { light, chance }: { light: Int; chance: Float },
  receiver: Receiver,
  u: Vec3,
  surfaces: SurfaceProbe,
): LightSample {
  const [direction, weight] = [variable(vec3(0, 0, 1)), variable(vec3(0))];
  const [distance, pdf] = [variable(float(0)), variable(float(Infinity))];
  const visibleTo = kinds.some(isRestricted) ? variable(int(0)) : undefined;
  forEachKind(kinds, light, (kind, fields) => {
    const sample = kind.sample(fields, receiver, u.x, u.y, surfaces);
    direction.set(sample.direction);
    distance.set(sample.distance);
    weight.set(sample.weight.div(chance));
    pdf.set(sample.pdf.mul(chance));
    visibleTo?.set(visibilityOf(sample));
  });
  return {
    direction: direction.get(),
    distance: distance.get(),
    weight: weight.get(),
    pdf: pdf.get(),
    visibleTo: visibleTo?.get(),
  };
}

/** A ray that looks for lights. */
export interface LightRay {
  receiver: Receiver;
  direction: Vec3;
  /** A bit of `RAY_TYPES`; absent for any scattered ray. */
  type?: Int;
}

function crossingOf(kind: LightKind, light: StagedFields<Fields>, ray: LightRay): LightCrossing | undefined {
  const crossing = kind.intersect?.(light, ray.receiver, ray.direction);
  if (crossing === undefined || ray.type === undefined) return crossing;
  return { ...crossing, radiance: crossing.radiance.where(isAmong(ray.type, visibilityOf(crossing)), 0) };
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

  get restricted(): boolean {
    return this.kinds.some(isRestricted);
  }

  get crossable(): boolean {
    return this.kinds.some(isCrossable);
  }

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

  /**
   * The sum of what a ray sees of the lights that it passes through, between two distances from the receiver. Each is
   * scaled by `weigh` of its distance and the density of one candidate there.
   */
  crossed(ray: LightRay, [start, end]: [Float, Float], weigh: (distance: Float, pdf: Float) => Vec3): Vec3 {
    const sum = variable(vec3(0));
    forEachCrossable(ray.receiver.position, ray.direction, end, (light) => {
      const [radiance, distance, pdf] = [variable(vec3(0)), variable(float(0)), variable(float(0))];
      forEachKind(this.kinds, light, (kind, fields) => {
        const crossing = crossingOf(kind, fields, ray);
        if (crossing === undefined) return;
        radiance.set(crossing.radiance);
        distance.set(crossing.distance);
        pdf.set(crossing.pdf);
      });
      when(radiance.get().sum().gt(0).and(distance.get().gt(start)).and(distance.get().lt(end)), () => {
        const chance = chanceOfLight(light.spread(), globals().get("lightTree"), ray.receiver);
        const weight = weigh(distance.get(), pdf.get().mul(chance).max(0));
        sum.update((old) => old.add(radiance.get().mul(weight)));
      });
    });
    return sum.get();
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

  get restricted(): boolean {
    return this.kinds.some(isRestricted);
  }

  get crossable(): boolean {
    return this.kinds.some(isCrossable);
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
  seen(ray: LightRay, misWeight: (pdf: Float) => Float): Vec3 {
    if (!this.crossable) return vec3(0);
    const sum = variable(vec3(0));
    this.#forEach((light) => {
      forEachKind(this.kinds, light, (kind, fields) => {
        const crossing = crossingOf(kind, fields, ray);
        if (crossing === undefined) return;
        const { radiance, pdf } = crossing;
        sum.update((old) => old.add(radiance.mul(misWeight(pdf.mul(LightHeader.at(light).get("chance"))))));
      });
    });
    return sum.get();
  }
}
