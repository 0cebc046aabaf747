import { expect, test } from "vitest";
import { checkConsistency } from "../description/consistency.js";
import { sceneJsonSchema } from "../description/json-schema.js";
import { sceneSchema } from "../description/schema.js";
import { validate } from "../text/validate.js";
import { parseYaml } from "../text/yaml.js";
import { convertGraph } from "./convert.js";
import { NODE_TYPES } from "./index.js";

function read(nodes: string, outputs = "surface: paint") {
  const document = parseYaml(`materials:\n  m: { type: nodes, ${outputs},\n    nodes: { ${nodes} } }`, "s.yaml");
  const description = validate(sceneSchema, document);
  checkConsistency(description, document);
  const missing = () => Promise.reject(new Error("There are no files."));
  return convertGraph(description.materials.m as never, { image: missing, voxels: missing });
}

test("a graph keeps the nodes that its outputs reach, each after its sources", async () => {
  const { nodes, surface } = await read(`paint: { type: bsdf-diffuse, color: Invert.001, roughness: at.uv },
    unused: { type: holdout }, Invert.001: { type: invert, color: "#ff0000" }, at: { type: tex-coord }`);
  expect(nodes.map(({ type }) => type)).toEqual(["invert", "tex-coord", "bsdf-diffuse"]);
  expect(nodes[0].inputs).toEqual({ fac: 1, color: [1, 0, 0] });
  expect(nodes[2].inputs).toEqual({ color: { node: 0, output: "color" }, roughness: { node: 1, output: "uv" } });
  expect(surface).toEqual({ node: 2, output: "bsdf" });
});

test.each([
  ["paint: { type: bsdf-difuse }", /s.yaml:3: materials.m.nodes.paint.type .* Did you mean "bsdf-diffuse"/],
  ["paint: { type: bsdf-diffuse, colour: 1 }", /colour is not a known key. Did you mean "color"/],
  ["paint: { type: bsdf-diffuse, roughness: [1, 2, 3] }", /roughness .* It should be a number, or a link/],
  ["paint: { type: bsdf-diffuse, roughness: '#ffffff' }", /roughness is a colour. It should be a float/],
  ["paint: { type: bsdf-glass, distribution: ggz }", /Did you mean "ggx"/],
  ["paints: { type: holdout }", /surface is "paint", but no node is named "paint". Did you mean "paints"/],
  [
    "paint: { type: emission, color: a.colr }, a: { type: invert }",
    /invert has no output "colr". Did you mean "color"/,
  ],
  [
    "paint: { type: emission, color: a }, a: { type: holdout }",
    /color is "a", which is a shader. It should be a color/,
  ],
  ["paint: { type: invert, fac: a }, a: { type: invert, fac: paint }", /closes a cycle: paint -> a -> paint/],
])("%s is refused with its cause", (nodes, message) => {
  expect(() => read(nodes)).toThrow(message);
});

test("a graph needs an output, and a chain has a limit", () => {
  expect(() => read("paint: { type: holdout }", "emissionSampling: true")).toThrow(/surface is missing/);
  const chain = Array.from({ length: 600 }, (_, i) => `n${i + 1}: { type: invert, fac: n${i} }`);
  expect(() => read(`n0: { type: invert }, ${chain.join(", ")}`, "surface: n600")).toThrow(/chain of over 500/);
});

test("no node has an input and a property of one name, and editors are told every type", () => {
  const schema = JSON.stringify(sceneJsonSchema());
  for (const [type, { inputs, properties = {} }] of Object.entries(NODE_TYPES)) {
    expect(Object.keys(properties).filter((key) => key in inputs || key === "type")).toEqual([]);
    expect(schema).toContain(`"${type}"`);
  }
});
