import { expect, test } from "vitest";
import { areasOf, firstFrame, meshOf, near, open, pbrOf, png, refusal, TRIANGLE_OBJ } from "../../testing/scenes.js";

const obj = (text: string) => firstFrame({ "m.obj": text });

async function material(statements: string) {
  const files = {
    "m.obj": `mtllib m.mtl\nusemtl Material #1\n${TRIANGLE_OBJ}`,
    "m.mtl": `newmtl Material #1\n${statements}`,
  };
  return pbrOf(await firstFrame({ ...files, "t.png": await png([9, 9, 9]) }));
}

test.each([
  ["a byte-order mark and CRLF", "\ufeffv 0 0 0\r\nv 1 0 0\r\nv 0 1 0\r\nf 1 2 3\r\n"],
  ["CR alone", "v 0 0 0\rv 1 0 0\rv 0 1 0\rf 1 2 3"],
  [
    "tabs, comments and other statements",
    "# x\n\to a\n v\t0 0 0 # o\nv +1. -0 0e0 1\nv .0 1.0000000000000000E+00 0\nl 1 2\nf 1 2 3 #",
  ],
  ["continued lines", "v 0 0 \\\r\n 0\nv 1 0 0\nv 0 1 0\nf 1 \\\n2 3"],
  ["negative indices", "v 9 9 9\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf -3 -2 -1"],
  ["indices of items that it lacks", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1/1/1 2// 3/3"],
])("an OBJ with %s gives the clean mesh", async (_, text) => {
  expect(meshOf(await obj(text))).toEqual(meshOf(await obj(TRIANGLE_OBJ)));
});

test.each([
  [
    "an L",
    [
      [0, 0],
      [2, 0],
      [2, 1],
      [1, 1],
      [1, 2],
      [0, 2],
    ],
    3,
  ],
  [
    "a dart",
    [
      [0, 0],
      [2, 1],
      [4, 0],
      [2, 3],
    ],
    4,
  ],
])("%s keeps its notch and its winding, whichever corner comes first", async (_, corners, area) => {
  const vertices = corners.map(([x, z]) => `v ${x} 7 ${z}\n`).join("");
  for (let first = 0; first < corners.length; first++) {
    for (const sign of [1, -1]) {
      const order = corners.map((_, i) => ((first + sign * i + corners.length) % corners.length) + 1);
      const areas = areasOf((await obj(`${vertices}f ${order.join(" ")}`)).instances[0]).map(([, y]) => -sign * y);
      expect(Math.min(...areas)).toBeGreaterThanOrEqual(0);
      expect(areas.reduce((a, b) => a + b)).toBe(area);
    }
  }
});

test("smoothing groups share normals, and other faces stay flat", async () => {
  const roof = "v 0 0 0\nv 0 0 1\nv 1 -1 0\nv -1 -1 0\n";
  expect(meshOf(await obj(`${roof}s off\nf 1 2 3\nf 2 1 4`)).normals).toBeUndefined();
  expect(Array.from(meshOf(await obj(`${roof}s 1\nf 1 2 3\nf 2 1 4`)).normals!.slice(0, 3))).toEqual([0, 1, 0]);
  expect(meshOf(await obj(`${roof}s 1\nf 1 2 3\ns 2\nf 2 1 4`)).normals![0]).toEqual(near(Math.SQRT1_2));
});

test("v runs from an image's top, and vertex colours are sRGB", async () => {
  const mesh = meshOf(await obj("v 0 0 0 1 0.5 0\nv 1 0 0\nv 0 1 0\nvt 0.25 0.125\nf 1/1 2/1 3/1"));
  expect(Array.from(mesh.uv0!.slice(0, 2))).toEqual([0.25, 0.875]);
  expect(Array.from(mesh.colors!.slice(0, 8))).toEqual(near([1, 0.214041, 0, 1, 1, 1, 1, 1]));
});

test("NaN corners drop their triangles with a warning, and NaN normals become zero", async () => {
  const scene = await open({
    "m.obj": `${TRIANGLE_OBJ}v nan 0 0\nvn -1.#IND00 0 0\nf 1//1 2//1 4//1\nf 1//1 1//1 1//1`,
  });
  const mesh = meshOf(await scene.frame(1));
  expect(mesh.indices).toHaveLength(6);
  expect([...mesh.positions, ...mesh.normals!].every(Number.isFinite)).toBe(true);
  expect(scene.warnings).toEqual(["m.obj: triangles whose corners are NaN or infinite are left out."]);
});

test.each([
  ["v 0 0 0\nv 1,5,0", 'm.obj:2: "1,5,0" should be a number. Put spaces'],
  ["v 0 0 0\r\n\r\nf 1 2 3", "m.obj:3: the face uses v 2, but there are 1"],
  ["v 0 0 0\nv 1 0", "m.obj:2: a number is missing"],
  [`${TRIANGLE_OBJ}f 1 2`, "m.obj:5: the last face is cut short"],
  ["v 0 0 0", "m.obj has no triangles"],
])("%j is refused", async (text, message) => expect(await refusal(obj(text))).toContain(message));

test.each([
  ["d 1\nTr 0", undefined],
  ["Tr 1\nd 1", undefined],
  ["Tr 1", undefined],
  ["d 0.25\nTr 0", 0.25],
  ["Tr 0.25", 0.75],
  ["d 0", undefined],
  ["illum 4\nTf 1 1 1", undefined],
  ["illum 4\nTf 0.25 0.25 0.25", 0.25],
  ["map_Kd t.png\nmap_d t.png", undefined],
])("MTL %j has the opacity %s", async (text, alpha) => expect((await material(text)).opacity?.alpha.value).toBe(alpha));

test.each([
  ["Kd 0.1 0.2 0.3\nKs 0 0 0", { color: { value: [0.1, 0.2, 0.3] }, specular: { value: 0 } }],
  ["KD 0.5\nNs 250\nNi 1.45", { color: { value: [0.5, 0.5, 0.5] }, roughness: { value: 0.5 }, ior: 1.45 }],
  ["Kd 0 0 0\nmap_Kd t.png", { color: { value: [1, 1, 1], texture: { srgb: true } } }],
  [
    "map_Kd -o 0.5 0.25 -s 2 3 -clamp on t.png",
    { color: { texture: { uvTransform: [2, 0, 0.5, 0, 3, -2.25], wrapU: "clamp" } } },
  ],
  [
    "bump t.png -bm 3\nmap_Kd t.png -s 2 2 1",
    { normalMap: { scale: 3 }, color: { texture: { uvTransform: [2, 0, 0, 0, 2, -1] } } },
  ],
  ["map_Pr -imfchan g t.png\nmap_Pm t.png -imfchan b", { roughness: { channel: 1 }, metallic: { channel: 2 } }],
  ["Kd 0,5 0,25 0\nNs -nan(ind)", { color: { value: [0.5, 0.25, 0] }, roughness: { value: 0.5 } }],
  ["Kd 255 51 0", { color: { value: [1, 0.2, 0] } }],
  ["Kd 0 0 0\nTf 0.1 0.9 0.1\nillum 7", { color: { value: [0.1, 0.9, 0.1] }, volume: {} }],
  ["Tf 0.9 0.1 0.1\nillum 4", { color: { value: [0.9, 0.1, 0.1] }, transmission: { value: 1 } }],
  ["Ke 17 12 4", { emission: { value: [17, 12, 4] } }],
  [
    "Pr 0.2\nPm 1\nmap_Bump -bm 2 t.png",
    { roughness: { value: 0.2 }, metallic: { value: 1 }, normalMap: { scale: 2 } },
  ],
  ["map_d t.png", { opacity: { alpha: { channel: 0 } } }],
  ["Kd 0.01 0.01 0.01\nKs 0.9 0.9 0.9\nillum 5", { metallic: { value: 1 }, color: { value: [0.9, 0.9, 0.9] } }],
  ["Kd 0 0 0\nNi 1.33\nillum 7", { transmission: { value: 1 }, ior: 1.33, color: { value: [1, 1, 1] } }],
])("MTL %j", async (text, expected) => expect(await material(text)).toMatchObject(expected));

test("a material that no library defines gets a warning, and an override needs no library", async () => {
  expect((await open({ "m.obj": `usemtl oak\n${TRIANGLE_OBJ}` })).warnings[0]).toContain('defines "oak"');
  const objects = [{ type: "model", file: "m.obj", material: { type: "metal" } }];
  const frame = await firstFrame({ "s.json": { objects }, "m.obj": `mtllib gone.mtl\n${TRIANGLE_OBJ}` });
  expect(frame.instances[0].parts[0].material.type).toBe("metal");
});

test.each([
  ["# Blender 4.2 MTL File: 'None'", 0.75],
  ["# Another program", 0],
])("under the heading %s, illum 3 with Ka 0.75 has metalness %d", async (heading, metallic) => {
  const mtl = `${heading}\nnewmtl gold\nKa 0.75 0.75 0.75\nKd 1 0.7 0.2\nKs 0.5 0.5 0.5\nillum 3\n`;
  const frame = await firstFrame({ "m.obj": `mtllib m.mtl\nusemtl gold\n${TRIANGLE_OBJ}`, "m.mtl": mtl });
  expect(pbrOf(frame)).toMatchObject({ metallic: { value: metallic }, color: { value: [1, 0.7, 0.2] } });
});

test("a file from Blender that stops in mid-line gets a warning", async () => {
  const whole = `# Blender 4.2\n${TRIANGLE_OBJ}v 1 1 0\nf 1 2 4 3\n`;
  expect((await open({ "m.obj": whole })).warnings).toEqual([]);
  expect((await open({ "m.obj": whole.slice(0, -3) })).warnings).toEqual([expect.stringContaining("cut short")]);
});
