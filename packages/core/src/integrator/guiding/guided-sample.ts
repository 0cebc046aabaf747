/**
 * Path guiding at a vertex. One direction is drawn from the BSDF and one from the guiding field, and one of the two is
 * resampled by about the product of both (Talbot 2005): so a glossy surface is not sent where it reflects nothing.
 * MIS with light samples goes on by the BSDF's density alone. Any weights will do that sum to 1.
 */
import { type Bool, bool, type Float, float, type Int, int, type Vec3, when } from "@rayfarm/jit";
import type { BsdfValue } from "../../bsdf/bsdf.js";
import { rayKindOfSample } from "../../bvh/ray.js";
import { globals } from "../../globals.js";
import { Sampler } from "../../sampler/sampler.js";
import { GROUPS } from "../../sampler/sobol-table.js";
import type { ShaderVariant } from "../../shading/variants.js";
import { offerLobes, takeOfferedLobes } from "../lobes.js";
import type { StagedScene } from "../scene.js";
import { isShadowCatcher } from "../shadow-catcher.js";
import { type Path, pathState, vertexState } from "../state.js";
import { Scattered } from "../transport.js";
import { type LocalBsdf, Vertex } from "../vertex.js";
import { facingOf, findRegion, type Lobe, lobesAt, mixturePdf, sampleMixture } from "./field.js";
import { LOBES, STAGE_STARTS } from "./layout.js";

function fieldOfSample(sample: Int): Int {
  const { field0, field1, field2, field3, trainingField } = globals().read();
  const fields = [field0, field1, field2, field3];
  return STAGE_STARTS.reduce((field, start, stage) => sample.ge(start).select(fields[stage], field), trainingField);
}

export const Guiding = pathState(
  {
    field: "int",
    /** Times the throughput, it gives what that would be unguided. Roulette goes by this, or it would end the best paths. */
    unguided: "float",
    /** For training: that of the vertex which the path has just left, or −1 if no field could have guided it there. */
    facing: "int",
  },
  ({ sample }) => {
    const field = fieldOfSample(sample);
    // Where light is hard to find, long paths bring more of it: roulette begins at half the usual throughput.
    return { field, unguided: field.eq(0).select(1, 2), facing: -1 };
  },
);

/** The field's direction, and what the BSDF makes of it. */
const FieldSample = vertexState({
  isKnown: "bool",
  direction: "vec3",
  /** The same as the ray leaves, and the BSDF's own sample as it was before that: see `LocalBsdf.toWorld`. */
  onward: "vec3",
  drawn: "vec3",
  value: "vec3",
  diffuse: "float",
  pdf: "float",
  cosine: "float",
  drawnCosine: "float",
  choice: "float",
  lobeChoice: "float",
});

const LobeAtVertex = Array.from({ length: LOBES }, () =>
  vertexState({ axis: "vec3", sharpness: "float", weight: "float" }),
);

/** The share of the resampling's target that goes by the field. The rest goes by the BSDF alone, which bounds fireflies. */
const TRUST = 0.65;

/** Counting down from the table's end, and so far on that no other dimension has the same shifts. */
const randomGroup = (depth: Int): Int => int(1024 * GROUPS - 2).sub(depth);

/** A BSDF whose sample also chooses a wavelength or a way beneath the surface keeps it. So does a strand's, which has no side. */
export function isGuided({ features }: StagedScene, variant: ShaderVariant): boolean {
  const { disperses, emergence } = variant.code.shader;
  const keepsSample =
    disperses === true || emergence !== undefined || variant.shape.type === "curves" || isShadowCatcher(variant);
  return features.guiding === "guided" && !keepsSample;
}

export const rouletteScaleOf = (path: Path): Float =>
  path.scene.features.guiding === "guided" ? path.read(Guiding).unguided : float(1);

