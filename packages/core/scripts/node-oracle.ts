// Rewrites the values that nodes are tested against. Give it a Blender 5 and a Blender 4, which must agree:
//   npx tsx packages/core/scripts/node-oracle.ts BLENDER5 BLENDER4
import { writeFileSync } from "node:fs";
import { NODE_TYPES } from "@rayfarm/scene/graph";
import { NODE_CASES } from "../src/nodes/testing/cases/index.js";
import { CYCLES_VALUES, type CyclesValues, firstMismatch } from "../src/nodes/testing/node-case.js";
import { renderCards } from "./node-cards.js";

const cases = new Map(NODE_CASES.map((one) => [one.name, one]));
const values: CyclesValues = {};

for (const blender of process.argv.slice(2)) {
  const { version, rows } = renderCards(blender, NODE_CASES);
  console.log(`Blender ${version}: ${rows.length} outputs`);
  for (const { name, output, colors } of rows) {
    const one = cases.get(name)!;
    const isNumber = NODE_TYPES[one.node.type].outputs[output] === "float";
    const numbers = colors.flatMap((color) => (isNumber ? color[0] : color)).map((x) => Number(x.toPrecision(5)));
    const known = ((values[name] ??= {})[output] ??= numbers);
    const mismatch = firstMismatch(one, numbers, known);
    if (mismatch === undefined) continue;
    console.error(`The Blenders disagree on ${name}, ${output}: ${mismatch}`);
    process.exitCode = 1;
  }
}

const missing = NODE_CASES.find(({ name }) => !(name in values));
if (missing !== undefined) throw new Error(`No Blender rendered ${missing.name}. Name a Blender 4 and a Blender 5.`);
const lines = NODE_CASES.map(({ name }) => `${JSON.stringify(name)}:${JSON.stringify(values[name])}`);
writeFileSync(CYCLES_VALUES, `{\n${lines.join(",\n")}\n}\n`);
