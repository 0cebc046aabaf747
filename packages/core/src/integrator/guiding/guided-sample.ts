/**
 * Path guiding at a vertex. One direction is drawn from the BSDF and one from the guiding field, with the balance
 * heuristic between them. A camera's path splits and follows both; its branches resample one (Talbot 2005). Roulette then
 * ends those that are expected to bring little, so a glossy surface is not followed where it reflects nothing.
 * MIS with light samples goes on by the BSDF's density alone. Any weights will do that sum to 1.
 */
import { type Bool, bool, type Float, float, type Int, int, type Vec3, when } from "@rayfarm/jit";
import type { BsdfValue } from "../../bsdf/bsdf.js";
import { luminance } from "../../color.js";
import { Radiance } from "../../film/radiance.js";
import { RayKind, rayKindOfSample } from "../../bvh/ray.js";
import { globals } from "../../globals.js";
import { Sampler } from "../../sampler/sampler.js";
import { GROUPS } from "../../sampler/sobol-table.js";
import type { ShaderVariant } from "../../shading/variants.js";
import { offerLobes, takeOfferedLobes, withOfferedLobes } from "../lobes.js";
import type { StagedScene } from "../scene.js";
import { isShadowCatcher } from "../shadow-catcher.js";
import { type Path, pathState, type Values, vertexState } from "../state.js";
import { finite, ROULETTE_BELOW, Scattered } from "../transport.js";
import { type LocalBsdf, Vertex } from "../vertex.js";
import { facingOf, findRegion, lobesAt, mixturePdf, sampleMixture } from "./field.js";
import { LOBES, Region, STAGE_STARTS } from "./layout.js";

function fieldOfSample(sample: Int): Int {
  const { field0, field1, field2, field3, field4, field5 } = globals().read();
  return [field0, field1, field2, field3, field4, field5].reduce((earlier, field, stage) =>
    sample.ge(STAGE_STARTS[stage]).select(field, earlier),
  );
}

export const Guiding = pathState(
  {
    field: "int",
    /** Roulette goes by the throughput times this. By the throughput alone it would end the best paths. */
    rouletteScale: "float",
    /** For training: that of the vertex which the path has just left, or −1 if no field could have guided it there. */
    facing: "int",
    /** The light that its first region led one to expect of it; 0 before that. */
    expected: "float",
    /** For training: the throughput with which it came to that vertex. */
    arrived: "float",
  },
  ({ sample }) => {
    const field = fieldOfSample(sample);
    // Where light is hard to find, long paths bring more of it: roulette begins at half the usual throughput.
    return { field, rouletteScale: field.eq(0).select(1, 2), facing: -1, expected: 0, arrived: 1 };
  },
);

