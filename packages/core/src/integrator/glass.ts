/**
 * A path's side of glass. Shadow rays go straight through some (see `transmittance.ts`), and what they bring must not
 * be counted again when a BSDF sample finds it:
 *
 * - Through a pane or a thin wall, a path is still the BSDF sample of the vertex before, and takes its MIS weight.
 * - After other clear glass, it no longer sees suns and point lights. It sees all other light, as caustics.
 */
import { type Bool, bool, type Float, type Int, int } from "@rayfarm/jit";
import { RayKind } from "../bvh/ray.js";
import { Part } from "../geometry/layout.js";
import { flagsOf, PartFlag } from "../geometry/part-flags.js";
import { globals } from "../globals.js";
import type { Bounce } from "./history.js";
import { afterCrossing, Interior, iorOutside, type Stack } from "./interior.js";
import { type Path, pathState } from "./state.js";
import { Transport } from "./transport.js";
import { Vertex } from "./vertex.js";

/** Whether the shadow rays of an earlier vertex have brought the suns and point lights that the path may yet meet. */
const Lamps = {
  notSampled: 0,
  /** They have, and the path has kept its course since. */
  sampled: 1,
  /** They have, and glass has turned the path since. */
  refracted: 2,
} as const;

const GlassHistory = pathState({ freeBounces: "int", lamps: "int" }, () => ({
  freeBounces: 0,
  lamps: Lamps.notSampled,
}));

const hasClearGlass = ({ scene }: Path): boolean => scene.hasParts(PartFlag.clear) && scene.lightGroups.length > 0;

/** Whether the path must leave out the suns and point lights that it meets. */
export function ignoresLamps(path: Path): Bool {
  if (!hasClearGlass(path)) return bool(false);
  return path.read(GlassHistory).lamps.eq(Lamps.refracted).or(path.read(Transport).bsdfPdf.lt(0));
}

/** Whether light samples from this vertex through its own surface must leave them out. `flags` are the possible ones. */
export function lampsAreSampled(path: Path, flags: number): Bool {
  if (!hasClearGlass(path)) return bool(false);
  return flagsOf(path.read(Vertex).part, flags)(PartFlag.clear).and(path.read(GlassHistory).lamps.ne(Lamps.notSampled));
}

const solidAt = (path: Path): Int => Part.at(path.read(Vertex).part).get("interior");

/** Of what borders on the vertex's solid. Absent if that can only be air. */
export function outsideIorAt(path: Path, flags: number): Float | undefined {
  if ((flags & PartFlag.solid) === 0) return undefined;
  return iorOutside(path.read(Interior), solidAt(path), path.read(Vertex).frontFace);
}

/** The solids around a ray that leaves the vertex. */
export function interiorAfter(path: Path, flags: number, transmitted: Bool): Stack {
  if ((flags & PartFlag.solid) === 0) return path.read(Interior);
  const solid = solidAt(path);
  return afterCrossing(path.read(Interior), solid, path.read(Vertex).frontFace, transmitted.and(solid.ne(0)));
}

/** Changes a bounce for the glass that the vertex may be on, and keeps the path's knowledge of glass up to date. */
export function bounceOnGlass(path: Path, flags: number, bounce: Bounce, transmitted: Bool): Bounce {
  const { scene } = path;
  if ((flags & PartFlag.solid) !== 0) path.write(Interior, interiorAfter(path, flags, transmitted));
  const isGlass = (flags & PartFlag.glass) !== 0;
  if (!scene.tracksHistory || !(isGlass || hasClearGlass(path))) return bounce;

  const { part, frontFace } = path.read(Vertex);
  const has = flagsOf(part, flags);
  const isDelta = bounce.kind.and(RayKind.delta).ne(0);
  const isDiffuse = bounce.kind.and(RayKind.diffuse | RayKind.diffuseTransmission).ne(0);
  const isInside = has(PartFlag.solid).and(frontFace.not());
  const onGlass = has(PartFlag.glass).and(isDiffuse.or(bounce.passes).not());

  // A shadow ray counts the light that a pane reflects to and fro. The density's sign holds which way the path is going.
  const { bsdfPdf } = path.read(Transport);
  const keepsCourse = isInside.select(bsdfPdf.ne(0), transmitted.and(bsdfPdf.gt(0)));
  const passes = has(PartFlag.pane).and(onGlass).and(isDelta).and(keepsCourse);
  const pdf = passes.select(transmitted.select(bsdfPdf, bsdfPdf.neg()), bounce.pdf);

  const old = path.read(GlassHistory);
  const isFree = onGlass.and(passes.not()).and(old.freeBounces.lt(globals().get("glassBounces")));
  const refracts = onGlass.and(transmitted.or(isDelta).or(isInside)).and(old.lamps.ne(Lamps.notSampled));
  const afterScattering = has(PartFlag.clear).select(
    refracts.select(int(Lamps.refracted), Lamps.notSampled),
    isDelta.select(int(Lamps.notSampled), Lamps.sampled),
  );
  const goesOn = passes.or(bounce.passes);
  path.write(GlassHistory, {
    freeBounces: old.freeBounces.add(isFree.toInt()),
    lamps: goesOn.select(old.lamps, afterScattering),
  });
  return { ...bounce, pdf, passes: goesOn, isFree };
}
