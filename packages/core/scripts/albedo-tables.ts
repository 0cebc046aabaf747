/**
 * Integrates the rough lobes, and writes the tables that src/bsdf/albedo.ts reads. After changing a lobe, run
 * `npx tsx packages/core/scripts/albedo-tables.ts && npm run format`.
 */
import { writeFileSync } from "node:fs";
import { compileColumns, type Float, float, type Vec3, vec3 } from "@rayfarm/jit";
import { MAX_ROUGH_IOR, middleCos } from "../src/bsdf/albedo.js";
import { dielectricRise, exactRise } from "../src/bsdf/fresnel.js";
import { Ggx } from "../src/bsdf/ggx.js";
import { RoughBoundary } from "../src/bsdf/rough-boundary.js";
import { RoughReflection } from "../src/bsdf/rough-reflection.js";
import { Sheen } from "../src/bsdf/sheen.js";
import type { TableData } from "../src/bsdf/table.js";
import { latticePoints } from "../src/testing/lattice.js";

const POINTS = latticePoints(1 << 14);

/** `integrand` gets a point of the unit cube and a node's coordinates, each from 0 to 1. */
function tabulate(
  shape: number[],
  integrand: (u: Vec3, ...coordinates: Float[]) => Float[],
  finish = (means: number[]): number[] => means,
): TableData {
  const run = compileColumns((x, y, z, ...coordinates) => integrand(vec3(x, y, z), ...coordinates), 3 + shape.length);
  const count = POINTS[0].length;
  const nodes = shape.reduceRight<number[][]>(
    (outer, size) => outer.flatMap((rest) => Array.from({ length: size }, (_, i) => [i / (size - 1), ...rest])),
    [[]],
  );
  const values = nodes.flatMap((node) => {
    const columns = run(...POINTS, ...node.map((coordinate) => new Float32Array(count).fill(coordinate)));
    return finish(columns.map((column) => column.reduce((sum, value) => sum + value, 0) / count));
  });
  return { shape, values: values.map((value) => Math.round(value * 1000)) };
}

function direction(cos: Float, cosAzimuth = float(1)): Vec3 {
  const z = cos.clamp(2e-4, 1);
  const sin = z.square().oneMinus().sqrt();
  return vec3(sin.mul(cosAzimuth), sin.mul(cosAzimuth.square().oneMinus().sqrt()), z);
}

function reflection(u: Vec3, ggx: Ggx): Float[] {
  const { weight } = new RoughReflection(ggx, (cos) => vec3(1, dielectricRise(cos), 0), float(1)).sample(u);
  return [weight.x, weight.y];
}

const perWhite = ([white, risen]: number[]): number[] => [white, risen / white];

const CONTRASTS = 8;

function boundary(u: Vec3, view: Float, roughness: Float, side: Float): Float[] {
  const node = side.mul(2 * CONTRASTS - 1).round();
  const leaving = node.ge(CONTRASTS);
  const contrast = node.sub(leaving.select(CONTRASTS, 0)).div(CONTRASTS - 1);
  const amplitude = contrast
    .square()
    .mul((MAX_ROUGH_IOR - 1) / (MAX_ROUGH_IOR + 1))
    .max(5e-4);
  const ior = amplitude.add(1).div(amplitude.oneMinus());
  const eta = leaving.select(ior.reciprocal(), ior);
  const [middle, offset] = [middleCos(eta), view.mul(2).sub(1)];
  const share = offset.square().div(offset.square().add(offset.abs().oneMinus().square()));
  const cos = middle.mix(offset.lt(0).select(0, 1), share);
  const ggx = new Ggx(direction(cos), roughness);
  return [1, 0].map((specular) => {
    const options = { eta, specular: float(specular), specularColor: vec3(1), color: vec3(1), weight: float(1) };
    return new RoughBoundary(ggx, options, float(1)).sample(u).weight.x;
  });
}

/** Facets that send the ray into the surface count as no rise, as in Cycles, whose layers this has to match. */
function dielectric(u: Vec3, view: Float, roughness: Float, contrast: Float): Float[] {
  const ggx = new Ggx(direction(view.square()), roughness);
  const amplitude = contrast.square().clamp(1e-4, 0.99);
  const normal = ggx.sampleNormal(u, ggx.wo.z).normalize();
  const cos = normal.dot(ggx.wo);
  const rise = exactRise(cos, amplitude.add(1).div(amplitude.oneMinus()));
  return [reflection(u, ggx)[0], normal.z.mul(cos).mul(2).gt(ggx.wo.z).select(rise, 0)];
}

const tables = {
  isotropic: tabulate(
    [24, 24],
    (u, view, roughness) => reflection(u, new Ggx(direction(view.square()), roughness)),
    perWhite,
  ),
  anisotropic: tabulate(
    [11, 9, 8, 5],
    (u, view, roughness, strength, azimuth) =>
      reflection(u, new Ggx(direction(view.square(), azimuth.square()), roughness, { strength, axis: vec3(1, 0, 0) })),
    perWhite,
  ),
  boundary: tabulate([21, 12, 2 * CONTRASTS], boundary),
  dielectric: tabulate([16, 16, 10], dielectric),
  sheen: tabulate([24, 20], (u, view, roughness) => [
    new Sheen(direction(view.square()), vec3(1), roughness.square(), float(1)).sample(u).weight.x,
    float(0),
  ]),
};

writeFileSync(new URL("../src/bsdf/albedo-tables.json", import.meta.url), JSON.stringify(tables));
