/**
 * Subsurface scattering as a random walk: Chiang, Kutz and Burley 2016, "Practical and Controllable Subsurface
 * Scattering". The path enters a homogeneous medium, scatters until it meets any surface of the same object, and leaves
 * there as from a white diffuse one. All that is one bounce.
 *
 * One colour channel draws all the walk's distances, and the balance heuristic weighs the whole walk over the three
 * (Wilkie et al. 2014, "Hero Wavelength Spectral Sampling"). One choice can be stratified; one at each step could not.
 * In the same way, most walks are led back to the surface by Dwivedi sampling, and the rest find the far side.
 */
import { type Bool, bool, exp, type Float, type Int, int, log, type Vec3, vec3, when } from "@rayfarm/jit";
import type { SubsurfaceSample } from "../bsdf/subsurface-sample.js";
import { FAR, RayKind } from "../bvh/ray.js";
import { Part } from "../geometry/layout.js";
import { dwivediKappa, dwivediNorm, sampleDwivedi } from "../media/dwivedi.js";
import { HenyeyGreenstein } from "../media/henyey-greenstein.js";
import { isMethod, subsurfaceMedium } from "../media/subsurface.js";
import { hash, unitOf } from "../sampler/sampler.js";
import { directionAround } from "../sampling.js";
import { ROUNDING } from "../shapes/surface.js";
import { mayBounce } from "./history.js";
import { type Path, pathState, type Ray, vertexState, writeWhere } from "./state.js";
import { finite, Scattered, Transport } from "./transport.js";
import { Vertex } from "./vertex.js";

/** Cycles gives a walk up after so many steps, which darkens a white material by a tenth. Shader graphs do the same. */
const CYCLES_STEPS = 256;

/** From there on, each step of any other walk is this much longer than the last, with the same diffusion length. */
const COARSENING = 1.03;
const MAX_STEPS = 1024;

/** After so many, the direction is forgotten, and an isotropic medium that is similar takes over. */
const ANISOTROPIC_STEPS = 10;

/** A darker channel scatters with this albedo and starts weaker, so that it lets nothing through as it nears black. */
const LEAST_ALBEDO = 0.2;

/** In lengths of the position's uncertainty. A walk with shorter steps could not find the surface again. */
const SHORTEST_STEP = 128;

/** The share of walks that take Dwivedi sampling. */
const GUIDED_SHARE = 0.75;

/** Russian roulette on the others, when no more than this share of the light is left. */
const ROULETTE_BELOW = 0.3;

const Entry = vertexState({
  enters: "bool",
  color: "vec3",
  radius: "vec3",
  anisotropy: "float",
  ior: "float",
  method: "int",
  random: "float",
});

/** `hero` is the channel that draws the distances. */
const WalkMedium = pathState({ extinction: "vec3", hero: "int", albedo: "vec3", anisotropy: "float" });

/** For each channel. It holds while the medium is isotropic, with the `normal` of the place where the walk began. */
const WalkGuide = pathState({
  kappa: "vec3",
  isGuided: "bool",
  logNorm: "vec3",
  heroKappa: "float",
  normal: "vec3",
  heroNorm: "float",
});

const Walk = pathState({
  /** Each channel's share of the unguided density of the walk so far. */
  shares: "vec3",
  steps: "int",
  /** The product of the albedos, over the chance of surviving. */
  unabsorbed: "vec3",
  random: "int",
  /**
   * The logarithm of the guided density over the unguided. Each direction's 1 / (1 − κ μ) cancels the 1 − κ μ of the
   * scattering that follows, so only the first and the last flight's are counted.
   */
  logGuided: "vec3",
});

/** `scale` turns the product of `shares` and `unabsorbed` into the walk's weight. */
const WalkEnd = pathState({ scale: "vec3", maxSteps: "int" });

/** The object that the walk is in. It passes the surfaces of all others. */
export const WalkObject = pathState({ objectId: "int", instance: "int" });

const channelOf = ({ x, y, z }: Vec3, hero: Int): Float => hero.eq(0).select(x, hero.eq(1).select(y, z));

/** Dwivedi sampling's μ, or 0 where that does not hold. */
const outwardCosine = (path: Path, direction: Vec3): Float =>
  path
    .read(WalkMedium)
    .anisotropy.eq(0)
    .select(direction.dot(path.read(WalkGuide).normal), 0);

