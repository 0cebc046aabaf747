import { describe, expect, test } from "vitest";
import { localSource, openScene } from "../index.js";
import { column, transformPoint } from "../math/index.js";
import { areasOf, cornersOf, firstFrame, near, open, pbrOf, png, refusal } from "../testing/scenes.js";
import { sceneJsonSchema } from "./json-schema.js";

const yaml = (text: string) => firstFrame({ "a.yaml": text });

describe("the same scene", () => {
  const description = { render: { samples: 3 }, objects: [{ type: "sphere" as const, radius: 2 }] };
  test.each([
    [
      "a.json",
      '\ufeff{ // few\r\n\t"render": {"samples": 3,},\r\n/* one */ "objects": [{"type": "sphere", "radius": 2e0},],}',
    ],
    ["À b.YAML", "\ufeff---\r\nrender:\r\n  samples: 3 # few\r\nobjects:\r\n- type: sphere\r\n  radius: 2.0\r\n"],
    ["a.yml", "# few\rrender: {samples: 3}\robjects: [{<<: {type: sphere}, radius: 2}]"],
  ])("comes from %s as from an object", async (name, text) => {
    expect(await firstFrame({ [name]: text })).toEqual(await (await openScene(localSource(description))).frame(1));
  });
});

test.each([
  ["render:\n  width: 4\n  sampels: 3", 'a.yaml:3: render.sampels is not a known key. Did you mean "samples"?'],
  ["objects:\n- type: sphere\n  radius: .nan", "a.yaml:3: objects[0].radius is NaN. It should be a number."],
  ["objects:\n- type: spere", 'a.yaml:2: objects[0].type is "spere". Did you mean "sphere"?'],
  ["lights:\n- type: point", "a.yaml:2: lights[0].position is missing. It should be three numbers"],
  ["lights:\n- {type: point, position: [1, 2]}", "lights[0].position is [1,2]. It should be three numbers"],
  [
    "materials: {glass: {type: glass}}\nobjects: [{type: box, material: glas}]",
    'a.yaml:2: objects[0].material is "glas", which is not in materials. Did you mean "glass"?',
  ],
  ["objects: [{type: box, material: constructor}]", "not in materials"],
  [
    "objects: [{type: box, material: {type: metal, fuz: 1}}]",
    'objects[0].material.fuz is not a known key. Did you mean "fuzz"?',
  ],
  ["objects: [{type: box, material: {type: metl}}]", 'objects[0].material.type is "metl". Did you mean "metal"?'],
  [
    "materials:\n  a:\n    type: metal\n    color: #ff0000",
    'a.yaml:4: materials.a.color is empty. A colour is [r, g, b], one number for grey, or "#rrggbb" in quotes.',
  ],
  [
    "materials: {a: {type: metal, color: [255, 0, 0]}}",
    'color[0] is 255. It should be at most 1. For a colour from 0 to 255, write "#rrggbb".',
  ],
  ["materials: {a: {type: metal, color: red}}", 'is "red". A colour is'],
  ["materials: {a: {type: pbr, color: {type: checker, evn: 1}}}", 'Did you mean "even"?'],
  ["render: {samples: 1.5}", "It should be a whole number."],
  ["render: {width: 100000}", "It should be at most 32768."],
  ["render: {width: 30000, height: 30000}", "900,000,000 pixels is over the limit"],
  ["output: {toneMap: AgX}", 'Did you mean "agx"?'],
  ["output: {exposure: bright}", "It should be a number of stops, or auto."],
  ["version: 2", "This Rayfarm reads version 1."],
  ["camera: {position: [0, 5, 0], up: [0, 1, 0]}", "camera.up lies along the view"],
  ["camera: {position: [0, 0, 0]}", "camera.lookAt is the camera's own position"],
  ["camera: {name: top}", "no model has such a camera"],
  ["objects: [{type: quad, u: [1, 0, 0], v: [2, 0, 0]}]", "objects[0].v lies along u"],
  ["objects: [{type: model, file: a.fbx}]", "ends in one of .glb, .gltf, .obj, .ply, .stl"],
  ["objects: [{type: box, keyframes: [{frame: 5}, {frame: 2}]}]", "keyframes[1].frame should be after"],
  ["objects: [{type: mesh, positions: [[0, 0, 0]], triangles: [[0, 0, 1]]}]", "points past the 1 positions"],
  ["render: {}\nanimation: {frames: '1-9:3'}", "a.yaml:2: The frame list"],
  ["render:\n\twidth: 4", "a.yaml:2: this is not valid YAML: Tabs are not allowed"],
  ["render: {}\nrender: {}", "a.yaml:2: this is not valid YAML: Map keys must be unique"],
  ["", "a.yaml: the file is empty. It should be a set of keys."],
])("%j is refused", async (text, message) => expect(await refusal(yaml(text))).toContain(message));

test.each([
  ['{\n"render": {\n"seed": -1}}', "a.json:3: render.seed is -1. It should be at least 0."],
  ['{"objects": [{"type": "box"},\n{"type": "box",\n"sise": 1}]}', "a.json:3: objects[1].sise"],
  ['{\n"render": {}\n"output": {}}', "a.json:3: this is not JSON: comma expected"],
  ['{"render":\n{"seed": NaN}}', 'a.json:2: this is not JSON: invalid symbol at "NaN"'],
  ['{"render": {', "cut short"],
  ['{"render": {},\n"render": {}}', 'a.json:2: "render" is given twice.'],
  ['{"\\u001b[2J": 1}', "\ufffd[2J is not a known key"],
])("%j is refused", async (text, message) => expect(await refusal(open({ "a.json": text }))).toContain(message));

