/** The index of the last of the rising `times` that is not after `time`, or -1. */
export function keyBefore(times: ArrayLike<number>, time: number): number {
  let [low, high] = [-1, times.length];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (times[middle] <= time) low = middle;
    else high = middle;
  }
  return low;
}

/** The cubic that goes from `from` to `to` as `t` goes from 0 to 1, with the given slopes at its ends. */
export function hermite(from: number, slopeFrom: number, to: number, slopeTo: number, t: number): number {
  const rest = 1 - t;
  return from + t * t * (3 - 2 * t) * (to - from) + t * rest * (rest * slopeFrom - t * slopeTo);
}
