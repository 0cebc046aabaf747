import { type Float, float, type Variable, variable } from "@rayfarm/jit";
import { total } from "./weights.js";

export interface Observation {
  weight: Float;
  features: Float[];
  values: Float[];
}

/** Fits several values at once, each as a constant plus a linear function of the same features, in each lane. */
export class LeastSquares {
  /** The normal equations, with the constant's row last: the matrix's lower triangle, and the right-hand sides. */
  readonly #matrix: Variable<Float>[][];
  readonly #sides: Variable<Float>[][];

  /** `ridges` pull each feature's slope toward 0, and then the constant. They must be above 0. */
  constructor(ridges: Float[], valueCount: number) {
    const zeros = (length: number): Variable<Float>[] => Array.from({ length }, () => variable(float(0)));
    this.#matrix = ridges.map((ridge, row) => [...zeros(row), variable(ridge)]);
    this.#sides = ridges.map(() => zeros(valueCount));
  }

  /** The sums outnumber the registers, so adding several observations at once saves loads and stores. */
  add(observations: Observation[]): void {
    const rows = observations.map(({ features }) => [...features, float(1)]);
    this.#matrix.forEach((entries, row) => {
      const weighted = observations.map(({ weight }, i) => rows[i][row].mul(weight));
      const accumulate = (sum: Variable<Float>, factor: (i: number) => Float): void =>
        sum.update((old) => old.add(total(weighted.map((term, i) => term.mul(factor(i))))));
      entries.forEach((sum, column) => accumulate(sum, (i) => rows[i][column]));
      this.#sides[row].forEach((sum, value) => accumulate(sum, (i) => observations[i].values[value]));
    });
  }

  /** The fitted values where all features are 0. Elimination ends with the constant's row, so nothing is substituted back. */
  constants(): Float[] {
    const [matrix, sides] = [this.#matrix, this.#sides].map((rows) => rows.map((row) => row.map((sum) => sum.get())));
    const last = matrix.length - 1;
    for (let pivot = 0; pivot < last; pivot++) {
      const inverse = matrix[pivot][pivot].reciprocal();
      for (let row = pivot + 1; row <= last; row++) {
        const factor = matrix[row][pivot].mul(inverse);
        for (let column = pivot + 1; column <= row; column++) {
          matrix[row][column] = matrix[row][column].sub(factor.mul(matrix[column][pivot]));
        }
        sides[row] = sides[row].map((side, value) => side.sub(factor.mul(sides[pivot][value])));
      }
    }
    return sides[last].map((side) => side.div(matrix[last][last]));
  }
}
