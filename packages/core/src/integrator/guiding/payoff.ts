/** Whether guiding pays. Cost is counted in rays and never timed, so that every machine decides alike. */

/** Of one path, as a mean over the picture. The variances are relative to its pixel. */
export interface PathStatistics {
  /** Of the light that it has by its first vertex, which guiding cannot change. */
  directVariance: number;
  indirectVariance: number;
  /** Without shadow rays. */
  rays: number;
}

/** The mean of several rounds of paths. */
export class Tally implements PathStatistics {
  batches = 0;
  directVariance = 0;
  indirectVariance = 0;
  rays = 0;

  add(round: PathStatistics, batches: number): void {
    this.batches += batches;
    for (const name of ["directVariance", "indirectVariance", "rays"] as const)
      this[name] += ((round[name] - this[name]) * batches) / this.batches;
  }
}

/** How much to spend on training. */
export interface Effort {
  /** A stage's field has cost at most this share of the paths that the picture has had before the stage. */
  share: number;
  /** In batches: no field is used that has had fewer, and none is judged that has had fewer. */
  least: number;
  judged: number;
  /** Guiding is dropped when so many rounds in a row have not paid. */
  failures: number;
}

/** For light that few paths find, as through a door. Even a rough field helps, and one firefly can spoil a round's figures. */
export const FULL_EFFORT: Effort = { share: 1 / 2, least: 16, judged: 256, failures: 2 };

/** For a room that is lit mostly by its own walls. The gain is small or none, so it is judged before it is used. */
const SMALL_EFFORT: Effort = { share: 1 / 4, least: 64, judged: 64, failures: 1 };

/** From unguided paths. None if the most that guiding could gain is about what it costs. */
export function effortFor({ directVariance, indirectVariance }: PathStatistics): Effort | undefined {
  if (indirectVariance > 40) return FULL_EFFORT;
  return indirectVariance > Math.max(2.5, 4 * directVariance) ? SMALL_EFFORT : undefined;
}

/** The time of a guided ray over that of an unguided one. */
const GUIDED_RAY_COST = 1.4;

/** The estimates are noisy, so guiding has to promise this much. */
const LEAST_GAIN = 1.3;

/** The inverse of Monte Carlo efficiency: variance times cost. */
const inefficiency = (path: PathStatistics): number => (path.directVariance + path.indirectVariance) * path.rays;

export const pays = (guided: PathStatistics, unguided: PathStatistics): boolean =>
  LEAST_GAIN * GUIDED_RAY_COST * inefficiency(guided) < inefficiency(unguided);
