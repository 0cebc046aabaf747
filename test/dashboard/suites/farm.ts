import { describe, expect, test } from "vitest";
import { glb, torus } from "../../cli/models.js";
import { until } from "../../farm/service.js";
import { isChromium, shownPixels } from "../browser.js";
import { BUCKET, button, context, drop, eventually, farm, hasState } from "../fixture.js";
import { heldJob, open, page, paintedPixels, pixelsOf, relay, setHidden, shows } from "../fixture.js";

describe("the farm", () => {
  test("a worker shows as it joins, with its restarts, and can be drained", async () => {
    await page.keyboard.press("w");
    await page.getByRole("img", { name: /^Throughput/ }).waitFor();
    await (await farm.startWorker({ name: "spare" })).kill();
    const worker = await farm.startWorker({ name: "spare" });
    await page.getByText("1 restart in 10 min").last().click();
    await page.getByRole("listitem").filter({ hasText: "Restarted" }).waitFor();
    await eventually(() => page.getByRole("rowheader").allTextContents()).toEqual(["spare", "easel"]);
    await button("Drain spare").click();
    await button("Drain").click();
    expect(await worker.exited).toBe(0);
    await eventually(() => page.getByRole("rowheader").allTextContents()).toEqual(["easel"]);
  });

  // Firefox cannot be told what the system prefers.
  test.runIf(isChromium)("the theme follows the system until one is chosen", async () => {
    const background = () => page.evaluate(() => getComputedStyle(document.documentElement).backgroundColor);
    const light = await background();
    await page.emulateMedia({ colorScheme: "dark" });
    const dark = await background();
    expect(dark).not.toBe(light);
    await page.emulateMedia({ colorScheme: "light" });
    await page.getByRole("button", { name: /^Theme/ }).click();
    await page.reload();
    await eventually(background).toBe(dark);
  });

  test("an outage shows in view on a phone, and leaves nothing stale", async () => {
    const { id } = await heldJob(3);
    await until("the worker to be full", () => relay.uploadsWaiting === 3);
    const waiting = await heldJob(relay.uploadsAllowed, { priority: 10 });
    const watcher = await context.newPage();
    await watcher.goto(`${farm.url}/#/jobs/${id}`);
    await eventually(async () => (await shownPixels(watcher)).rgba.some(Boolean)).toBe(true);
    await page.bringToFront();
    await page.setViewportSize({ width: 360, height: 400 });
    await shows("Jobs of a higher priority come first.");
    await page.evaluate(() => scrollTo(0, 300));

    await farm.coordinator.kill();
    await shows("The coordinator does not answer. Its jobs are safe");
    expect((await page.locator(".banner").boundingBox())!.y).toBe(0);
    expect(await page.locator(".trouble").count()).toBe(0);
    await button("Pause").first().click();
    await page.getByRole("alert").waitFor();

    await farm.startCoordinator();
    await eventually(() => page.locator(".banner, .notice").count()).toBe(0);
    await farm.client.remove(waiting.id);
    relay.uploadsAllowed = Infinity;
    const png = await farm.result(id, { format: "png" });
    await watcher.bringToFront();
    await eventually(async () => (await shownPixels(watcher)).rgba).toEqual(pixelsOf(png));
    await watcher.close();
  });

  test("while it is down, a download gets a message and an upload waits", async () => {
    await open((await heldJob(Infinity, { bucket: 64 })).id);
    await hasState("Done");
    const saved: string[] = [];
    page.on("download", (file) => saved.push(file.suggestedFilename()));
    await page.getByRole("link", { name: "PNG", exact: true }).waitFor();
    relay.uploadsAllowed = 0;
    await farm.coordinator.kill();
    await page.getByRole("link", { name: "PNG", exact: true }).click();
    await shows("scene.png was not downloaded. The coordinator does not answer.");
    await drop({ "ring.glb": await glb(torus(50)) });
    await shows("Waiting to upload ring.glb");
    await farm.startCoordinator();
    await page.getByRole("heading", { name: "ring.glb" }).waitFor();
    expect([await page.locator(".banner, .notice").count(), saved]).toEqual([0, []]);
  });

  test("a hidden tab holds no stream, keeps its title current, and catches up when it is shown", async () => {
    await page.addInitScript(() => {
      const [fetch, setTimeout] = [window.fetch.bind(window), window.setTimeout.bind(window)];
      const streams: AbortSignal[] = [];
      Object.assign(window, {
        streams,
        fetch: (path: string, init: RequestInit) => (
          path.includes("/events") && streams.push(init.signal!),
          fetch(path, init)
        ),
        // Twenty seconds between polls would make a slow test.
        setTimeout: (run: () => void, ms: number) => setTimeout(run, ms === 20_000 ? 300 : ms),
      });
    });
    await page.reload();
    const { id } = await heldJob(3);
    await open(id);
    await eventually(paintedPixels).toBe(3 * BUCKET * BUCKET);
    await setHidden(true);
    relay.uploadsAllowed = 3;
    await eventually(() => page.title()).toBe("50% scene.json · Rayfarm");
    relay.uploadsAllowed = Infinity;
    await eventually(() => page.title()).toBe("(done) scene.json · Rayfarm");
    expect(await page.evaluate("streams.map((signal) => signal.aborted)")).toEqual([true]);
    await setHidden(false);
    await eventually(paintedPixels).toBe(64 * 48);
    expect(await page.evaluate("streams.map((signal) => signal.aborted)")).toEqual([true, false]);
  });
});
