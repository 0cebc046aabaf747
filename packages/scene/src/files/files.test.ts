import { mkdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { inspectScene, localSource, openScene, storedFiles } from "../index.js";
import { GltfBuilder, textured } from "../testing/gltf.js";
import { hdr } from "../testing/pictures.js";
import { open, openFromDisk, png, refusal, TRIANGLE_OBJ, writeFiles } from "../testing/scenes.js";

const image = await png([10, 20, 30]);
const obj = (library: string) => `mtllib ${library}\nusemtl a\n${TRIANGLE_OBJ}`;
const triangle = new GltfBuilder();

test.each([
  ["Normal%20Map.png", "Normal Map.png"],
  ["100%25.png", "100%25.png"],
  ["caf%C3%A9.png", "cafe\u0301.png"],
])("the URI %s finds %s", async (uri, name) => {
  const scene = await openFromDisk({ "m.gltf": triangle.gltf(textured(uri)), [name]: image });
  expect(scene.statistics.textures).toBe(1);
});

test.each([
  ["old wood.png", "old wood.png"],
  ['"old wood.png"', "old wood.png"],
  ["-s 2 2 1 -bm 0.5 2 tone.png", "2 tone.png"],
  ["Maps\\\\WOOD.PNG", "maps/wood.png"],
  ["C:\\Users\\ann\\wood.png", "wood.png"],
  ["/home/ann/wood.png", "Textures/wood.png"],
])("the MTL path %s finds %s", async (path, name) => {
  const files = { "m.obj": obj("My Model.MTL"), "my model.mtl": `newmtl a\nmap_Kd ${path}\n`, [name]: image };
  expect((await openFromDisk(files)).statistics.textures).toBe(1);
  expect((await open(files)).statistics.textures).toBe(1);
});

test("missing files are all named at once, and unused ones are not asked for", async () => {
  const message = await refusal(
    openFromDisk({
      "s.yaml": `environment: {type: image, file: sky.hdr}
objects:
  - {type: model, file: gone.glb}
  - {type: model, file: m.obj}
  - {type: model, file: m.gltf}`,
      "m.obj": obj("m.mtl"),
      "m.mtl": "newmtl a\nmap_Kd wood.png\nnewmtl unused\nmap_Kd spare.png",
      "m.gltf": triangle.gltf({ ...textured("https://example.com/t.png"), buffers: [{ uri: "m.bin" }] }),
    }),
  );
  expect(message).toMatch(/^5 files are missing/);
  for (const part of [
    /sky.hdr .*s.yaml:1/,
    /gone.glb .*s.yaml:3/,
    /wood.png .*m.mtl/,
    /m.bin/,
    /URLs are never opened/,
  ]) {
    expect(message).toMatch(part);
  }
});

describe("a model", () => {
  const withBuffer = (uri: string) => triangle.gltf({ buffers: [{ uri }] });
  const secret = { "secret.txt": "newmtl x\npassword: swordfish, and long enough to be a triangle" };

  test.each([
    ["a buffer", { "model/m.gltf": withBuffer("../secret.txt") }],
    ["an escaped buffer", { "model/m.gltf": withBuffer("%2e%2e%2fsecret.txt") }],
    ["an image", { "model/m.gltf": triangle.gltf(textured("../secret.txt")) }],
    ["an MTL file", { "model/m.obj": obj("..\\secret.txt") }],
    ["an MTL's image", { "model/m.obj": obj("m.mtl"), "model/m.mtl": "newmtl a\nmap_Kd ../secret.txt" }],
    [
      "a PLY's image",
      {
        "model/m.ply":
          "ply\nformat ascii 1.0\ncomment TextureFile ../secret.txt\nelement vertex 0\nproperty float s\nend_header\n",
      },
    ],
    ["a hidden file", { "m.gltf": withBuffer(".ssh/key"), ".ssh/key": secret["secret.txt"] }],
  ])("cannot take a private file as %s", async (_, files) => {
    const source = localSource(join(writeFiles({ ...files, ...secret }), Object.keys(files)[0]));
    const message = await refusal(inspectScene(source));
    expect(message).toContain("outside the model's folder");
    expect(message).not.toContain("swordfish");
  });

  test("cannot take one through a link", async () => {
    const folder = writeFiles({ "model/m.gltf": withBuffer("m.bin"), ...secret });
    symlinkSync(join(folder, "secret.txt"), join(folder, "model/m.bin"));
    expect(await refusal(inspectScene(localSource(join(folder, "model/m.gltf"))))).toContain("outside");
  });

  const inspectLinks = (model: string, buffer: string) => {
    const folder = writeFiles({ [model]: withBuffer("m.bin"), [buffer]: "0".repeat(64) });
    for (const [link, target] of [
      ["work/m.gltf", model],
      ["work/m.bin", buffer],
    ]) {
      mkdirSync(dirname(join(folder, link)), { recursive: true });
      symlinkSync(join(folder, target), join(folder, link));
    }
    return inspectScene(localSource(join(folder, "work/m.gltf")));
  };
  const annexed = (fanOut: string, key: string) => `work/.git/annex/objects/${fanOut}/MD5E-s9--${key}/MD5E-s9--${key}`;

  test.each([
    ["git-annex", annexed("Xk/9f", "1.gltf"), annexed("2p/Qm", "2.bin")],
    ["DVC", "work/.dvc/cache/files/md5/0a/1111", "work/.dvc/cache/files/md5/f3/2222"],
    ["Bazel", ".cache/bazel/out/m.gltf", ".cache/bazel/out/m.bin"],
  ])("loads from links into the store of %s", async (_, model, buffer) => {
    expect((await inspectLinks(model, buffer)).files.map(({ outside }) => outside)).toEqual([undefined, undefined]);
  });

  test.each([
    [annexed("Xk/9f", "1.gltf"), "work/.git/config"],
    [annexed("Xk/9f", "1.gltf"), annexed("2p/Qm", "2.bin").replace("work", "other")],
    ["work/.store/m", "secret.txt"],
    ["m", "secret.txt"],
    ["aa/m", "bb/secret.txt"],
    ["home/downloads/m", "home/papers/secret.txt"],
    ["store/m", "store/.ssh/key"],
  ])("that is a link to %s cannot take %s", async (model, buffer) => {
    expect(await refusal(inspectLinks(model, buffer))).toContain("outside");
  });

  test("may share images and MTL files with its neighbours", async () => {
    const files = {
      "model/m.obj": obj("../all.mtl"),
      "all.mtl": "# ok\nnewmtl a\nmap_Kd maps/t.png",
      "maps/t.png": image,
    };
    const scene = await openFromDisk(files);
    expect(scene.statistics.textures).toBe(1);
    expect(scene.files.filter(({ outside }) => outside).map(({ name }) => name)).toEqual([
      "../all.mtl",
      "../maps/t.png",
    ]);
  });

  test("cannot have an SVG decoded", async () => {
    const files = { "m.gltf": triangle.gltf(textured("t.png")), "t.png": '<svg width="1" height="1"/>' };
    expect(await refusal(open(files))).toContain("t.png is not a PNG, JPEG");
  });
});

test("a worker makes the same frame from the listed files, wherever the scene lay", async () => {
  const files = {
    "shots/s.json": { objects: [{ type: "model", file: "../models/m.obj" }] },
    "models/m.obj": obj("M.mtl"),
    "models/m.mtl": "newmtl a\nmap_Kd D:\\work\\Wood.png",
    "models/wood.png": image,
    "models/unrelated.png": image,
    "sky.hdr": hdr("-Y 1 +X 1", [128, 0, 0, 129]),
  };
  const [source, elsewhere] = [writeFiles(files), writeFiles(files)].map((folder) =>
    localSource(join(folder, "shots/s.json"), { environment: join(folder, "sky.hdr") }),
  );
  const names = (await inspectScene(source)).files.map(({ name }) => name);
  expect(names).toHaveLength(5);
  expect((await inspectScene(elsewhere)).files.map(({ name }) => name)).toEqual(names);
  expect(elsewhere.overrides).toEqual(source.overrides);

  const stored = await openScene({ ...source, files: storedFiles(names, (name) => source.files.read(name)) });
  expect(JSON.stringify(await stored.frame(1))).toBe(JSON.stringify(await (await openScene(source)).frame(1)));
});

test("a worker reads nothing but the job's files", async () => {
  const file = join(writeFiles({ "m.obj": TRIANGLE_OBJ }), "m.obj");
  expect(await refusal(open({ "s.json": { objects: [{ type: "model", file }] } }))).toContain("missing");
  expect(await refusal(open({ "s.json": {} }, { environment: file }))).toContain("does not exist");
});

test("a file that is absent, empty, of another kind or an LFS pointer is named", async () => {
  expect(await refusal(openScene(localSource("nowhere.glb")))).toBe("nowhere.glb does not exist.");
  expect(await refusal(open({ "m.stl": "" }))).toBe("m.stl is empty. The file is damaged: export it again.");
  expect(await refusal(open({ "m.fbx": "x" }))).toContain("neither a scene file");
  expect(await refusal(open({ "m.glb": "version https://git-lfs.github.com/spec/v1" }))).toContain("git lfs pull");
});

describe("a missing file", () => {
  test.each([
    ["an MTL's texture", { "m.obj": obj("m.mtl"), "m.mtl": "newmtl a\nmap_Kd gone.png\nbump gone.png" }],
    ["a glTF texture", { "m.gltf": triangle.gltf(textured("gone.png")) }],
    [
      "a scene's texture",
      { "s.yaml": "objects: [{type: quad, material: {type: pbr, color: {type: image, file: gone.png}}}]" },
    ],
    ["a scene's model", { "s.yaml": "objects: [{type: quad}, {type: model, file: gone.obj}]" }],
    ["an environment", { "s.yaml": "{objects: [{type: quad}], environment: {type: image, file: gone.hdr}}" }],
  ])("that is %s is refused, unless that is allowed", async (_, files) => {
    expect(await refusal(open(files))).toContain("--allow-missing");
    const { warnings, statistics } = await open(files, { allowMissing: true });
    expect(warnings).toEqual([expect.stringMatching(/^gone.* is missing/)]);
    expect(statistics.instances).toBe(1);
  });

  test("that holds the geometry is always refused", async () => {
    const files = { "m.gltf": triangle.gltf({ buffers: [{ uri: "gone.bin" }] }) };
    expect(await refusal(open(files, { allowMissing: true }))).not.toContain("--allow-missing");
  });

  test("that is an MTL gives way to the model's namesake, or to grey", async () => {
    expect((await open({ "m.obj": obj("old.mtl") })).warnings).toEqual([expect.stringContaining("plain grey")]);
    const renamed = await open({ "m.obj": obj("old.mtl"), "m.mtl": "newmtl a" });
    expect(renamed.warnings).toEqual([expect.stringContaining("m.mtl is used")]);
  });
});
