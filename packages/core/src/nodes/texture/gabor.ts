/** Sparse convolution with a Gabor kernel (Lagae et al. 2009), as a phasor (Tricard et al. 2019). */
import {
  acos,
  atan2,
  callShared,
  exp,
  type Float,
  float,
  forRange,
  sinCos,
  sinCosTurns,
  variable,
  when,
} from "@rayfarm/jit";
import { safeNormalize, saturate } from "../arithmetic.js";
import type { NodeDefinition } from "../node.js";
import { ascending, EUCLIDEAN, neighborhoodOf, searchCells } from "./cells.js";
import { randomFloat } from "./hashes.js";
import { dot, type Point } from "./point.js";

const IMPULSES = 8;

/** What differs between two and three dimensions. A seed is a cell's coordinates and one more number. */
interface Space {
  /** Of the sum of all impulses. */
  deviation: number;
  /** The hashes' keys for each coordinate of an impulse. */
  centerKeys(seed: Point): Point[];
  /** Gives each impulse's direction: `angles` turned at random by up to `isotropy` times half a turn. */
  directions(angles: Point, isotropy: Float): (seed: Point) => Point;
}

const PLANE: Space = {
  deviation: 1,
  centerKeys: ([x, y, z]) => [
    [x, y, z],
    [z, x, y],
  ],
  directions:
    ([angle], isotropy) =>
    (seed) => {
      const { sin, cos } = sinCos(
        angle.add(
          randomFloat(...seed)
            .sub(0.5)
            .mul(Math.PI)
            .mul(isotropy),
        ),
      );
      return [cos, sin];
    },
};

const VOLUME: Space = {
  deviation: Math.sqrt(Math.SQRT1_2),
  centerKeys: ([x, y, z, w]) => [
    [x, y, z, w],
    [z, x, w, y],
    [w, z, y, x],
  ],
  directions: (angles, isotropy) => (seed) => {
    const keys = VOLUME.centerKeys(seed);
    const [polar, around] = angles.map((angle, index) =>
      sinCos(
        angle.add(
          randomFloat(...keys[index])
            .mul(Math.PI)
            .mul(isotropy),
        ),
      ),
    );
    return [polar.sin.mul(around.cos), polar.sin.mul(around.sin), polar.cos];
  },
};

function phasor(space: Space, point: Point, frequency: Float, directionOf: (seed: Point) => Point): Float[] {
  const around = neighborhoodOf(point, float(1));
  const [real, imaginary] = [variable(float(0)), variable(float(0))];
  const addImpulse = (way: Point, seed: (index: number) => Point): void => {
    const squared = dot(way, way);
    const hann = sinCosTurns(squared.mul(0.5)).cos.mul(0.5).add(0.5);
    const envelope = exp(squared.mul(-Math.PI))
      .mul(hann)
      .mul(
        randomFloat(...seed(2))
          .lt(0.5)
          .select(-1, 1),
      );
    const wave = sinCosTurns(dot(way, directionOf(seed(0))).mul(frequency));
    real.update((sum) => sum.add(wave.cos.mul(envelope)));
    imaginary.update((sum) => sum.add(wave.sin.mul(envelope)));
  };
  searchCells(around, {
    order: ascending(1),
    metric: EUCLIDEAN,
    wholeRows: false,
    matters: (squared) => squared.lt(1),
    visit(offset) {
      const cell = around.cell.map((index, axis) => index.add(offset[axis]).toFloat());
      const local = around.local.map((part, axis) => part.sub(offset[axis].toFloat()));
      forRange(0, 3 * IMPULSES, 3, (first) => {
        const seed = (index: number): Point => [...cell, first.add(index).toFloat()];
        const way = space.centerKeys(seed(1)).map((keys, axis) => local[axis].sub(randomFloat(...keys)));
        when(dot(way, way).lt(1), () => addImpulse(way, seed));
      });
    },
  });
  return [real, imaginary].map((sum) => sum.get().mul(1 / (6 * space.deviation)));
}

export const gabor: NodeDefinition<"tex-gabor"> = (inputs, { gaborType }) => {
  const [space, dimensions] = gaborType === "2d" ? [PLANE, 2] : [VOLUME, 3];
  const { x, y, z } = safeNormalize(inputs.orientation3d);
  const angles = gaborType === "2d" ? [inputs.orientation2d] : [acos(z), atan2(y, x)];
  const point = inputs.vector.mul(inputs.scale).components.slice(0, dimensions);
  const isotropy = saturate(inputs.anisotropy).oneMinus();
  // If all impulses point one way, their hashes fold away and V8 moves the direction out of the loops.
  const aligned = isotropy.constant === 0;
  const [real, imaginary] = callShared(
    `gabor ${gaborType} ${aligned}`,
    [inputs.frequency.max(0.001), isotropy, ...point, ...angles],
    (frequency, share, ...rest) => {
      const directionOf = space.directions(rest.slice(dimensions), aligned ? float(0) : share);
      return phasor(space, rest.slice(0, dimensions), frequency, directionOf);
    },
  );
  return {
    value: imaginary.mul(0.5).add(0.5),
    phase: atan2(imaginary, real)
      .mul(0.5 / Math.PI)
      .add(0.5),
    intensity: real.square().add(imaginary.square()).sqrt(),
  };
};
