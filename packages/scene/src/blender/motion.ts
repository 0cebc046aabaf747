/** Cycles blends a turning object's rotation, and the tracer its matrix, so the turn is given in small steps. */
import type { Matrix } from "../frame.js";
import { cofactors, determinant, invert, multiply, sameNumbers } from "../math/index.js";

const linearPart = (m: Matrix): Matrix => m.map((x, i) => (i % 4 === 3 ? 0 : x));
const mean = (a: Matrix, b: Matrix): Matrix => a.map((x, i) => (x + b[i]) / 2);

/** The orthogonal factor of the polar decomposition, by Higham's iteration. */
function rotationOf(m: Matrix): Matrix {
  const size = Math.cbrt(Math.abs(determinant(m)));
  let r: Matrix = linearPart(m).map((x) => x / size);
  for (let step = 0; step < 16; step++) {
    const volume = determinant(r);
    r = mean(
      r,
      cofactors(r).map((x) => x / volume),
    );
  }
  return r;
}

/** Halfway from `a` to `b`. The orthogonal factor of two rotations' mean is the rotation halfway between them. */
function halfway(a: Matrix, b: Matrix): Matrix {
  const straight = mean(a, b);
  if (determinant(a) * determinant(b) <= 0) return straight;
  const [from, to] = [rotationOf(a), rotationOf(b)];
  const stretch = mean(multiply(invert(from), linearPart(a)), multiply(invert(to), linearPart(b)));
  const turned = multiply(rotationOf(mean(from, to)), stretch);
  return turned.every(Number.isFinite) ? turned.map((x, i) => (i % 4 === 3 ? straight[i] : x)) : straight;
}

export const turns = (matrices: readonly Matrix[]): boolean =>
  matrices.some((m) => !sameNumbers(linearPart(m), linearPart(matrices[0])));

/** Nine matrices from three. */
export function subdivide(matrices: readonly Matrix[]): Matrix[] {
  const once = (keys: readonly Matrix[]): Matrix[] =>
    keys.flatMap((key, i) => (i === 0 ? [key] : [halfway(keys[i - 1], key), key]));
  return once(once(matrices));
}
