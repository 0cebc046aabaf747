import { callShared, type Float, float, repeatWhile, uniformVariable, variable, vec3 } from "@rayfarm/jit";
import { lerp, safeDivide, saturate } from "../arithmetic.js";
import type { NodeDefinition, PropertiesOf } from "../node.js";
import { METRICS, neighborhoodOf, totalOf } from "./cells.js";
import { MAX_DETAIL } from "./fractal-noise.js";
import { type Point, pointOf } from "./point.js";
import { CELL_HASHES, distanceToEdge, nearest, type Sites, smoothNearest, sphereRadius } from "./voronoi-features.js";

const SETTINGS = ["detail", "roughness", "lacunarity", "smoothness", "exponent", "randomness"] as const;

/** All that one evaluation depends on. */
interface Voronoi extends PropertiesOf<"tex-voronoi">, Record<(typeof SETTINGS)[number], Float> {
  point: Point;
  onlyDistance: boolean;
}

function sitesAround(point: Point, { randomness, exponent, distance, hash }: Voronoi): Sites {
  const alongLine = point.length === 1;
  return {
    ...neighborhoodOf(point, saturate(randomness)),
    hash: CELL_HASHES[alongLine ? "jenkins" : hash],
    metric: METRICS[alongLine ? "manhattan" : distance](exponent),
  };
}

/** `size` is that of the octave's cells, and `weight` is 1 for the first. */
function forEachOctave(texture: Voronoi, add: (point: Point, size: Float, weight: Float) => void): void {
  const count = texture.detail.clamp(0, MAX_DETAIL).add(1);
  const [amplitude, frequency] = [variable(float(1)), variable(float(1))];
  const done = uniformVariable(float(0));
  const weight = (): Float => amplitude.get().mul(count.sub(done.get()).min(1));
  repeatWhile(
    () => weight().gt(0),
    () => {
      const point = texture.point.map((part) => part.mul(frequency.get()));
      add(point, frequency.get().reciprocal().clamp(-1e18, 1e18), weight());
      amplitude.update((last) => last.mul(saturate(texture.roughness)));
      frequency.update((last) => last.mul(texture.lacunarity));
      done.update((last) => last.add(1));
    },
  );
}

/** Along one axis, the furthest that the nearest site can be. */
const reachOf = ({ randomness }: Voronoi): Float => saturate(randomness).mul(0.5).add(0.5);

function fractalEdges(texture: Voronoi): Float {
  const [distance, largestSize] = [variable(float(8)), variable(float(1))];
  forEachOctave(texture, (point, size, weight) => {
    const own = distanceToEdge(sitesAround(point, texture)).mul(size);
    distance.update((last) => lerp(last, own.min(last), weight));
    largestSize.update((last) => lerp(last, size, weight));
  });
  return texture.normalize ? safeDivide(distance.get(), largestSize.get().mul(reachOf(texture))) : distance.get();
}

/** The distance, and then, unless only that is wanted, the colour and the position. */
function fractalSites(texture: Voronoi): Float[] {
  const { feature, onlyDistance, normalize } = texture;
  const rank = feature === "f2" ? 2 : 1;
  const [distance, weights, color] = [variable(float(0)), variable(float(0)), variable(vec3(0))];
  const position = texture.point.map(() => variable(float(0)));
  forEachOctave(texture, (point, size, weight) => {
    const sites = sitesAround(point, texture);
    const width = saturate(texture.smoothness).mul(0.5);
    const own = feature === "smooth-f1" ? smoothNearest(sites, width, !onlyDistance) : nearest(sites, rank);
    distance.update((last) => last.add(own.distance.mul(weight)));
    weights.update((last) => last.add(weight));
    if (onlyDistance) return;
    color.update((last) => last.add(own.color.mul(weight)));
    position.forEach((part, axis) => {
      // Summed from the cell's corner, so that every point of one cell gets the same bits.
      const site = own.place[axis].add(own.cell[axis].toFloat());
      part.update((last) => last.mix(site.mul(size), weight));
    });
  });
  const { metric } = sitesAround(texture.point, texture);
  const furthest = metric
    .finish(
      totalOf(
        metric,
        texture.point.map(() => reachOf(texture)),
      ),
    )
    .mul(rank);
  const total = normalize ? weights.get() : float(1);
  const scaled = normalize ? safeDivide(distance.get(), total.mul(furthest)) : distance.get();
  return onlyDistance
    ? [scaled]
    : [scaled, ...color.get().div(total).components, ...position.map((part) => part.get())];
}

function evaluate(texture: Voronoi): Float[] {
  if (texture.feature === "n-sphere-radius") return [sphereRadius(sitesAround(texture.point, texture))];
  return texture.feature === "distance-to-edge" ? [fractalEdges(texture)] : fractalSites(texture);
}

export const voronoi: NodeDefinition<"tex-voronoi"> = (inputs, properties, context) => {
  const { voronoiDimensions, feature } = properties;
  const onlyDistance = !(["color", "position", "w"] as const).some((output) => context.wants(output));
  const point = pointOf(voronoiDimensions, inputs.vector, inputs.w).map((part) => part.mul(inputs.scale));
  const zero = float(0);
  const [first, r = zero, g = zero, b = zero, ...place] = callShared(
    `voronoi ${Object.values(properties).join(" ")} ${onlyDistance}`,
    [...SETTINGS.map((key) => inputs[key]), ...point],
    (detail, roughness, lacunarity, smoothness, exponent, randomness, ...given) => {
      const settings = { detail, roughness, lacunarity, smoothness, exponent, randomness };
      return evaluate({ ...properties, ...settings, point: given, onlyDistance });
    },
  ) as [Float, ...(Float | undefined)[]];
  const unscaled = (axis: number): Float => safeDivide(place.at(axis) ?? zero, inputs.scale);
  const [distance, radius] = feature === "n-sphere-radius" ? [zero, first] : [first, zero];
  const position = voronoiDimensions === "1d" ? vec3(0) : vec3(unscaled(0), unscaled(1), unscaled(2));
  return { distance, color: vec3(r, g, b), position, w: unscaled(voronoiDimensions === "1d" ? 0 : 3), radius };
};
