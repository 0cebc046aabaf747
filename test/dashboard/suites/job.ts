import { describe, expect, test } from "vitest";
import { isChromium, shownPixels } from "../browser.js";
import { BUCKET, button, download, eventually, farm, hasState, heldJob } from "../fixture.js";
import { open, page, paintedPixels, pixelsOf, relay, scene, seed, shows } from "../fixture.js";

describe("a job", () => {
  test("fills in bucket by bucket, and shows and downloads the pixels of a local render", async () => {
    const { id } = await heldJob(0);
    await open(id);
    await eventually(() => page.locator("path.running").first().getAttribute("d")).toContain("h16v16");
    expect(await paintedPixels()).toBe(0);
    relay.uploadsAllowed = 3;
    await eventually(paintedPixels).toBe(3 * BUCKET * BUCKET);
    await eventually(() => page.title()).toBe("25% scene.json · Rayfarm");
    relay.uploadsAllowed = Infinity;

    await farm.run("render", scene, "--size", "64x48", "--seed", String(seed), "-o", "local.png", "-o", "local.exr");
    const png = await farm.read("local.png");
    await eventually(async () => (await shownPixels(page)).rgba).toEqual(pixelsOf(png));
    expect(await download("PNG")).toEqual({ name: "scene.png", bytes: png });
    expect(await download("EXR")).toEqual({ name: "scene.exr", bytes: await farm.read("local.exr") });

    await button("Workers").click();
    await shows("easel 100%");
    await button("Cost").click();
    await page.locator(".stage").hover();
    await shows(/easel · 16 × 16 in/);
  });

  test("can be steered by keyboard", async () => {
    const { id } = await heldJob(1);
    await open(id);
    await button("Pause").press("Enter");
    await hasState("Paused");
    await page.keyboard.press("Enter");
    await hasState("Rendering");
    await page.getByLabel("Priority").press("End");
    await farm.jobWhen(id, (job) => job.priority === 100);
    await button("Cancel").press("Enter");
    await hasState("Cancelled");
    relay.uploadsAllowed = Infinity;
    await button("Retry").press("Enter");
    await hasState("Done");

    await button("Remove").press("Enter");
    await page.getByRole("dialog").press("Escape");
    await page.getByRole("dialog").waitFor({ state: "detached" });
    expect((await farm.client.jobs()).total).toBe(1);
    await button("Remove").press("Enter");
    await page.getByRole("dialog").getByRole("button", { name: "Remove" }).press("Enter");
    await shows("Nothing to render yet");
    await open(id);
    await shows("This job is not here");
  });

  test("zooms about the pointer, pans, and fetches finer pixels for a closer look", async () => {
    const { id } = await heldJob(1, {}, { width: 3200, height: 2000, samples: 1 });
    await open(id);
    const canvasWidth = () => page.locator(".stage canvas").getAttribute("width");
    await eventually(canvasWidth).toBe("800");
    const stage = async () => (await page.locator(".stage").boundingBox())!;
    const fitted = await stage();
    const [x, y] = [Math.round(fitted.x + fitted.width / 3), Math.round(fitted.y + fitted.height / 2)];
    if (isChromium) await page.mouse.dblclick(x, y);
    else
      await page.mouse.move(x, y).then(() => page.dispatchEvent(".viewport", "dblclick", { clientX: x, clientY: y }));
    await eventually(canvasWidth).toBe("1600");
    const near = await stage();
    expect(near.width).toBeCloseTo(2 * fitted.width, 0);
    expect(x - near.x).toBeCloseTo(2 * (x - fitted.x), 0);

    await page.mouse.down();
    await page.mouse.move(x - 50, y);
    await page.mouse.up();
    await eventually(async () => (await stage()).x).toBeCloseTo(near.x - 50, 0);
    await page.keyboard.press("0");
    await eventually(stage).toEqual(fitted);
  });

  test("of several frames plays, steps, and downloads the frame on show", async () => {
    const { id } = await heldJob(Infinity, { frames: [2, 4, 8], bucket: 64 });
    await open(id);
    await hasState("Done");
    await button("Frame 4").click();
    await page.keyboard.press(".");
    const png = await farm.result(id, { frame: 8, format: "png" });
    await eventually(async () => (await shownPixels(page)).rgba).toEqual(pixelsOf(png));
    await shows("Download frame 8");
    expect(await download("PNG")).toEqual({ name: "scene-0008.png", bytes: png });

    await button("Play").click();
    for (const frame of [2, 4]) {
      await page.waitForFunction(
        (text) => document.querySelector(".frame-number")!.textContent === text,
        `Frame ${frame}`,
      );
    }
    await button("Stop playing").click();
    await eventually(() => page.url()).toMatch(/frame=\d$/);
  });

  test("says which frames it has when the address names another", async () => {
    const { id } = await heldJob(0, { frames: [1, 2, 48] });
    for (const frame of ["99", "-1", "last"]) {
      await open(`${id}?frame=${frame}`);
      await shows(`This job has no frame ${frame}`);
      await shows("It has 3 frames, from 1 to 48.");
      expect(await page.locator(".stage").count()).toBe(0);
    }
    await button("Show the job").click();
    await page.getByRole("img", { name: /^Frame 1 of/ }).waitFor();
    await page.goto(`${farm.url}/#/nowhere`);
    await shows("There is no such page");
  });

  test("that is done takes more samples, tracing only those, and says what it takes of the disk", async () => {
    const { id } = await heldJob(Infinity, { bucket: 64 });
    await open(id);
    await button("More samples").click();
    expect(await page.getByRole("spinbutton").inputValue()).toBe("16");
    await page.keyboard.press("Enter");
    await eventually(() => page.url()).not.toContain(id);
    const more = await farm.jobWhen(page.url().split("/").at(-1)!, (job) => job.state === "done");
    expect(more.samplesTraced).toBe(64 * 48 * 12);
    await eventually(() => page.locator(".facts div", { hasText: "On disk" }).textContent()).toMatch(/\d KiB$/);
    await page.keyboard.press("w");
    await shows(/^\s*Frames [\d.]+ KiB/);
    await shows(/free of [\d.,]+ [MGT]iB/);
  });

  test("says which step it is in", async () => {
    relay.stall = /buckets\?.*kind=denoise/;
    await open((await heldJob(Infinity, { bucket: 32 }, { denoise: true })).id);
    await shows(/% · denoising/);
    expect(await page.getByRole("list", { name: "Steps" }).locator("li").allTextContents()).toEqual([
      "Tracing 100%",
      "Denoising 0%",
    ]);
  });
});