/** The field's direction, and what the BSDF makes of it. */
const FieldSample = vertexState({
  isKnown: "bool",
  radiance: "float",
  bsdfShare: "float",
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
  path.scene.features.guiding === "guided" ? path.read(Guiding).rouletteScale : float(1);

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
      ...Region.at(region).read("radiance", "bsdfShare"),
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

/** The roulette scale of a path that is expected to bring all of its pixel's light with a throughput of 1. */
const ROULETTE_SCALE = 0.7;

/** A field may not know of some light, so no direction's chance falls below this. */
const LEAST_CHANCE = 0.05;

type Sample = Values<typeof Scattered.fields>;

/** One of a vertex's two directions. */
interface Candidate {
  /** Its weight is that of the balance heuristic. */
  sample: Sample;
  /** The light that is expected from there, over the region's mean. */
  gain: Float;
}

/** The BSDF's, and the field's. */
function candidatesOf(path: Path): [Candidate, Candidate] {
  const [own, other] = [path.read(Scattered), path.read(FieldSample)];
  const lobes = LobeAtVertex.map((state) => path.read(state));
  const isShared = other.isKnown.and(own.pdf.gt(0));
  const [ownPdf, otherPdf] = [other.drawn, other.direction].map((direction) => mixturePdf(lobes, direction));
  // The field has learnt light times the cosine.
  const gainOf = (pdf: Float, cosine: Float): Float =>
    pdf.mul(Math.PI).div(cosine.abs().max(0.2)).mix(1, other.bsdfShare);
  const transmitted = other.cosine.lt(0);
  const isDiffuse = other.lobeChoice.mul(other.value.sum()).lt(other.diffuse);
  const drawn = {
    direction: other.onward,
    weight: finite(other.value.div(otherPdf.add(other.pdf))).where(other.isKnown, 0),
    pdf: other.pdf.max(1e-20),
    transmitted,
    kind: rayKindOfSample({ isDelta: bool(false), isDiffuse }, transmitted),
    roulette: other.choice,
    isTransparent: bool(false),
  };
  return [
    {
      sample: { ...own, weight: own.weight.mul(isShared.select(own.pdf.div(own.pdf.add(ownPdf)), 1)) },
      gain: isShared.select(gainOf(ownPdf, other.drawnCosine), 1),
    },
    { sample: { ...own, ...drawn }, gain: other.isKnown.select(gainOf(otherPdf, other.cosine), 1) },
  ];
}

/**
 * Makes this the sample of `onward`, which is the path or its branch. Its roulette will go by the light that it is
 * expected to bring, against that of the whole path: Vorba and Křivánek 2016, "Adjoint-Driven Russian Roulette and Splitting".
 */
function take(path: Path, onward: Path, { sample, gain }: Candidate, isOwn: Bool): void {
  const [{ field, rouletteScale, expected }, { isKnown, radiance }] = [path.read(Guiding), path.read(FieldSample)];
  const { throughput, normal } = path.read(Vertex);
  const isJudged = isKnown.and(radiance.gt(0));
  const arrived = throughput.maxComponent();
  // The pixel's brightness is guessed from what the first region and this path have seen, half from each.
  const first = expected.gt(0).or(isJudged.not()).select(expected, arrived.mul(radiance).mul(0.5));
  const brightness = first.add(luminance(path.read(Radiance).radiance).mul(0.5));
  const learnt = isJudged.select(radiance.div(brightness).mul(ROULETTE_SCALE), rouletteScale).mul(gain);
  // A glossy lobe sees only a little of what the region knows.
  const isSharp = isOwn.and(sample.kind.and(RayKind.diffuse).eq(0));
  const least = throughput
    .mul(sample.weight)
    .maxComponent()
    .reciprocal()
    .mul(LEAST_CHANCE * ROULETTE_BELOW);
  path.write(Scattered, sample);
  onward.write(Guiding, {
    field,
    rouletteScale: learnt.max(isSharp.select(rouletteScale, 0)).max(isJudged.select(least, 0)).min(1e15),
    expected: first,
    arrived,
    facing: sample.pdf.gt(0).select(facingOf(normal), -1),
  });
}

/** Where no path has a field's direction. */
function keepDirection(path: Path): void {
  take(path, path, { sample: path.read(Scattered), gain: float(1) }, bool(true));
}

/** `send` gets a branch whose sample is the field's. The path keeps the BSDF's. */
export function splitDirections(path: Path, send: (branch: Path) => void): void {
  const both = (): void => {
    const [[own, other], branch] = [candidatesOf(path), path.branch()];
    take(path, branch, other, bool(false));
    withOfferedLobes(path, () => send(branch));
    take(path, path, own, bool(true));
  };
  when(path.read(FieldSample).isKnown.any(), both, () => keepDirection(path));
}

/** Replaces the vertex's BSDF sample by one of the two, resampled by the light that each is expected to bring. */
export function resampleDirection(path: Path): void {
  const either = (): void => {
    const [own, other] = candidatesOf(path);
    const [ownLight, otherLight] = [own, other].map(({ sample, gain }) => sample.weight.sum().mul(gain).max(0));
    const total = ownLight.add(otherLight);
    const takes = path.read(FieldSample).choice.mul(total).lt(otherLight);
    const factor = otherLight.gt(0).select(total.div(takes.select(otherLight, ownLight)).clamp(0, 1e30), 1);
    const sample = {
      ...own.sample,
      direction: other.sample.direction.where(takes, own.sample.direction),
      weight: other.sample.weight.where(takes, own.sample.weight).mul(factor),
      pdf: takes.select(other.sample.pdf, own.sample.pdf),
      transmitted: takes.select(other.sample.transmitted, own.sample.transmitted),
      kind: takes.select(other.sample.kind, own.sample.kind),
    };
    takeOfferedLobes(path, takes);
    take(path, path, { sample, gain: takes.select(other.gain, own.gain) }, takes.not());
  };
  when(path.read(FieldSample).isKnown.any(), either, () => keepDirection(path));
}
