import { createHash } from "node:crypto";
import { mkdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { NodeIO } from "@gltf-transform/core";
import { zipSync } from "fflate";
import { PNG } from "pngjs";
import { describe, expect, test } from "vitest";
import { glb, obj, torus } from "../../cli/models.js";
import { isChromium } from "../browser.js";
import { button, drop, dropFromDisk, eventually, expectQuestion } from "../fixture.js";
import { farm, names, page, relay, shows } from "../fixture.js";

type Files = Record<string, string | Uint8Array>;

const TEXTURE = PNG.sync.write(new PNG({ width: 1, height: 1 }));
const MTL = "newmtl wood\nmap_Kd C:\\Users\\ann\\Red Wood.PNG\n";
const OBJ_FILES = {
  "ring.obj": "mtllib Ring.mtl\nusemtl wood\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n",
  "ring.mtl": MTL,
  "textures/red wood.png": TEXTURE,
};

async function gltfFiles(): Promise<Files> {
  const io = new NodeIO();
  const { json, resources } = await io.writeJSON(await io.readBinary(await glb(torus(50))));
  json.buffers![0].uri = "caf%C3%A9%20data.bin";
  return { "ring.gltf": JSON.stringify(json), "café data.bin": Object.values(resources)[0] };
}

const within = (folder: string, files: Files): Files =>
  Object.fromEntries(Object.entries(files).map(([name, content]) => [`${folder}/${name}`, content]));

const zipOf = (files: Files) =>
  zipSync(Object.fromEntries(Object.entries(files).map(([name, content]) => [name, Buffer.from(content)])));

async function writeFolder(folder: string, files: Files) {
  for (const [name, content] of Object.entries(within(folder, files))) {
    await mkdir(dirname(join(farm.folder, name)), { recursive: true });
    await farm.write(name, content);
  }
  return join(farm.folder, folder);
}

/** Waits for the page to open the job. */
async function idOf(name: string) {
  await page.getByRole("heading", { name, level: 1 }).waitFor();
  return page.url().split("/").at(-1)!;
}

/** It must open with nothing missing. Then it is removed. */
async function expectOnlyJob(name: string) {
  const { id, error, warnings } = await farm.jobWhen(await idOf(name), (job) => job.settings ?? job.error);
  expect([error, warnings, (await farm.client.jobs()).total]).toEqual([null, [], 1]);
  await farm.client.remove(id);
  await shows("This job is not here");
}

describe("submitting", () => {
  test("a chosen GLB is rendered with the dialog's settings", async () => {
    relay.uploadsAllowed = 0;
    await page.keyboard.press("n");
    await page.getByLabel("Size").selectOption("640 × 360");
    await page.getByLabel("Background").selectOption("Transparent");
    const [chooser] = await Promise.all([page.waitForEvent("filechooser"), button("Choose files…").click()]);
    await chooser.setFiles(await farm.write("ring.glb", await glb(torus(50))));
    await page.getByRole("heading", { name: "ring.glb" }).waitFor();
    await shows("640 × 360");
    const [{ settings }] = (await farm.client.jobs()).jobs;
    expect(settings?.render).toMatchObject({ width: 640, height: 360, transparent: true });
  });

  test("a dropped GLB is rendered, over a coarse preview", async () => {
    relay.uploadsAllowed = 0;
    await drop({ "Ring.GLB": await glb(torus(50)) });
    const alphaOfPreview = () =>
      page.locator(".underlay img").evaluate((image: HTMLImageElement) => {
        const context = new OffscreenCanvas(1, 1).getContext("2d")!;
        context.drawImage(image, 0, 0);
        return context.getImageData(0, 0, 1, 1).data[3];
      });
    await page.locator(".underlay img[data-state=loaded]").waitFor();
    relay.uploadsAllowed = 4;
    await eventually(alphaOfPreview).toBe(255);
    expect((await farm.client.jobs()).jobs[0].progress).toBeLessThan(1);
  });

  test("a model or a scene with its files, loose or zipped, is one job that has them all", async () => {
    relay.uploadsAllowed = 0;
    const gltf = await gltfFiles();
    const zipped = zipOf({ ...within("ring", OBJ_FILES), "__MACOSX/ring/._ring.obj": "", "about.json": "{}" });
    const drops = {
      "ring.gltf": gltf,
      "ring.obj": { "ring.obj": OBJ_FILES["ring.obj"], "ring.mtl": MTL, "red wood.png": TEXTURE },
      "shot.yaml": { "shot.yaml": "objects: [{ type: model, file: ring.gltf }]", ...gltf },
      "Download.zip/source/ring/scene.obj": {
        "Download.zip": zipOf({ "source/inner.zip": zipOf(within("ring", { "scene.obj": obj(torus(50)) })) }),
      },
      "ring.obj ": { "ring.zip": zipped },
    };
    for (const [name, files] of Object.entries(drops)) {
      await drop(files);
      await expectOnlyJob(name.trim());
    }
  });

  // Only Chromium can be driven to pick a folder, or to drag one from the disk.
  test.runIf(isChromium)(
    "a folder is one job, and files that its model does not name stay where they are",
    async () => {
      relay.uploadsAllowed = 0;
      const folder = await writeFolder("ring", { ...OBJ_FILES, "ring.blend": "BLENDER", "diary.txt": "private" });
      await page.keyboard.press("n");
      const [chooser] = await Promise.all([page.waitForEvent("filechooser"), button("Choose a folder…").click()]);
      await chooser.setFiles(folder);
      await farm.jobWhen(await idOf("ring.obj"), (job) => job.settings);
      const assets = ["private", MTL].map((text) => ({
        hash: createHash("sha256").update(text).digest("hex"),
        bytes: 1,
      }));
      expect(await farm.client.missingAssets(assets)).toEqual([assets[0].hash]);
      await expectOnlyJob("ring.obj");
    },
  );

  test.runIf(isChromium)("a dropped folder of several models asks which", async () => {
    relay.uploadsAllowed = 0;
    const clutter = Object.fromEntries(Array.from({ length: 120 }, (_, i) => [`${i}.txt`, ""]));
    await dropFromDisk(await writeFolder("shop", { ...clutter, ...within("a", await gltfFiles()), ...OBJ_FILES }));
    await page.getByLabel("Model or scene").selectOption("shop/ring.obj");
    await button("Render").click();
    await expectOnlyJob("ring.obj");
  });

  test("several loose models are a job each", async () => {
    relay.uploadsAllowed = 0;
    await drop({ "a.glb": await glb(torus(50)), ...(await gltfFiles()) });
    await eventually(names).toEqual(["a.glb", "ring.gltf"]);
  });

  test("a damaged GLB says to export it again, and offers no Retry", async () => {
    const whole = Buffer.from(await glb(torus(50)));
    for (const [name, bytes] of [
      ["short.glb", whole.subarray(0, 100)],
      ["holed.glb", Buffer.from(whole).fill(0, 30, 60)],
    ] as const) {
      await drop({ [name]: bytes });
      await shows(new RegExp(`${name}: .*damaged: export it again`));
      expect(await button("Retry").count()).toBe(0);
    }
    await page.keyboard.press("q");
    await eventually(() => button("Remove").count()).toBe(2);
    expect(await button("Retry").count()).toBe(0);
  });

  test("what is no model gets the reason, and a .blend points to the extension", async () => {
    await drop({ "notes.pdf": "%PDF" });
    await shows("notes.pdf is not a model or a scene file.");
    await drop({ "notes.zip": zipOf({ "notes.pdf": "%PDF" }) });
    await shows("notes.zip holds no model or scene file.");
    await drop({ "short.zip": zipOf(OBJ_FILES).subarray(0, 200) });
    await shows("short.zip cannot be unpacked");
    await drop({ "my shot.blend": "BLENDER" });
    await shows("rayfarm addon -o rayfarm.zip");
    await shows("rayfarm submit './my shot.blend'");
    expect((await farm.client.jobs()).total).toBe(0);
  });

  test("leaving during an upload asks first, and only then", async () => {
    relay.uploadsAllowed = 0;
    let release = () => {};
    const released = new Promise<void>((resolve) => (release = resolve));
    await page.route(/\/assets\/missing/, (route) => released.then(() => route.continue()));
    await drop({ "ring.glb": await glb(torus(50)) });
    await shows("Uploading ring.glb");
    await button("Sign out").click();
    await button("Keep it").click();
    const question = expectQuestion();
    await page.evaluate(() => void setTimeout(() => location.reload()));
    expect(await question).toBe("beforeunload");
    release();
    await page.getByRole("heading", { name: "ring.glb" }).waitFor();
    await page.reload();
  });
});
