/** Brings what a path knows up to date as it leaves a vertex: its bounces, its solids and media, and its last receiver. */
import { type Bool, bool, type Float } from "@rayfarm/jit";
import { flagsOf, PartFlag } from "../geometry/part-flags.js";
import { rememberReceiver } from "./emission.js";
import { bounceOnGlass } from "./glass.js";
import { recordBounce } from "./history.js";
import { recordFirstScattering } from "./lobes.js";
import { besideBoundary, mediaAfter, MediumStack } from "./medium-stack.js";
import type { Path } from "./state.js";
import { entersSubsurface, extendOrWalk } from "./subsurface.js";
import { Scattered } from "./transport.js";
import { spawnRay, Vertex } from "./vertex.js";

export interface Departure {
  /** For the MIS weight of the light that the ray finds. */
  bsdfPdf: Float;
  /** Sends the ray of the BSDF sample where the path survives, and the limits allow it. */
  send(survives: Bool): void;
}

/** `flags` are those that the vertex's part may have. */
export function depart(path: Path, flags: number): Departure {
  const sample = path.read(Scattered);
  const passes = (flags & PartFlag.transparent) === 0 ? bool(false) : sample.isTransparent;
  const isTransparent = passes.and(flagsOf(path.read(Vertex).part, flags)(PartFlag.boundary).not());
  // A walk beneath the surface bounces where it comes out, and is still in the solids and media around its object.
  const enters = (flags & PartFlag.subsurface) === 0 ? bool(false) : entersSubsurface(path).and(passes.not());
  const crosses = sample.transmitted.and(enters.not());
  const plain = { kind: sample.kind, pdf: sample.pdf, passes: passes.or(enters), isTransparent, isFree: bool(false) };
  const bounce = bounceOnGlass(path, flags, plain, crosses);
  const { kind, allowed } = recordBounce(path, bounce);
  recordFirstScattering(path, passes);
  rememberReceiver(path, sample.transmits, bounce.passes);
  const ray = besideBoundary(path, flags, spawnRay(path, { ...sample, passes: bounce.passes }, kind));
  if ((flags & PartFlag.volume) !== 0) path.write(MediumStack, mediaAfter(path, flags, crosses));

  return {
    bsdfPdf: bounce.pdf,
    send(survives) {
      const goesOn = survives.and(allowed).and(sample.direction.lengthSquared().gt(0.5));
      if (enters.constant === 0) path.extend(ray, goesOn);
      else extendOrWalk(path, ray, goesOn, enters);
    },
  };
}
