import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { describe, expect, test } from "vitest";
import { glb, torus } from "../cli/models.js";
import { until } from "../farm/service.js";
import { shownPixels } from "./browser.js";
import { BUCKET, button, context, drop, eventually, farm, hasState } from "./fixture.js";
import { heldJob, names, open, page, paintedPixels, pixelsOf, relay, shows } from "./fixture.js";

describe("signing in", () => {
  test("the link leaves no token behind, and the form takes only the user token", async () => {
    await shows("Nothing to render yet");
    expect(page.url()).toBe(`${farm.url}/#/`);
    expect(JSON.stringify(await context.storageState())).not.toContain(farm.token);

    await button("Sign out").click();
    await page.getByLabel("User token").fill(farm.workerToken);
    await page.keyboard.press("Enter");
    await shows("That is not this farm's user token.");
    await page.getByLabel("User token").fill(` ${farm.token} `);
    await page.keyboard.press("Enter");
    await shows("Nothing to render yet");
  });

  test("a site on another port can neither act nor look through the signed-in browser", async () => {
    const { id } = await heldJob(1);
    await farm.jobWhen(id, (job) => job.progress > 0);
    const job = `${farm.url}/api/v1/jobs/${id}`;
    const site = createServer((_request, reply) => {
      reply
        .setHeader("content-type", "text/html")
        .end(`<form method="post" action="${job}/cancel"><button>Go</button>`);
    });
    await once(site.listen(0, "127.0.0.1"), "listening");
    const other = await context.newPage();
    try {
      await other.goto(`http://127.0.0.1:${(site.address() as AddressInfo).port}`);
      const outcomes = await other.evaluate(async (job) => {
        const credentials = "include";
        const tries = await Promise.allSettled([
          fetch(job, { credentials }),
          fetch(job, { credentials, method: "DELETE" }),
          fetch(`${job}/cancel`, { credentials, method: "POST", headers: { "x-rayfarm": "1" } }),
          fetch(`${job}/cancel`, { credentials, method: "POST", mode: "no-cors" }),
          Object.assign(new Image(), { src: `${job}/thumbnail` }).decode(),
        ]);
        return tries.map(({ status }) => status);
      }, job);
      expect(outcomes).toEqual(Array(5).fill("rejected"));
      await other.click("button");
      await other.getByText("Only the farm's own pages may use its sign-in.").waitFor();
    } finally {
      await other.close();
      site.close();
    }
    expect((await farm.client.job(id)).state).toBe("rendering");
    await button("Cancel").click();
    await hasState("Cancelled");
  });
});

