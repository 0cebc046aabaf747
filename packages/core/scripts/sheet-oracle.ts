// Rewrites the values that shaders and the nodes that read the surface are tested against. The first Blender's are
// kept, and the largest difference from the second's is printed:
//   npx tsx packages/core/scripts/sheet-oracle.ts BLENDER5 BLENDER4
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describeSheet, inSheets, SHEET_VALUES } from "../src/nodes/testing/sheet.js";
import { SHADER_CASES, VALUE_CASES } from "../src/nodes/testing/sheet-cases.js";
import { askBlender } from "./node-cards.js";

const sheets = [
  ...inSheets(VALUE_CASES).map((cases) => describeSheet(cases, false)),
  ...inSheets(SHADER_CASES).map((cases) => describeSheet(cases, true)),
];
const script = join(import.meta.dirname, "graph_sheet.py");
const [newer, ...older] = process.argv
  .slice(2)
  .map((blender) => askBlender(blender, script, sheets) as Record<string, number[]>);

for (const [name, values] of older.flatMap((rows) => Object.entries(rows))) {
  const difference = Math.max(...values.map((value, index) => Math.abs(value - (newer[name] ??= values)[index])));
  if (difference > 0.01) console.log(`The Blenders differ by ${difference.toFixed(3)} on ${name}`);
}
const lines = Object.entries(newer).map(
  ([name, values]) => `${JSON.stringify(name)}:[${values.map((value) => Number(value.toFixed(3))).join()}]`,
);
writeFileSync(SHEET_VALUES, `{\n${lines.join(",\n")}\n}\n`);
