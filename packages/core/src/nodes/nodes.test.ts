import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { NODE_CASES } from "./testing/cases/index.js";
import { compileNode, PURE_NODES } from "./testing/evaluate-node.js";
import { CYCLES_VALUES, type CyclesValues, firstMismatch, PROBES } from "./testing/node-case.js";

const cycles = JSON.parse(readFileSync(CYCLES_VALUES, "utf8")) as CyclesValues;

test("every node has cases, and every case its own values from Cycles", () => {
  expect(NODE_CASES.map(({ name }) => name)).toEqual(Object.keys(cycles));
  expect(NODE_CASES.map(({ node }) => node.type)).toEqual(expect.arrayContaining(Object.keys(PURE_NODES)));
});

const AWKWARD = [0, 0, 0, 1, 1, -1, 0.5, 2, -0.25, 1e-3, 7];

describe("gives Cycles' values whatever the other lanes hold, and finite ones for awkward inputs", () => {
  test.each(NODE_CASES.filter(({ node }) => node.type in PURE_NODES).map((one) => [one.name, one] as const))(
    "%s",
    (name, one) => {
      const run = compileNode(one, Object.keys(cycles[name]));
      const changed = (change: (values: (number | number[])[]) => unknown[]) =>
        Object.fromEntries(Object.entries(one.inputs).map(([key, values]) => [key, change(values) as number[]]));

      const got = run(one.inputs, PROBES);
      const alone = run(
        changed((values) => values.flatMap((value) => [value, value, value, value])),
        4 * PROBES,
      );
      for (const [output, wanted] of Object.entries(cycles[name])) {
        expect(firstMismatch(one, got[output], wanted), output).toBeUndefined();
        const width = wanted.length / PROBES;
        expect(alone[output].filter((_, index) => index % (4 * width) < width)).toEqual(got[output]);
      }

      let state = 1;
      const pick = () => AWKWARD[(state = (state * 48271) % 2147483647) % AWKWARD.length];
      const awkward = changed(([first]) =>
        Array.from({ length: 128 }, () => (Array.isArray(first) ? first.map(pick) : pick())),
      );
      expect(
        Object.values(run(awkward, 128))
          .flat()
          .filter((value) => !Number.isFinite(value)),
      ).toEqual([]);
    },
  );
});