const logStretch = (path: Path, direction: Vec3): Vec3 =>
  path.read(WalkGuide).kappa.map((kappa) => log(kappa.mul(outwardCosine(path, direction)).oneMinus()));

function freePath(path: Path, direction: Vec3, random: Int): Float {
  const [{ extinction, hero }, { isGuided, heroKappa }] = [path.read(WalkMedium), path.read(WalkGuide)];
  const stretch = isGuided.select(heroKappa.mul(outwardCosine(path, direction)).oneMinus(), 1);
  const rate = channelOf(extinction, hero).mul(stretch);
  return log(unitOf(random).oneMinus()).neg().div(rate).max(1e-30);
}

/** `sample` is absent if the BSDF has no such lobe after all. */
export function recordEntry(path: Path, sample: SubsurfaceSample | undefined): void {
  path.write(Entry, sample ?? { enters: false });
}

/** Whether the vertex's BSDF sample starts a walk. */
export const entersSubsurface = (path: Path): Bool => path.read(Entry).enters;

/** Sets up the walk, for a vertex whose BSDF sample is known. */
export function enterSubsurface(path: Path): void {
  const entry = path.read(Entry);
  const vertex = path.read(Vertex);
  const { color, albedo, meanFreePath, anisotropy } = subsurfaceMedium(entry);
  const shortest = vertex.uncertainty.mul(SHORTEST_STEP).max(1e-16);
  const extinction = meanFreePath.map((length) => length.clamp(shortest, 1e16).reciprocal());

  // The root gives a dark channel more walks than its share of the light, since its noise shows as colour.
  const importance = finite(vertex.throughput.mul(path.read(Scattered).weight)).map((channel) =>
    channel.sqrt().add(1e-20),
  );
  const shares = importance.div(importance.sum());
  const hero = entry.random
    .ge(shares.x)
    .toInt()
    .add(entry.random.ge(shares.x.add(shares.y)).toInt());
  const random = hash(hash(vertex.seed.add(vertex.sample.mul(0x9e3779b9))).add(path.depth));
  const scale = albedo.div(LEAST_ALBEDO).min(1).div(color.mul(shares).max(1e-20));
  const maxSteps = isMethod(entry.method, "pbr").select(int(MAX_STEPS), CYCLES_STEPS);
  const raised = albedo.max(LEAST_ALBEDO);
  path.write(WalkMedium, { extinction, hero, albedo: raised, anisotropy });

  const similarAlbedo = raised.mul(anisotropy.oneMinus()).div(raised.mul(anisotropy).oneMinus());
  const kappa = similarAlbedo.map(dwivediKappa);
  const norm = kappa.map(dwivediNorm);
  const heroStart = channelOf(vec3(0, shares.x, shares.x.add(shares.y)), hero);
  path.write(WalkGuide, {
    kappa,
    isGuided: entry.random.sub(heroStart).lt(channelOf(shares, hero).mul(GUIDED_SHARE)),
    logNorm: norm.map(log),
    heroKappa: channelOf(kappa, hero),
    normal: vertex.geometricNormal,
    heroNorm: channelOf(norm, hero),
  });
  const logGuided = logStretch(path, path.read(Scattered).direction);
  path.write(Walk, { shares, steps: 0, unabsorbed: 1, random, logGuided });
  path.write(WalkEnd, { scale, maxSteps });
  path.write(WalkObject, { objectId: Part.at(vertex.part).get("objectId"), instance: vertex.instance });
}

/** Extends the path along its BSDF sample's ray, which is the first step of a walk where it `enters`. */
export function extendOrWalk(path: Path, ray: Ray, survives: Bool, enters: Bool): void {
  const distance = enters.select(freePath(path, ray.direction, path.read(Walk).random), FAR);
  // A tilted normal can send it back out.
  const isInward = ray.direction.dot(path.read(Vertex).geometricNormal).lt(0);
  const kind = enters.select(int(RayKind.any), ray.kind);
  path.extend({ ...ray, distance, kind }, survives.and(enters.not().or(isInward.and(mayBounce(path)))), enters);
}

/** The shares after a flight of this length, whose end has each channel's `density`. */
function sharesAfter(path: Path, distance: Float, density: Vec3): Vec3 {
  const survival = path.read(WalkMedium).extinction.mul(distance.neg()).map(exp);
  const shares = path.read(Walk).shares.mul(survival).mul(density);
  return shares.div(shares.sum().max(1e-30));
}

