import { type Float, float, lookUpRow } from "@rayfarm/jit";

export interface TableData {
  /** How many nodes lie along each axis. The first axis runs fastest. */
  shape: number[];
  /** Two numbers for each node, in thousandths. */
  values: number[];
}

type Pair = [Float, Float];

/** Two functions, sampled on one regular grid over the unit cube and interpolated linearly. */
export class Table {
  readonly #shape: number[];
  readonly #values: Float32Array;

  constructor({ shape, values }: TableData) {
    this.#shape = shape;
    this.#values = new Float32Array(values).map((value) => value / 1000);
  }

  at(...coordinates: Float[]): Pair {
    let stride = 2;
    const axes = this.#shape.map((size, axis) => {
      const position = coordinates[axis].clamp(0, 1).mul(size - 1);
      const cell = position.floor().min(size - 2);
      const step = stride;
      stride *= size;
      return { cell, step, fraction: position.sub(cell) };
    });
    const corner = axes.reduce((sum, { cell, step }) => sum.add(cell.mul(step)), float(0)).toInt();

    const interpolate = (axis: number, offset: number): Pair => {
      const { step, fraction } = axes[axis];
      const [a, b, nextA, nextB] =
        axis === 0
          ? lookUpRow(this.#values, corner.add(offset))
          : [...interpolate(axis - 1, offset), ...interpolate(axis - 1, offset + step)];
      return [a.mix(nextA, fraction), b.mix(nextB, fraction)];
    };
    return interpolate(axes.length - 1, 0);
  }
}