describe("submitting", () => {
  test("a chosen GLB is rendered with the dialog's settings", async () => {
    relay.uploadsAllowed = 0;
    await page.keyboard.press("n");
    await page.getByLabel("Size").selectOption("640 × 360");
    await page.getByLabel("Background").selectOption("Transparent");
    const [chooser] = await Promise.all([page.waitForEvent("filechooser"), button("Choose a file…").click()]);
    await chooser.setFiles(await farm.write("ring.glb", await glb(torus(50))));
    await page.getByRole("heading", { name: "ring.glb" }).waitFor();
    await shows("640 × 360");
    const [{ settings }] = (await farm.client.jobs()).jobs;
    expect(settings?.render).toMatchObject({ width: 640, height: 360, transparent: true });
  });

  test("a dropped GLB is rendered, over a coarse preview", async () => {
    relay.uploadsAllowed = 0;
    await drop("Ring.GLB", await glb(torus(50)));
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

  test("a file that cannot be rendered gets the reason", async () => {
    await drop("notes.pdf", Buffer.from("%PDF"));
    await shows("notes.pdf is not a model or a scene file.");
    await drop("short.glb", (await glb(torus(50))).subarray(0, 100));
    await hasState("Failed");
    await shows(/short\.glb: .*cut short/);
  });
});

describe("the queue", () => {
  test("sorts, filters and searches as jobs change, and says why one waits", async () => {
    const first = await heldJob(0, { name: "first" });
    await until("the worker to be full", () => relay.uploadsWaiting === 3);
    const second = await heldJob(0, { name: "second", priority: 10 });
    await eventually(names).toEqual(["first", "second"]);
    await shows("Jobs of a higher priority come first.");
    await farm.client.setPriority(second.id, 90);
    await eventually(names).toEqual(["second", "first"]);

    await page.keyboard.press("/");
    await page.keyboard.type("SEC");
    await eventually(names).toEqual(["second"]);
    await page.getByRole("searchbox").clear();
    await farm.client.act(first.id, "pause");
    await button("Paused 1").click();
    await eventually(names).toEqual(["first"]);
    await button("Resume").click();
    await shows("No jobs match");
  });

  test("shows an animation's unfinished frame over the one before", async () => {
    // A worker's uploads overlap, so either frame could arrive first.
    relay.stall = /buckets\?.*frame=2&/;
    const { id } = await heldJob(Infinity, { frames: [1, 2], bucket: 64 });
    await farm.jobWhen(id, (job) => job.framesDone === 1);
    const ghost = page.locator(".card .ghost img[data-state=loaded]");
    expect(await ghost.getAttribute("src")).toContain("frame=1");
  });

  test("holds one page of a long queue", async () => {
    await page.goto("about:blank");
    for (let count = 0; count < 62; count++) await heldJob(0);
    await page.goto(farm.url);
    await shows("1–60 of 62");
    expect(await names()).toHaveLength(60);
    await button("Next page").click();
    await eventually(names).toHaveLength(2);
  });

  test("shows a job named <script> as text in every view, and each view fits a phone", async () => {
    const name = `<script>alert(1)</script><img src=x onerror=alert(2)>${"long".repeat(30)}`;
    const { id } = await heldJob(1, { name });
    await page.setViewportSize({ width: 360, height: 700 });
    for (const view of ["", `jobs/${id}`, "workers"]) {
      await page.goto(`${farm.url}/#/${view}`);
      await page.locator(view === "" ? "h3" : view === "workers" ? "td" : "h1", { hasText: name }).waitFor();
      expect(await page.locator("body script, img[onerror]").count()).toBe(0);
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
    }
  });
});

describe("the farm", () => {
  test("the page picks up again after the coordinator is killed", async () => {
    const { id } = await heldJob(3);
    await open(id);
    await eventually(paintedPixels).toBe(3 * BUCKET * BUCKET);
    await farm.coordinator.kill();
    await shows("The coordinator does not answer.");
    await farm.startCoordinator();
    relay.uploadsAllowed = Infinity;
    await hasState("Done");
    const png = await farm.result(id, { format: "png" });
    await eventually(async () => (await shownPixels(page)).rgba).toEqual(pixelsOf(png));
    expect(await page.locator(".banner").count()).toBe(0);
  });

  test("a hidden tab holds no stream, and catches up when it is shown", async () => {
    const setHidden = (value: boolean) =>
      page.evaluate((value) => {
        Object.defineProperty(document, "hidden", { value, configurable: true });
        document.dispatchEvent(new Event("visibilitychange"));
      }, value);
    const streamEnded = page.waitForEvent("requestfailed", (request) => request.url().includes("/events"));
    await setHidden(true);
    await streamEnded;
    await heldJob(0, { name: "meanwhile" });
    await setHidden(false);
    await eventually(names).toEqual(["meanwhile"]);
  });

  test("a worker shows as it joins, and can be drained", async () => {
    await page.keyboard.press("w");
    await page.getByRole("img", { name: /^Throughput/ }).waitFor();
    const worker = await farm.startWorker({ name: "spare" });
    await button("Drain spare").click();
    await button("Drain").click();
    expect(await worker.exited).toBe(0);
    await eventually(() => page.getByRole("rowheader").allTextContents()).toEqual(["easel"]);
  });

  test("the theme follows the system until one is chosen", async () => {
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
});
