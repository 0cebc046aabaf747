/**
 * How much of the light from `wo` each rough lobe scatters in a single event. scripts/albedo-tables.ts integrates the
 * lobes to make the tables, and holds the inverse of each mapping to a table's axes.
 */
import { type Float, polynomial, vec3 } from "@rayfarm/jit";
import data from "./albedo-tables.json" with { type: "json" };
import type { Ggx } from "./ggx.js";
import { TINY } from "./lobe.js";
import { Table } from "./table.js";

const isotropic = new Table(data.isotropic);
const anisotropic = new Table(data.anisotropic);
const boundary = new Table(data.boundary);
const dielectric = new Table(data.dielectric);
const sheen = new Table(data.sheen);

export interface ReflectionAlbedo {
  /** Of facets that reflect everything. */
  white: Float;
  /** The mean of `white` over all views, within 0.01. */
  meanWhite: Float;
  /** The mean of `dielectricRise` over the reflected light. */
  rise: Float;
}

export function reflectionAlbedo(ggx: Ggx): ReflectionAlbedo {
  const { wo, roughness, anisotropy } = ggx;
  const view = wo.z.sqrt();
  if (anisotropy === undefined) {
    const [white, rise] = isotropic.at(view, roughness);
    return { white, rise, meanWhite: meanWhite(ggx.alphaY) };
  }
  const { x, y } = ggx.alongAxis(wo);
  const cosAzimuth = x.abs().div(vec3(x, y, 0).length().max(TINY));
  const [white, rise] = anisotropic.at(view, roughness, anisotropy.strength, cosAzimuth.sqrt());
  return { white, rise, meanWhite: meanWhite(ggx.alphaX.add(ggx.alphaY).mul(0.5)) };
}

/** The same for an isotropic dielectric of any index. Its `rise` is the mean of `exactRise` over the visible facets. */
export function dielectricAlbedo({ wo, roughness, alphaY }: Ggx, eta: Float): ReflectionAlbedo {
  const [white, rise] = dielectric.at(wo.z.sqrt(), roughness, eta.sub(1).abs().div(eta.add(1)).sqrt());
  return { white, rise, meanWhite: meanWhite(alphaY) };
}

function meanWhite(alpha: Float): Float {
  return polynomial(alpha, [1, -0.287, -0.9098, 0.6134]);
}

/** The table of rough boundaries ends at this index of refraction, and at its reciprocal. */
export const MAX_ROUGH_IOR = 5;

/** The albedo bends sharply at the critical angle, so the middle of the table's first axis is kept there. */
export function middleCos(eta: Float): Float {
  return eta.lt(1).select(eta.square().oneMinus().sqrt(), 0.3);
}

/** Reflection and refraction together, if the boundary reflects `specular` times what Fresnel's equations say. */
export function boundaryAlbedo({ wo, roughness }: Ggx, eta: Float, specular: Float): Float {
  const middle = middleCos(eta);
  const low = wo.z.lt(middle);
  // In each half of the first axis, nodes crowd toward both ends.
  const toMiddle = wo.z.sub(middle).abs().sqrt();
  const toEnd = low.select(wo.z, wo.z.oneMinus().max(0)).sqrt();
  const view = toMiddle.div(toMiddle.add(toEnd)).mul(low.select(-0.5, 0.5)).add(0.5);
  // The last axis holds the way in and then the way out, each by the root of the head-on amplitude.
  const nodes = data.boundary.shape[2] / 2;
  const amplitude = eta.sub(1).abs().div(eta.add(1));
  const contrast = amplitude.mul((MAX_ROUGH_IOR + 1) / (MAX_ROUGH_IOR - 1)).sqrt();
  const node = contrast.mul(nodes - 1).add(eta.lt(1).select(nodes, 0));
  const [full, none] = boundary.at(view, roughness, node.mul(1 / (2 * nodes - 1)));
  return none.mix(full, specular);
}

/** Of a white sheen. It passes 1 at grazing angles. */
export function sheenAlbedo(cos: Float, roughness: Float): Float {
  return sheen.at(cos.max(0).sqrt(), roughness.sqrt())[0];
}
