import type { Matrix, Vector } from "../frame.js";
import { cosDegrees, sinDegrees } from "./functions.js";
import { cross, normalize, subtract } from "./vector.js";

export const IDENTITY: Matrix = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0];

/** The map that takes the axes to `x`, `y` and `z`, and the origin to `origin`. */
export function fromColumns(x: Vector, y: Vector, z: Vector, origin: Vector = [0, 0, 0]): Matrix {
  return [x[0], y[0], z[0], origin[0], x[1], y[1], z[1], origin[1], x[2], y[2], z[2], origin[2]];
}

/** Columns 0 to 2 are the axes, and column 3 is the translation. */
export const column = (m: Matrix, index: number): Vector => [m[index], m[4 + index], m[8 + index]];

export const translation = ([x, y, z]: Vector): Matrix => [1, 0, 0, x, 0, 1, 0, y, 0, 0, 1, z];
export const scaling = ([x, y, z]: Vector): Matrix => [x, 0, 0, 0, 0, y, 0, 0, 0, 0, z, 0];

/** Counter-clockwise when the unit vector `axis` points at the viewer. */
export function rotation(axis: Vector, degrees: number): Matrix {
  const [x, y, z] = axis;
  const [c, s] = [cosDegrees(degrees), sinDegrees(degrees)];
  const t = 1 - c;
  return fromColumns(
    [t * x * x + c, t * x * y + s * z, t * x * z - s * y],
    [t * x * y - s * z, t * y * y + c, t * y * z + s * x],
    [t * x * z + s * y, t * y * z - s * x, t * z * z + c],
  );
}

/** A rigid map to `position` whose -z is `forward`, and whose +y is as near to `up` as it can be. */
export function lookAlong(position: Vector, forward: Vector, up: Vector): Matrix {
  const back = normalize(subtract([0, 0, 0], forward));
  const right = normalize(cross(up, back));
  return fromColumns(right, cross(back, right), back, position);
}

/** Applies `b`, then `a`. */
export function multiply(a: Matrix, b: Matrix): Matrix {
  // A literal is made at its final size, which counts with a million instances.
  // prettier-ignore
  return [
    term(a, 0, b, 0), term(a, 0, b, 1), term(a, 0, b, 2), term(a, 0, b, 3) + a[3],
    term(a, 4, b, 0), term(a, 4, b, 1), term(a, 4, b, 2), term(a, 4, b, 3) + a[7],
    term(a, 8, b, 0), term(a, 8, b, 1), term(a, 8, b, 2), term(a, 8, b, 3) + a[11],
  ];
}

const term = (a: Matrix, row: number, b: Matrix, i: number): number =>
  a[row] * b[i] + a[row + 1] * b[4 + i] + a[row + 2] * b[8 + i];

/** Negative for a map that mirrors. */
export const determinant = (m: Matrix): number =>
  m[0] * minor(m, 5, 10) + m[4] * minor(m, 9, 2) + m[8] * minor(m, 1, 6);

/** Of the two rows and two columns that meet at the entries `i` and `j`. */
const minor = (m: Matrix, i: number, j: number): number => m[i] * m[j] - m[(j & 12) | (i & 3)] * m[(i & 12) | (j & 3)];

export function invert(m: Matrix): Matrix {
  const adjugate = cofactors(m);
  const factor = 1 / determinant(m);
  const inverse = [];
  for (let i = 0; i < 3; i++) {
    const x = adjugate[i] * factor;
    const y = adjugate[4 + i] * factor;
    const z = adjugate[8 + i] * factor;
    inverse.push(x, y, z, 0 - (x * m[3] + y * m[7] + z * m[11]));
  }
  return inverse;
}

const rowTimes = (m: Matrix, row: number, v: Vector): number => m[row] * v[0] + m[row + 1] * v[1] + m[row + 2] * v[2];

export function transformDirection(m: Matrix, direction: Vector): Vector {
  return [rowTimes(m, 0, direction), rowTimes(m, 4, direction), rowTimes(m, 8, direction)];
}

export function transformPoint(m: Matrix, point: Vector): Vector {
  return [rowTimes(m, 0, point) + m[3], rowTimes(m, 4, point) + m[7], rowTimes(m, 8, point) + m[11]];
}

/** Carries oriented areas as `m` carries points. It is the inverse's transpose times the determinant. */
export function cofactors(m: Matrix): Matrix {
  // prettier-ignore
  return [
    minor(m, 5, 10), minor(m, 6, 8), minor(m, 4, 9), 0,
    minor(m, 9, 2), minor(m, 10, 0), minor(m, 8, 1), 0,
    minor(m, 1, 6), minor(m, 2, 4), minor(m, 0, 5), 0,
  ];
}

export const sameNumbers = (a: readonly number[], b: readonly number[]): boolean =>
  a.length === b.length && a.every((value, i) => value === b[i]);
