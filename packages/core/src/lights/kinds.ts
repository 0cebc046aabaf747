/** Runs the code of a light's kind, where each lane may have another light. */
import {
  type Fields,
  type Float,
  float,
  type Int,
  int,
  type StagedFields,
  variable,
  type Vec3,
  vec3,
  when,
} from "@rayfarm/jit";
import type { SurfaceProbe } from "../shading/variants.js";
import { type LightCrossing, LightHeader, type LightKind, type LightSample, type Receiver } from "./light.js";
import { isAmong, visibilityOf } from "./visibility.js";

/** Stages `each` for the lanes whose light is of each kind in turn. Address 0 is no light. */
export function forEachKind(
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

/** For the `group` of a result of one of these kinds, if any has one. */
export const groupVariable = (kinds: readonly LightKind[]): ReturnType<typeof variable<Int>> | undefined =>
  kinds.some(({ grouped = false }) => grouped) ? variable(int(0)) : undefined;

export function sampleChosen(
  kinds: readonly LightKind[],
  { light, chance }: { light: Int; chance: Float },
  receiver: Receiver,
  u: Vec3,
  surfaces: SurfaceProbe,
): LightSample {
  const [direction, weight] = [variable(vec3(0, 0, 1)), variable(vec3(0))];
  const [distance, pdf] = [variable(float(0)), variable(float(Infinity))];
  const visibleTo = kinds.some(isRestricted) ? variable(int(0)) : undefined;
  const group = groupVariable(kinds);
  forEachKind(kinds, light, (kind, fields) => {
    const sample = kind.sample(fields, receiver, u.x, u.y, surfaces);
    direction.set(sample.direction);
    distance.set(sample.distance);
    weight.set(sample.weight.div(chance));
    pdf.set(sample.pdf.mul(chance));
    visibleTo?.set(visibilityOf(sample));
    group?.set(sample.group ?? int(0));
  });
  return {
    direction: direction.get(),
    distance: distance.get(),
    weight: weight.get(),
    pdf: pdf.get(),
    visibleTo: visibleTo?.get(),
    group: group?.get(),
  };
}

/** A ray that looks for lights. */
export interface LightRay {
  receiver: Receiver;
  direction: Vec3;
  /** A bit of `RAY_TYPES`; absent for any scattered ray. */
  type?: Int;
}

export function crossingOf(
  kind: LightKind,
  light: StagedFields<Fields>,
  ray: LightRay,
  surfaces: SurfaceProbe,
): LightCrossing | undefined {
  const crossing = kind.intersect?.(light, ray.receiver, ray.direction, surfaces);
  if (crossing === undefined || ray.type === undefined) return crossing;
  return { ...crossing, radiance: crossing.radiance.where(isAmong(ray.type, visibilityOf(crossing)), 0) };
}

/** What every group of light records has. */
export class LightsOfKinds {
  readonly restricted: boolean;
  /** Whether rays can pass through any. */
  readonly crossable: boolean;
  readonly seenByCamera: boolean;

  constructor(
    readonly kinds: readonly LightKind[],
    readonly surfaces: SurfaceProbe,
  ) {
    this.restricted = kinds.some(isRestricted);
    this.crossable = kinds.some((kind) => kind.intersect !== undefined);
    this.seenByCamera = kinds.some((kind) => kind.seenByCamera === true);
  }
}
