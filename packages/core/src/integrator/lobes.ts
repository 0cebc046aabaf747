/** Which kind of scattering a path took first, for the passes that split light by it. Without those, no code is emitted. */
import { type Bool, bool, type Float, forRange, type Int, int, variable, type Vec3, vec3, when } from "@rayfarm/jit";
import type { Bsdf, BsdfSample, BsdfValue } from "../bsdf/bsdf.js";
import { RayKind } from "../bvh/ray.js";
import { anyPass, gather } from "../film/channels.js";
import type { Lobe } from "../film/pass.js";
import { type Path, pathState, statesWhere, vertexState, writeWhere } from "./state.js";
import { finite, Scattered } from "./transport.js";
import { Vertex } from "./vertex.js";

/** How one scattering divides its light. */
export interface LobeShares {
  diffuse: Vec3;
  /** The bit of `RayKind` that the rest counts as: glossy, transmission or volume. `camera` if there was no scattering. */
  rest: Int;
}

const SHARES = { diffuse: "vec3", rest: "int" } as const;
const FirstScattering = pathState(SHARES, () => ({ diffuse: 0, rest: RayKind.camera }));
const SampledLobes = vertexState(SHARES);
const OfferedLobes = vertexState(SHARES);

/** A fibre has no far side, so none of its light is transmission. */
const Fibre = vertexState({ isFibre: "bool" });

/** A lobe's colour is estimated from this many BSDF samples, so that one which is seldom drawn has one too. */
const COLOR_SAMPLES = 8;

export const tracksLobes = ({ scene }: Path): boolean => anyPass(scene.features.film, "readsLobes");

const isUnscattered = (path: Path): Bool => path.read(FirstScattering).rest.eq(RayKind.camera);

export const diffuseShareOf = ({ value, diffuse }: BsdfValue): Vec3 =>
  diffuse?.div(value).map((share) => share.clamp(0, 1)) ?? vec3(0);

function onSurface(diffuse: Vec3, transmitted: Bool): LobeShares {
  return { diffuse, rest: transmitted.select(int(RayKind.transmission), RayKind.glossy) };
}

/** For a light sample of the vertex. */
export const lobesOfLightSample = (path: Path, diffuse: Vec3, transmitted: Bool): LobeShares | undefined =>
  tracksLobes(path) ? onSurface(diffuse, transmitted.and(path.read(Fibre).isFibre.not())) : undefined;

export const inMedium = (): LobeShares => ({ diffuse: vec3(0), rest: int(RayKind.volume) });

export const shareOfRest = ({ diffuse, rest }: LobeShares, kind: number): Vec3 =>
  vec3(1).sub(diffuse).where(rest.eq(kind), 0);

/** Those of the path's first scattering. If it has had none, those of `now`, which a light sample is about to take. */
export function firstLobesOf(path: Path, now?: LobeShares): LobeShares {
  const first = path.read(FirstScattering);
  if (now === undefined) return first;
  const isFirst = isUnscattered(path);
  return { diffuse: now.diffuse.where(isFirst, first.diffuse), rest: isFirst.select(now.rest, first.rest) };
}

/** A sample's weight holds all the lobes that scatter in its direction, whichever was drawn. */
function sharesOfSample(bsdf: Bsdf, sample: BsdfSample): LobeShares {
  const entersSurface = sample.subsurface?.enters ?? bool(false);
  const drawn = vec3(sample.isDiffuse.or(entersSurface).select(1, 0));
  const diffuse = bsdf.allDelta
    ? drawn
    : drawn.where(sample.isDelta.or(entersSurface), diffuseShareOf(bsdf.evaluate(sample.wi)));
  return onSurface(diffuse, sample.wi.z.lt(0).and(sample.isTransmission === undefined));
}

function lobeColors(bsdf: Bsdf, u: Vec3, scale: Vec3): Record<Lobe, Vec3> {
  const sums = [0, 1, 2].map(() => variable(vec3(0)));
  const fraction = (value: Float): Float => value.sub(value.floor());
  forRange(0, COLOR_SAMPLES, 1, (nth) => {
    // Roberts' R2 sequence for the direction, and even steps for the lobe.
    const sample = bsdf.sample(u.add(vec3(0.7548777, 0.5698403, 1 / COLOR_SAMPLES).mul(nth.toFloat())).map(fraction));
    const lobes = sharesOfSample(bsdf, sample);
    const shares = [lobes.diffuse, shareOfRest(lobes, RayKind.glossy), shareOfRest(lobes, RayKind.transmission)];
    sums.forEach((sum, lobe) => sum.update((old) => old.add(finite(sample.weight).mul(shares[lobe]))));
  });
  const [diffuse, glossy, transmission] = sums.map((sum) => finite(sum.get().mul(scale).div(COLOR_SAMPLES)));
  return { diffuse, glossy, transmission };
}

/** Notes how the vertex's BSDF sample, which was drawn with `u`, divides among the lobes. */
export function recordLobes(path: Path, bsdf: Bsdf, sample: BsdfSample, u: Vec3): void {
  if (!tracksLobes(path)) return;
  path.write(Fibre, { isFibre: sample.isTransmission !== undefined });
  const isSeen = isUnscattered(path);
  when(isSeen.any(), () => {
    path.write(SampledLobes, sharesOfSample(bsdf, sample));
    const hooks = gather(path.scene.features.film, "onLobeColors");
    if (hooks.length === 0) return;
    const colors = lobeColors(bsdf, u, path.read(Vertex).throughput);
    for (const hook of hooks) hook(statesWhere(path, isSeen), colors);
  });
}

/** Notes the lobes of a direction that may take the place of the BSDF sample. */
export function offerLobes(path: Path, scattered: BsdfValue, transmitted: Bool): void {
  if (tracksLobes(path)) path.write(OfferedLobes, onSurface(diffuseShareOf(scattered), transmitted));
}

export function takeOfferedLobes(path: Path, takes: Bool): void {
  if (tracksLobes(path)) writeWhere(path, takes, SampledLobes, path.read(OfferedLobes));
}

/** The offered lobes stand in for the BSDF sample's while `use` runs. */
export function withOfferedLobes(path: Path, use: () => void): void {
  if (!tracksLobes(path)) return use();
  const sampled = path.read(SampledLobes);
  path.write(SampledLobes, path.read(OfferedLobes));
  use();
  path.write(SampledLobes, sampled);
}

/** Keeps the vertex's lobes if the path scatters there for the first time, and does not only `pass` it. */
export function recordFirstScattering(path: Path, passes: Bool): void {
  if (!tracksLobes(path)) return;
  const { diffuse, rest } = path.read(SampledLobes);
  const isVolume = path.read(Scattered).kind.eq(RayKind.volume);
  writeWhere(path, isUnscattered(path).and(passes.not()), FirstScattering, {
    diffuse: vec3(0).where(isVolume, diffuse),
    rest: isVolume.select(int(RayKind.volume), rest),
  });
}
