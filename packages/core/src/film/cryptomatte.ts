/**
 * Cryptomatte: Friedman and Jones 2015, "Fully Automatic ID Mattes with Support for Motion Blur and Transparency". A
 * pixel lists the hashes of the names that it shows, each with its coverage, from the largest coverage down.
 */
import { type Float, float } from "@rayfarm/jit";
import { pathState } from "../integrator/state.js";
import type { ChannelGroup, MatteKind, Pass } from "./pass.js";
import type { Covered } from "./pixel.js";

/** The specification's default. */
const MATTE_RANKS = 6;

/** The film holds this many ids beyond the ranks, since it cannot know which will be the largest. */
const SPARE_IDS = 6;

/** The first `count` by falling coverage, through a sorting network. Equal ones keep their order. */
function largest(entries: readonly Covered[], count: number): Covered[] {
  const sorted = [...entries];
  for (let rank = 0; rank < count; rank++) {
    for (let at = sorted.length - 1; at > rank; at--) {
      const [early, late] = [sorted[at - 1], sorted[at]];
      const swaps = late.coverage.gt(early.coverage);
      const pick = (a: Covered, b: Covered): Covered => ({
        id: swaps.select(a.id, b.id),
        coverage: swaps.select(a.coverage, b.coverage),
      });
      [sorted[at - 1], sorted[at]] = [pick(late, early), pick(early, late)];
    }
  }
  return sorted.slice(0, count);
}

/** A sample keeps the first surface that it sees, and one that stands for all behind it, by reservoir sampling. */
function mattePass(kind: MatteKind): (ranks: number) => Pass {
  const Seen = pathState({ id: "float", coverage: "float", laterId: "float", laterCoverage: "float" }, () => ({
    id: 0,
    coverage: 0,
    laterId: 0,
    laterCoverage: 0,
  }));
  const onSurfaceSeen: Pass["onSurfaceSeen"] = (path, { labels, coverage, random }) => {
    const old = path.read(Seen);
    const isFirst = old.coverage.eq(0);
    const laterCoverage = isFirst.select(0, old.laterCoverage.add(coverage));
    path.write(Seen, {
      id: isFirst.select(labels[kind], old.id),
      coverage: isFirst.select(coverage, old.coverage),
      laterId: random.mul(laterCoverage).lt(coverage).select(labels[kind], old.laterId),
      laterCoverage,
    });
  };
  return (ranks) => ({
    needsFullFloat: true,
    readsLabels: true,
    onSurfaceSeen,
    resolve(pixel) {
      const entries = pixel.coverage(Seen, ranks + SPARE_IDS);
      // Behind a transparent surface, coverage is an estimate, whose noise must not take the sum past 1.
      const whole = entries.reduce((sum: Float, { coverage }) => sum.add(coverage), float(0)).max(pixel.samples);
      return largest(entries, ranks).flatMap(({ id, coverage }) => [id, coverage.div(whole)]);
    },
  });
}

const MATTES = { object: mattePass("object"), material: mattePass("material"), asset: mattePass("asset") };

/** Two ranks go in each numbered layer, whose four `channels` are given by a letter each. */
export function cryptomatte(layer: string, kind: MatteKind, channels = "RGBA", ranks = MATTE_RANKS): ChannelGroup {
  const layers = Array.from({ length: Math.ceil(ranks / 2) }, (_, index) => `${layer}0${index}`);
  return {
    ...MATTES[kind](2 * layers.length),
    names: layers.flatMap((name) => Array.from(channels, (channel) => `${name}.${channel}`)),
    matte: { layer, kind },
  };
}
