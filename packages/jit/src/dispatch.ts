import { repeatWhile, variable } from "./control.js";
import { lane, reduceLanes } from "./lanes.js";
import { currentModule } from "./module.js";
import { type Float, float, type Int, int } from "./values.js";

/**
 * `callShared`, where each lane calls one of many functions with the same signature: `stages[number − 1]`, or none for
 * 0, which gives zeros. Lanes that agree share a call, and the others hold zeros during it.
 */
export function callChosen(
  name: string,
  numbers: Int,
  args: readonly Float[],
  stages: readonly ((...args: Float[]) => readonly Float[])[],
): Float[] {
  const { resultCount, call } = currentModule().functionTable(name, args.length, stages);
  const results = Array.from({ length: resultCount }, () => variable(float(0)));
  const waiting = variable(numbers);
  repeatWhile(
    () => waiting.get().gt(0),
    () => {
      // Lanes that a branch around this has masked off never stop waiting, so they must not be chosen.
      const active = variable(int(0));
      active.set(waiting.get());
      const next = lane(
        reduceLanes(active.get(), (a, b) => a.max(b)),
        0,
      );
      const calls = active.get().eq(next);
      const given = call(
        next.sub(1),
        args.map((arg) => calls.select(arg, 0)),
      );
      results.forEach((result, index) => result.update((before) => calls.select(given[index], before)));
      waiting.update((before) => calls.select(0, before));
    },
  );
  return results.map((result) => result.get());
}
