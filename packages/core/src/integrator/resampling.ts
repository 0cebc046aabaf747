/**
 * Resampled importance sampling: Talbot, Cline and Egbert 2005. Light samples cost little and shadow rays much, so a
 * vertex draws several candidates, and sends a ray to one that it picks by the light that each would add.
 */
import { type Bool, type Float, float, forRange, type Int, variable, type Vec3 } from "@rayfarm/jit";
import { type Path, vertexState } from "./state.js";
import type { Heading } from "./vertex.js";

export const Candidate = vertexState({
  direction: "vec3",
  distance: "float",
  /** At first radiance over density. Once the BSDF has weighed it, the light that it adds if nothing blocks it. */
  weight: "vec3",
  pdf: "float",
  transmitted: "bool",
  /** For choosing among a group's candidates. */
  random: "float",
});

/**
 * Picks one of the candidates from `first` up to `end`, and scales its light so that it stands for them all.
 * `onLater` is told where each later one takes the place of those before it.
 */
export function resampleLights(
  path: Path,
  first: Int,
  end: Int,
  onLater?: (index: Int, isTaken: Bool) => void,
): Heading & { light: Vec3; pdf: Float } {
  const { direction, distance, weight, pdf, transmitted, random } = path.readCandidate(Candidate, first);
  if (first.constant !== undefined && end.constant === first.constant + 1)
    return { direction, distance, transmitted, pdf, light: weight };
  const total = variable(float(0));
  forRange(first, end, 1, (index) => total.update((sum) => sum.add(path.readCandidate(Candidate, index).weight.sum())));
  const kept = {
    direction: variable(direction),
    distance: variable(distance),
    weight: variable(weight),
    pdf: variable(pdf),
    transmitted: variable(transmitted),
  };
  const rest = variable(random.mul(total.get()).sub(weight.sum()));
  forRange(first.add(1), end, 1, (index) => {
    const next = path.readCandidate(Candidate, index);
    const passed = rest.get().ge(0).and(next.weight.sum().gt(0));
    kept.direction.update((old) => next.direction.where(passed, old));
    kept.weight.update((old) => next.weight.where(passed, old));
    kept.distance.update((old) => passed.select(next.distance, old));
    kept.pdf.update((old) => passed.select(next.pdf, old));
    kept.transmitted.update((old) => passed.select(next.transmitted, old));
    onLater?.(index, passed);
    rest.update((old) => old.sub(next.weight.sum()));
  });
  const light = kept.weight.get().mul(total.get().div(kept.weight.get().sum()).max(0));
  const heading = {
    direction: kept.direction.get(),
    distance: kept.distance.get(),
    transmitted: kept.transmitted.get(),
  };
  return { ...heading, pdf: kept.pdf.get(), light };
}
