import { decodeLive, encodeLive } from "@rayfarm/protocol";
import { describe, expect, test } from "vitest";
import { shownPixels } from "../browser.js";
import { button, eventually, farm, hasState, heldJob } from "../fixture.js";
import { open, page, pixelsOf, relay, screenPixel, seed, shows } from "../fixture.js";

describe("the viewer", () => {
  test("shows nothing through a transparent frame's buckets, and no other frame where it has none", async () => {
    // A ball fills the view in frame 1, and has left it in frame 2.
    const keyframes = [
      { frame: 1, translate: [0, 0, 0] },
      { frame: 2, translate: [99, 0, 0] },
    ];
    const leaving = await farm.write("leaving.json", {
      render: { width: 64, height: 32, samples: 1, transparent: true },
      camera: { position: [0, 0, 1.2], lookAt: [0, 0, 0] },
      objects: [{ type: "sphere", keyframes, material: { type: "lambertian", color: "#ff0000" } }],
    });
    relay.stall = /buckets\?(?=.*frame=3&)|buckets\?(?=.*frame=2&)(?=.*x=32)/;
    const { id } = await farm.submit(leaving, {}, { frames: [1, 2, 3], bucket: 32 });
    await farm.jobWhen(id, (job) => job.progress >= 0.5);
    await open(`${id}?frame=1`);
    const redness = async (x: number) => screenPixel(x, 0.1).then(([red, green]) => red - green);
    await eventually(() => redness(0.25)).toBeGreaterThan(50);

    await button("Frame 2").click();
    await page.locator(".underlay img[src*='frame=2'][data-state=loaded]").waitFor();
    expect([await redness(0.25), await redness(0.75)]).toEqual([0, 0]);
    // A stale thumbnail or a coarse preview must not show through either.
    await page.locator(".underlay").evaluate((underlay) => (underlay.style.background = "red"));
    await eventually(() => redness(0.25)).toBe(0);
    expect(await redness(0.75)).toBe(255);

    await button("Frame 3").click();
    await shows("Frame 3 is not rendered yet");
    expect(await redness(0.25)).toBe(0);
  });

  test("follows a quick animation in whole frames, each under its own number", async () => {
    const frames = Array.from({ length: 8 }, (_, i) => i + 1);
    const { id } = await heldJob(0, { frames, bucket: 64 });
    await open(id);
    await shows("Frame 1 is not rendered yet");
    // With this timer stopped, no frame lasts long enough to be watched, however slow this machine is.
    await page.evaluate(() => {
      const later = window.setTimeout;
      Object.assign(window, { setTimeout: (run: () => void, ms: number) => (ms === 1500 ? 0 : later(run, ms)) });
    });
    relay.stall = /buckets\?.*frame=[5-8]&/;
    relay.uploadsAllowed = Infinity;
    await farm.jobWhen(id, (job) => job.coverFrame === 5);
    await eventually(() => page.locator(".frame-number").textContent()).toBe("Frame 4");
    const png = await farm.fetch(`/api/v1/jobs/${id}/frames/4/picture`);
    const pixels = pixelsOf(Buffer.from(await png.arrayBuffer()));
    await eventually(async () => (await shownPixels(page)).rgba).toEqual(pixels);
  });

  test("gives a worker one colour in every frame, and keeps no figures of the frame before", async () => {
    const { id } = await heldJob(Infinity, { frames: [1, 2], bucket: 32 });
    // One real worker serves, under two names that take turns to come first.
    await page.route(/\/live\?/, async (route) => {
      const url = new URL(route.request().url());
      const { buckets, ...header } = decodeLive(
        new Uint8Array(await (await farm.fetch(url.pathname + url.search)).arrayBuffer()),
      );
      const turn = Number(url.pathname.includes("/frames/2/"));
      const named = buckets.map((bucket, i) => ({ ...bucket, rgba: undefined, worker: ["ada", "bo"][(i + turn) % 2] }));
      const patches = buckets.map(({ rgba }) => Uint8Array.from(rgba));
      await route.fulfill({ body: Buffer.from(encodeLive({ ...header, buckets: named }, patches)) });
    });
    await farm.result(id);
    await page.setViewportSize({ width: 360, height: 700 });
    await open(`${id}?overlay=workers&frame=1`);
    const colors = () =>
      Promise.all(
        ["ada", "bo"].map((hasText) => page.locator(".legend span", { hasText }).locator("i").getAttribute("style")),
      );
    const before = await colors();
    expect(before[0]).not.toBe(before[1]);
    const { x, y } = (await page.locator(".stage").boundingBox())!;
    await page
      .locator(".viewport")
      .dispatchEvent("pointermove", { pointerType: "touch", clientX: x + 9, clientY: y + 9 });
    await shows(/32 × 32 in/);
    await page.keyboard.press(".");
    await shows("Download frame 2");
    expect(await colors()).toEqual(before);
    expect(await page.getByText(/32 × 32 in/).count()).toBe(0);
  });

  test("shows a frame that the farm had from another job, as does its card", async () => {
    await farm.result((await heldJob(Infinity, { bucket: 64 }, { passes: true })).id);
    const { id } = await heldJob(0, {}, { seed, passes: true, exposure: 1 });
    const png = await farm.result(id, { format: "png" });
    await eventually(() => page.locator(".card img[data-state=loaded]").count()).toBe(2);
    await open(id);
    await eventually(async () => (await shownPixels(page)).rgba).toEqual(pixelsOf(png));
    expect(await page.getByText("Not rendered").count()).toBe(0);
  });

  test("shows each pass", async () => {
    const { id } = await heldJob(Infinity, {}, { passes: true });
    await open(id);
    const floorIn = async (row: number) => (await shownPixels(page)).rgba.slice(4 * 64 * row + 128).slice(0, 4);
    const pass = page.getByLabel("Pass", { exact: true });
    await pass.selectOption("Albedo");
    // The floor's 0.6, in sRGB.
    await eventually(() => floorIn(47)).toEqual([203, 203, 203, 255]);
    await pass.selectOption("Normal");
    await eventually(() => floorIn(47)).toEqual([128, 255, 128, 255]);
    await pass.selectOption("Depth");
    await shows("from the camera");
    await hasState("Done");
    await eventually(() => floorIn(0)).toEqual([0, 0, 0, 255]);
    await eventually(async () => (await floorIn(47))[0]).toBeGreaterThan(230);
    expect((await floorIn(38))[0]).toBeLessThan((await floorIn(47))[0]);
    await pass.selectOption("Samples");
    await eventually(() => floorIn(47)).toEqual([255, 255, 255, 255]);
    await open(`${id}?pass=smell`);
    await shows("This job has no such pass");
    expect((await farm.fetch(`/api/v1/jobs/${id}/frames/1/live?pass=smell`)).status).toBe(404);
  });
});
