/** From a subsurface colour and radius to the medium that has them, as each of Blender's methods maps them. */
import {
  atan2,
  type Bool,
  exp,
  type Float,
  float,
  forRange,
  type Int,
  polynomial,
  pow,
  variable,
  type Vec3,
  vec3,
  when,
} from "@rayfarm/jit";

/** Blender's four, and that of `pbr`, whose thick slab has just its colour. */
export const SUBSURFACE_METHODS = ["pbr", "random-walk", "burley", "random-walk-legacy", "random-walk-skin"] as const;
export type SubsurfaceMethod = (typeof SUBSURFACE_METHODS)[number];

export interface SubsurfaceMaterial {
  /** The albedo of all orders of scattering together. */
  color: Vec3;
  radius: Vec3;
  anisotropy: Float;
  ior: Float;
  /** An index of `SUBSURFACE_METHODS`. */
  method: Int;
}

export interface SubsurfaceMedium {
  /** Of a thick slab. */
  color: Vec3;
  /** Of one scattering. */
  albedo: Vec3;
  meanFreePath: Vec3;
  anisotropy: Float;
}

export const isMethod = (method: Int, name: SubsurfaceMethod): Bool => method.eq(SUBSURFACE_METHODS.indexOf(name));

/** Van de Hulst's albedo of a half-space, inverted: d'Eon, "A Hitchhiker's Guide to Multiple Scattering", 53.7. */
function vanDeHulstAlbedo(color: Float, g: Float): Float {
  const similarity = polynomial(color, [4.09712, 4.20863]).sub(polynomial(color, [9.59217, 41.6808, 17.7126]).sqrt());
  return similarity.square().oneMinus().div(similarity.square().mul(g).oneMinus());
}

/** The fit of Wrenninge, Villemin and Hery 2017, "Path Traced Subsurface Scattering using Anisotropic Phase Functions". */
function fittedAlbedo(color: Vec3, g: Float): Vec3 {
  const of = (...terms: number[]): Float => polynomial(g, terms);
  const dark = {
    scale: of(1.8260524, -1.2845106, -1.7990463, 9.1939329, -22.821559, 32.023487, -23.62648, 7.21067),
    slope: exp(of(0, 31.149158, -201.84702, 841.57602, -2018.0929, 2731.7156, -1935.4142, 559.00905))
      .mul(0.12735596)
      .add(4.9851119),
    power: of(1.096861, -0.39470406, 1.0525812, -8.8396371, 28.864323, -46.880291, 38.540284, -12.718104),
  };
  const bright = {
    scale: of(0.49631021, 0.36014658, -2.1513931, 17.88969, -55.298401, 82.065982, -58.510601, 15.84783),
    slope: exp(of(0, 76.731625, -594.35677, 2448.8834, -5576.6853, 7116.6017, -4763.5447, 1303.5318))
      .mul(0.0031060395)
      .add(4.231903),
    power: of(2.40603, -2.5181484, 9.1849491, -79.219171, 259.08287, -403.6138, 302.85712, -87.437047),
  };
  return color.map((channel) => {
    const [low, high] = [dark, bright].map(({ scale, slope, power }) =>
      pow(atan2(slope.mul(channel), float(1)).max(1e-20), power).mul(scale),
    );
    return low.mix(high, channel.sqrt().sqrt());
  });
}

/** The mean free path over the diffusion length, by bisection of the dipole's albedo (Jensen and Buhler 2002). */
function dipoleScale(color: Vec3, ior: Float): Vec3 {
  const reflectance = polynomial(ior.reciprocal(), [0.668, 0.71, -1.44]).add(ior.mul(0.0636));
  const boundary = reflectance
    .add(1)
    .div(reflectance.oneMinus())
    .mul(4 / 3);
  const scaleOf = (albedo: Float): Float => albedo.oneMinus().mul(3).sqrt();
  return color.map((wanted) => {
    const [albedo, step] = [variable(float(0.5)), variable(float(0.25))];
    forRange(0, 11, 1, () => {
      const scale = scaleOf(albedo.get());
      const found = exp(boundary.mul(scale).neg()).add(1).mul(exp(scale.neg())).mul(albedo.get().mul(0.5));
      albedo.update((old) => found.lt(wanted).select(old.add(step.get()), old.sub(step.get())));
      step.update((old) => old.mul(0.5));
    });
    return scaleOf(wanted.ge(0.995).select(0.999999, albedo.get()));
  });
}

/**
 * Burley's profile has one shape for all colours, and keeps its colour at an edge, where a dark medium would get paler.
 * So a bright medium stands in for all, with the mean free path of Christensen and Burley 2015, equation 6.
 */
const BURLEY_COLOR = 0.65;
const BURLEY_SCALE = 1.9 - BURLEY_COLOR + 3.5 * (BURLEY_COLOR - 0.8) * (BURLEY_COLOR - 0.8);

export function subsurfaceMedium(material: SubsurfaceMaterial): SubsurfaceMedium {
  const { radius, anisotropy, ior, method } = material;
  const [isBurley, isLegacy, isSkin] = (["burley", "random-walk-legacy", "random-walk-skin"] as const).map((name) =>
    isMethod(method, name),
  );
  const color = vec3(BURLEY_COLOR).where(
    isBurley,
    material.color.map((channel) => channel.clamp(0, 1)),
  );
  const isFitted = isLegacy.or(isSkin);
  const g = isBurley.select(0, anisotropy.clamp(-0.99, isFitted.select(0.9, 0.99)));
  const albedo = variable(color.map((channel) => vanDeHulstAlbedo(channel, g)));
  const length = variable(
    radius.mul(isBurley.select(BURLEY_SCALE / (4 * Math.PI), isLegacy.select(0.25 / Math.PI, 1))),
  );
  when(isSkin, () => length.update((old) => old.mul(dipoleScale(color, ior))));
  when(isFitted.and(g.ge(0)), () => {
    albedo.set(fittedAlbedo(color, g));
    length.update((old) => old.mul(g.oneMinus()));
  });
  return {
    color,
    albedo: albedo.get().map((one) => one.clamp(0, 0.999999)),
    meanFreePath: length.get(),
    anisotropy: g,
  };
}
