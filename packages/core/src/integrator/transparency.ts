/** Surfaces that the camera looks through: those with a `transparent` colour, and holdouts. */
import { float, type Float, type Vec3, vec3 } from "@rayfarm/jit";
import { Radiance } from "../film/radiance.js";
import { flagsOf, PartFlag } from "../geometry/part-flags.js";
import type { ShaderVariant } from "../shading/variants.js";
import { isCameraRay, mayBounce } from "./history.js";
import type { Path } from "./state.js";
import { finite, Scattered, Transport } from "./transport.js";
import { materialPointAt, randomNumbers, Vertex } from "./vertex.js";

const meanOf = (color: Vec3): Float => color.sum().mul(1 / 3);

/** Chooses between the vertex's BSDF sample and going straight on, in proportion to their weights. */
export function passThrough(path: Path, variant: ShaderVariant): void {
  const { shader } = variant.code;
  const through = finite(shader.transparent?.(materialPointAt(path, variant)) ?? vec3(0));
  const { direction } = path.read(Vertex);
  const { bsdfPdf } = path.read(Transport);
  if (shader.bsdf === undefined) {
    const roulette = randomNumbers(path, 0).w;
    return path.write(Scattered, {
      direction,
      weight: through,
      pdf: bsdfPdf,
      transmitted: true,
      roulette,
      isTransparent: true,
    });
  }
  const sample = path.read(Scattered);
  const scattered = finite(sample.weight).where(mayBounce(path), 0);
  const chance = through.sum().div(through.sum().add(scattered.sum())).max(0);
  const isTransparent = sample.roulette.lt(chance);
  const own = isTransparent.select(chance, chance.oneMinus());
  path.write(Scattered, {
    direction: direction.where(isTransparent, sample.direction),
    weight: through.where(isTransparent, scattered).div(own),
    pdf: isTransparent.select(bsdfPdf, sample.pdf),
    transmitted: isTransparent.or(sample.transmitted),
    roulette: sample.roulette.sub(isTransparent.select(0, chance)).div(own),
    isTransparent,
  });
}

/** Takes what a camera ray of this throughput sees of nothing out of the sample's alpha. */
export function cutOut(path: Path, throughput: Vec3): void {
  const { radiance, alpha } = path.read(Radiance);
  path.write(Radiance, { radiance, alpha: alpha.sub(isCameraRay(path).select(meanOf(throughput), 0)) });
}

/** A camera ray ends on an object that is a holdout. A material's holdout is one term beside its others. */
export function holdOut(path: Path, variant: ShaderVariant): void {
  const { part, throughput } = path.read(Vertex);
  const isWhole = flagsOf(part, variant.flags)(PartFlag.holdout).and(isCameraRay(path));
  const share = variant.code.shader.holdout?.(materialPointAt(path, variant)).clamp(0, 1) ?? float(0);
  cutOut(path, throughput.mul(isWhole.select(1, share)));
  path.write(Vertex, { throughput: vec3(0).where(isWhole, throughput) });
}
