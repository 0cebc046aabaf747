import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { useRenderer } from "../testing/pictures.js";
import { surfaceNodes } from "./input/index.js";
import { shaders } from "./shader/index.js";
import { COLUMNS, type GraphCase, inSheets, SHEET_VALUES, sheetFrame } from "./testing/sheet.js";
import { SHADER_CASES, VALUE_CASES } from "./testing/sheet-cases.js";

const cycles = JSON.parse(readFileSync(SHEET_VALUES, "utf8")) as Record<string, number[]>;
const render = useRenderer();

/** Errors are in units for values, and as a share of Cycles' value plus 0.2 for shaders. */
async function mismatches(cases: GraphCase[], lit: boolean, tolerance: number): Promise<string[]> {
  const { settings, ...frame } = await sheetFrame(cases, lit, lit ? 2048 : 1);
  const { R, G, B } = await render({ ...frame, ...settings });
  return cases.flatMap((one, row) => {
    const wanted = cycles[one.name];
    const got = wanted.map((_, index) => [R, G, B][index % 3][row * COLUMNS + Math.floor(index / 3)]);
    const errors = wanted.map((value, index) => Math.abs(got[index] - value) / (lit ? value + 0.2 : 1));
    const worst = errors.indexOf(Math.max(...errors));
    const found = `${one.name}: ${got[worst].toFixed(3)} and not ${wanted[worst]} in column ${Math.floor(worst / 3)}`;
    return errors[worst] <= (one.tolerance ?? tolerance) ? [] : `${found} (${errors[worst].toFixed(3)})`;
  });
}

test("every shader and every node that reads the surface has a case", () => {
  const cases = [...VALUE_CASES, ...SHADER_CASES];
  const types = cases.flatMap(({ nodes }) => Object.values(nodes).map(({ type }) => type));
  // These triangles have no inside.
  const wanted = Object.keys({ ...shaders, ...surfaceNodes }).filter(
    (type) => !/^(volume|voxel|subsurface)|hair|point-info/.test(type),
  );
  expect(wanted.filter((type) => !types.includes(type))).toEqual([]);
  expect(cases.map(({ name }) => name).sort()).toEqual(Object.keys(cycles).sort());
});

test.each(inSheets(VALUE_CASES).map((cases, index) => [index, cases] as const))(
  "nodes give Cycles' values: sheet %i",
  async (_, cases) => {
    expect(await mismatches(cases, false, 0.008)).toEqual([]);
  },
);

test.each(inSheets(SHADER_CASES).map((cases, index) => [index, cases] as const))(
  "shaders look as in Cycles: sheet %i",
  async (_, cases) => {
    expect(await mismatches(cases, true, 0.02)).toEqual([]);
  },
);