test("UTF-16, deep nesting and an alias bomb are refused by name", async () => {
  expect(await refusal(open({ "a.json": Buffer.from("\ufeff{}", "utf16le") }))).toContain("Save it as UTF-8");
  expect(await refusal(open({ "a.json": "[".repeat(100_000) }))).toContain("nested too deeply");
  const levels = Array.from({ length: 12 }, (_, i) => `k${i + 1}: &k${i + 1} [${`*k${i}, `.repeat(9)}]`);
  expect(await refusal(yaml(["k0: &k0 [1]", ...levels].join("\n")))).toContain("aliases past the limit");
});

test("options rule over the file, and are checked like it", async () => {
  const files = { "a.yaml": "render: {width: 320, samples: 5, seed: 2}\noutput: {toneMap: agx, exposure: 1}" };
  expect(await open(files, { samples: 9, exposure: 0 })).toMatchObject({
    render: { width: 320, height: 180, samples: 9, seed: 2 },
    output: { toneMap: "agx", exposure: 0, transfer: "srgb" },
  });
  expect(await refusal(open(files, { samples: 0 }))).toBe("Options: samples is 0. It should be at least 1.");
});

test("an object is scaled, then turned about x, y and z, then moved", async () => {
  const frame = await yaml(
    "objects: [{type: sphere, center: [1, 0, 0], radius: 3, scale: 2, rotate: [0, 90, 90], translate: [0, 5, 0]}]",
  );
  expect(transformPoint(frame.instances[0].transform, [0, 0, 0])).toEqual(near([0, 5, -2]));
  expect(transformPoint(frame.instances[0].transform, [0, 1, 0])).toEqual(near([-6, 5, -2]));
});

test("quads span their edges, and boxes face outward", async () => {
  const { instances } = await yaml(
    "objects: [{type: quad, corner: [1, 1, 1], u: [2, 0, 0], v: [0, 3, 0]}, {type: box, size: [2, 4, 6]}]",
  );
  expect(cornersOf(instances[0]).slice(0, 3)).toEqual(
    near([
      [1, 1, 1],
      [3, 1, 1],
      [3, 4, 1],
    ]),
  );
  const corners = cornersOf(instances[1]);
  const cones = areasOf(instances[1]).map((area, i) => area.reduce((sum, x, k) => sum + x * corners[3 * i][k], 0) / 3);
  expect(cones).toEqual(near(Array(12).fill(48 / 12)));
});

test("an object flattened on one axis stays, and one scaled to nothing goes without changing ids", async () => {
  const { instances } = await yaml("objects: [{type: box, scale: 0}, {type: box, scale: [1, 0, 1]}]");
  expect(instances.map(({ id }) => id)).toEqual([2]);
  expect(instances[0].transform[5]).toBeGreaterThan(0);
});

test.each([
  ["objects: [{type: box}]", "image"],
  ["lights: [{type: directional, direction: [0, -1, 0]}]", "color"],
  ["objects: [{type: box, material: {type: emissive}}]", "color"],
])("%s has the default environment %s", async (text, type) => expect((await yaml(text)).environment.type).toBe(type));

test("colours, lights and the camera come out in the tracer's units", async () => {
  const { lights, camera, environment } = await yaml(`
    camera: {position: [0, 4, 0], fov: 90, lensRadius: 0.1}
    environment: {type: color, color: "#80ff00", intensity: 2}
    lights:
      - {type: directional, direction: [0, -3, 0], angularDiameter: 60, intensity: 2}
      - {type: spot, position: [0, 0, 2], lookAt: [0, 0, 0], outerAngle: 60, radius: 0.5, shadows: false}`);
  expect(environment).toEqual({ type: "color", color: near([0.431721, 2, 0]) });
  expect(camera).toMatchObject({ tanHalfFov: near(1), focusDistance: 4, lensRadius: 0.1 });
  expect([1, 2].map((axis) => column(camera.transform, axis))).toEqual(
    near([
      [0, 0, -1],
      [0, 1, 0],
    ]),
  );
  expect(lights).toMatchObject([
    { direction: [0, -1, 0], sinRadius: near(0.5), intensity: [2, 2, 2] },
    { cone: { direction: [0, 0, -1], cosInner: 1, cosOuter: near(0.5) }, radius: 0.5, shadows: false },
  ]);
});

test("one image serves as sRGB colour, linear data and alpha", async () => {
  const image = { type: "image", file: "t.png" };
  const material = {
    type: "pbr",
    color: { ...image, repeat: [2, 3] },
    roughness: { ...image, channel: "g" },
    opacity: image,
  };
  const frame = await firstFrame({
    "a.json": {
      objects: [
        { type: "quad", material },
        { type: "box", material },
      ],
    },
    "t.png": await png([1, 2, 3, 4], 1, 4),
  });
  expect(pbrOf(frame)).toMatchObject({
    color: { texture: { srgb: true, uvTransform: [2, 0, 0, 0, 3, 0] } },
    roughness: { channel: 1, texture: { srgb: false } },
    opacity: { alpha: { channel: 3 } },
  });
  expect(pbrOf(frame, 1)).toBe(pbrOf(frame));
});

test("the JSON Schema forbids unknown keys and describes known ones", () => {
  const schema = sceneJsonSchema();
  expect(schema).toMatchObject({ type: "object", additionalProperties: false });
  expect(schema.required).toBeUndefined();
  expect(JSON.stringify(schema)).toContain("The field of view");
});

test.each(["a", "http://a", "\\u003a"])(
  "a key given twice in plain JSON is refused beside the text %s",
  async (text) => {
    const json = `{"$schema": "${text}", "render": {"seed": 1, "seed": 2}}`;
    expect(await refusal(open({ "s.json": json }))).toContain('"seed" is given twice');
  },
);
