/** Evenly spread points of the unit cube, as three columns: a Kronecker sequence beside a regular first axis. */
export function latticePoints(count: number): [Float32Array, Float32Array, Float32Array] {
  const column = (step: number) => Float32Array.from({ length: count }, (_, i) => (((i + 0.5) * step) % 1) * BELOW_ONE);
  return [column(1 / count), column(0.7548776662466927), column(0.5698402909980532)];
}

const BELOW_ONE = 1 - 1e-7;