/** `Walk.logGuided` after the flight that has just ended. */
function logGuidedAfter(path: Path): Vec3 {
  const { direction, distance } = path.intersection();
  const rates = path.read(WalkMedium).extinction.mul(path.read(WalkGuide).kappa);
  return path.read(Walk).logGuided.add(rates.mul(outwardCosine(path, direction).mul(distance)));
}

/** Scales the medium's coefficients and makes it isotropic, where the condition holds. */
function changeMedium(path: Path, condition: Bool, scale: { scattering: Float; absorption: Float }): void {
  when(condition.any(), () => {
    const { extinction, hero, albedo } = path.read(WalkMedium);
    const scattering = extinction.mul(albedo).mul(scale.scattering);
    const changed = extinction.mul(albedo.oneMinus()).mul(scale.absorption).add(scattering);
    writeWhere(path, condition, WalkMedium, {
      extinction: changed,
      hero,
      albedo: scattering.div(changed),
      anisotropy: 0,
    });
  });
}

/** For a walk whose ray has not left the object: it has come to its end and scatters, or met another object's surface. */
export function continueWalk(path: Path): void {
  const hit = path.intersection();
  const scatters = Part.at(hit.part).get("variant").eq(0);
  const walk = path.read(Walk);
  const before = path.read(WalkMedium);
  const shares = sharesAfter(path, hit.distance, before.extinction.where(scatters, 1));
  const unabsorbed = walk.unabsorbed.mul(before.albedo.where(scatters, 1));
  const flown = logGuidedAfter(path);
  const steps = walk.steps.add(1);

  const isSimilar = scatters.and(steps.ge(ANISOTROPIC_STEPS)).and(before.anisotropy.ne(0));
  const isCoarser = scatters.and(steps.gt(CYCLES_STEPS));
  changeMedium(path, isSimilar.or(isCoarser), {
    scattering: isCoarser.select(1 / COARSENING, before.anisotropy.oneMinus()),
    absorption: isCoarser.select(COARSENING, 1),
  });
  const { anisotropy } = path.read(WalkMedium);
  const guide = path.read(WalkGuide);
  const logGuided = flown.add(guide.logNorm.where(scatters.and(anisotropy.eq(0)), 0));

  const [random, ...numbers] = [1, 2, 3, 4].map((nth) => hash(walk.random.add(nth)));
  const [u, v, roulette] = numbers.map(unitOf);
  const left = guide.isGuided.select(1, unabsorbed.dot(shares));
  const chance = left.mul(1 / ROULETTE_BELOW).min(1);
  const survives = roulette.lt(chance).and(steps.lt(path.read(WalkEnd).maxSteps));
  path.write(Walk, { shares, steps, unabsorbed: unabsorbed.div(chance), random, logGuided });

  const end = hit.origin.add(hit.direction.mul(hit.distance));
  const beyond = scatters.select(0, end.abs().maxComponent().mul(ROUNDING));
  const isLed = guide.isGuided.and(anisotropy.eq(0));
  const cosine = isLed.select(
    sampleDwivedi(guide.heroKappa, guide.heroNorm, u),
    new HenyeyGreenstein(hit.direction, anisotropy).sampleCosine(u),
  );
  const scattered = directionAround(guide.normal.where(isLed, hit.direction), cosine, v).normalize();
  const ray = { origin: end.add(hit.direction.mul(beyond)), direction: scattered.where(scatters, hit.direction) };
  path.extend(
    { ...hit, ...ray, distance: freePath(path, ray.direction, random), kind: RayKind.any },
    survives,
    bool(true),
  );
}

/** The walk has met its object's surface. From here on the path seems to have come there from outside. */
export function endWalk(path: Path): void {
  const { throughput, bsdfPdf } = path.read(Transport);
  const { direction, distance } = path.intersection();
  const shares = sharesAfter(path, distance, vec3(1));
  const guided = logGuidedAfter(path).sub(logStretch(path, direction)).min(60).map(exp);
  const density = shares.dot(guided.mul(GUIDED_SHARE).add(1 - GUIDED_SHARE));
  const weight = shares.mul(path.read(WalkEnd).scale).mul(path.read(Walk).unabsorbed).div(density.max(1e-30));
  path.write(Transport, { throughput: finite(throughput.mul(weight)), bsdfPdf });
  path.reverseRay();
}
