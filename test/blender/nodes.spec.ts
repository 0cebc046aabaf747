// Every texture and converter node, from a generated .blend to pixels, beside Cycles' picture of the same file.
import { type Choice, NODE_TYPES } from "@rayfarm/scene/graph";
import { expect, test } from "vitest";
import { renderCards } from "../../packages/core/scripts/node-cards.js";
import { NODE_CASES } from "../../packages/core/src/nodes/testing/cases/index.js";
import {
  firstMismatch,
  type NodeCase,
  nodeCase,
  PROBES,
  vectors,
} from "../../packages/core/src/nodes/testing/node-case.js";
import { readExr, sandboxWith } from "../cli/helpers.js";

const blender = process.env.RAYFARM_BLENDER ?? "blender";

/** Makes negative values visible in an emission. */
const LIFT = 16;

/** Default coordinates change within a pixel, where the two renderers sample different places. */
const ON_DEFAULT_COORDINATES = { tolerance: 0.02 };

const types = [...new Set(NODE_CASES.map(({ node }) => node.type))];
const textures = types.filter((type) => NODE_TYPES[type].inputs.vector?.preset === "generated");

/** As an artist leaves a node, or types numbers into it. */
const unlinked = types.flatMap((type): NodeCase[] => {
  const { node, inputs, blender: version } = NODE_CASES.findLast((one) => one.node.type === type)!;
  const isTexture = textures.includes(type);
  const linked: NodeCase["inputs"] = isTexture ? { vector: inputs.vector } : {};
  const typed = Object.fromEntries(Object.entries(inputs).map(([key, values]) => [key, values[4]]));
  const options = isTexture ? ON_DEFAULT_COORDINATES : { blender: version };
  return [
    { name: `${type} as added`, node: { type }, inputs: {}, ...options },
    { name: `${type} typed in`, node: { ...node, ...typed }, inputs: linked, blender: isTexture ? undefined : version },
  ];
});

const moved = { translation: [0.3, -0.2, 0.5], rotation: [0.4, -0.7, 1.1], scale: [0.5, -0.8, 1.3] };
const MAPPINGS = [
  ...(NODE_TYPES.mapping.properties!.vectorType as Choice).values.map((vectorType) => ({ ...moved, vectorType })),
  { ...moved, mappingX: "z", mappingY: "none", mappingZ: "x" },
  { vectorType: "texture", scale: [1, 0, 2], mappingY: "none" },
  { useMin: true, useMax: true, min: [0, 0, 0], max: [0.5, 0.5, 0.5] },
];

const sidebars = [
  ...MAPPINGS.map((textureMapping, index) =>
    nodeCase({ type: "tex-noise", textureMapping }, { vector: vectors(-1, 1) }, { label: `mapping ${index}` }),
  ),
  ...textures.map((type) =>
    nodeCase(
      { type, ...(type !== "tex-gradient" && { scale: 2 }), textureMapping: moved, colorMapping: { brightness: 0.5 } },
      {},
      ON_DEFAULT_COORDINATES,
    ),
  ),
];

test.each([
  ["linked inputs", NODE_CASES],
  ["unlinked inputs and default coordinates", unlinked],
  ["a texture's own mappings", sidebars],
])("nodes with %s match Cycles", async (_, cases) => {
  const sandbox = sandboxWith({});
  const { rows } = renderCards(blender, cases, { blend: sandbox.path("cards.blend"), lift: LIFT });
  const { status, stderr } = await sandbox.attempt("render cards.blend -o cards.exr --threads 1", {
    RAYFARM_BLENDER: blender,
  });
  expect(status, stderr).toBe(0);
  expect(stderr).not.toContain("left out");

  const pixels = readExr(sandbox.read("cards.exr"));
  const mismatches = rows.flatMap(({ name, output, colors }, index) => {
    const start = 3 * PROBES * (rows.length - 1 - index);
    const got = pixels.slice(start, start + 3 * PROBES).map((value) => value - LIFT);
    // Cycles drops a sample that is not finite, such as Blender 4's 0 to the power of -1.
    const wanted = colors.flat().map((value, at) => (value === 0 ? got[at] : Math.max(value, 0) - LIFT));
    const one = cases.find((each) => each.name === name)!;
    const mismatch = firstMismatch({ ...one, tolerance: Math.max(one.tolerance ?? 0, 1e-3) }, got, wanted);
    return mismatch === undefined ? [] : `${name}, ${output}: ${mismatch}`;
  });
  expect(mismatches).toEqual([]);
});