export function sampleField(path: Path): void {
  const { position, normal, seed, sample } = path.read(Vertex);
  const region = findRegion(path.read(Guiding).field, position, facingOf(normal));
  path.write(FieldSample, { isKnown: region.ne(0) });
  when(region.ne(0).any(), () => {
    const u = new Sampler(seed, sample).numbers(randomGroup(path.depth));
    const lobes = lobesAt(region, position);
    lobes.forEach((lobe, index) => path.write(LobeAtVertex[index], lobe));
    path.write(FieldSample, {
      direction: sampleMixture(lobes, u).where(region.ne(0), normal),
      choice: u.z,
      lobeChoice: u.w,
    });
  });
}

/** Within the BSDF's step. `drawn` is its own sample, in the shading frame. */
export function weighFieldSample(path: Path, { bsdf, toLocal, toWorld, frame }: LocalBsdf, drawn: Vec3): void {
  when(path.read(FieldSample).isKnown.any(), () => {
    const wi = toLocal(path.read(FieldSample).direction);
    const { value, diffuse, pdf }: BsdfValue = bsdf.evaluate(wi);
    offerLobes(path, { value, diffuse, pdf }, wi.z.lt(0));
    path.write(FieldSample, {
      onward: toWorld(wi),
      drawn: frame.toWorld(drawn),
      value,
      diffuse: diffuse?.sum() ?? 0,
      pdf,
      cosine: wi.z,
      drawnCosine: drawn.z,
    });
  });
}

/** The target over |f|, and the sum of both techniques' densities. The field has learnt light times the cosine. */
function candidate(
  lobes: readonly Lobe[],
  direction: Vec3,
  cosine: Float,
  bsdfPdf: Float,
): { target: Float; pdf: Float } {
  const pdf = mixturePdf(lobes, direction);
  return {
    target: pdf
      .mul(TRUST)
      .div(cosine.abs().max(0.2))
      .add((1 - TRUST) / Math.PI),
    pdf: pdf.add(bsdfPdf),
  };
}

/** Replaces the vertex's BSDF sample by the resampled one. */
export function resampleDirection(path: Path): void {
  const { field, unguided } = path.read(Guiding);
  const facing = facingOf(path.read(Vertex).normal);
  path.write(Guiding, { field, unguided, facing: path.read(Scattered).pdf.gt(0).select(facing, -1) });
  when(path.read(FieldSample).isKnown.any(), () => {
    const [own, other] = [path.read(Scattered), path.read(FieldSample)];
    const lobes = LobeAtVertex.map((state) => path.read(state));
    const isDelta: Bool = own.pdf.gt(0).not();
    const first = candidate(lobes, other.drawn, other.drawnCosine, own.pdf);
    const second = candidate(lobes, other.direction, other.cosine, other.pdf);
    const ownTarget = isDelta.select(1 / Math.PI, first.target);
    const ownWeight = own.weight
      .sum()
      .mul(ownTarget)
      .mul(isDelta.select(1, own.pdf.div(first.pdf)))
      .max(0);
    const otherWeight = other.value.sum().mul(second.target).div(second.pdf).max(0);
    const total = ownWeight.add(otherWeight);
    const takes = other.isKnown.and(other.choice.mul(total).lt(otherWeight));

    // f / |f|, times the sum of the weights over the target.
    const color = other.value.where(takes, own.weight);
    const scale = total.div(takes.select(second.target, ownTarget).mul(color.sum())).clamp(0, 1e30);
    const plain = takes.select(other.pdf.max(1e-3).reciprocal(), 1);
    const transmitted = takes.select(other.cosine.lt(0), own.transmitted);
    const isDiffuse = other.lobeChoice.mul(other.value.sum()).lt(other.diffuse);
    path.write(Scattered, {
      direction: other.onward.where(takes, own.direction),
      weight: color.mul(scale).where(other.isKnown, own.weight),
      pdf: takes.select(other.pdf.max(1e-20), own.pdf),
      transmitted,
      kind: takes.select(rayKindOfSample({ isDelta: bool(false), isDiffuse }, transmitted), own.kind),
    });
    takeOfferedLobes(path, takes);
    const ratio = other.isKnown.select(plain.div(scale).clamp(1e-3, 1e6), float(1));
    path.write(Guiding, {
      field,
      unguided: unguided.mul(ratio).min(1e15),
      facing: takes.or(isDelta.not()).select(facing, -1),
    });
  });
}
