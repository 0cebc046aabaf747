import type { Locator } from "playwright-core";
import { describe, expect, test } from "vitest";
import { obj, torus } from "../../cli/models.js";
import { until } from "../../farm/service.js";
import { isChromium } from "../browser.js";
import { button, drop, eventually, farm, focused } from "../fixture.js";
import { heldJob, names, page, relay, shows } from "../fixture.js";

/** Waits for their cards. */
async function heldJobs(...jobNames: string[]) {
  const jobs = [];
  for (const name of jobNames) jobs.push(await heldJob(0, { name }));
  await eventually(names).toEqual(jobNames);
  return jobs;
}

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
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(360);
    }
  });

  test("shows an animation's last finished frame", async () => {
    // A worker's uploads overlap, so either frame could arrive first.
    relay.stall = /buckets\?.*frame=4&/;
    const { id } = await heldJob(Infinity, { frames: [2, 4], bucket: 64 });
    const png = async (path: string | null) =>
      (await farm.fetch(path!)).arrayBuffer().then((bytes) => Buffer.from(bytes));
    await farm.jobWhen(id, (job) => job.framesDone === 1);
    const cover = async () => png(await page.locator(".card img").getAttribute("src"));
    await eventually(cover).toEqual(await png(`/api/v1/jobs/${id}/thumbnail?size=480&frame=2`));
  });

  // Firefox counts each click of a test as a first one.
  test.runIf(isChromium)("a double click does one thing, whatever comes under the pointer", async () => {
    await heldJobs("a", "b", "c");
    const clickAgainAfter = async (control: Locator, change: () => Promise<void>): Promise<void> => {
      await control.hover();
      await page.mouse.down();
      await page.mouse.up();
      await change();
      await page.mouse.down({ clickCount: 2 });
      await page.mouse.up({ clickCount: 2 });
    };
    await clickAgainAfter(button("Cancel").first(), () => eventually(names).toEqual(["b", "c", "a"]));
    await clickAgainAfter(button("Pause").last(), () => button("Resume").waitFor());
    await button("Paused 1").click();
    await eventually(names).toEqual(["c"]);
    expect((await farm.client.jobs()).counts).toMatchObject({ cancelled: 1, paused: 1 });
  });

  test("a search keeps the focus through no match, and the counts are of its matches", async () => {
    const searchAnew = async (text: string) => {
      await page.keyboard.type("x");
      await shows("No jobs match");
      await page.keyboard.press("Backspace");
      await page.getByText("No jobs match").waitFor({ state: "detached" });
      await page.keyboard.type(text);
      expect(await page.getByRole("searchbox").inputValue()).toBe(text);
    };
    const [, , other] = await heldJobs("new 1", "new 2", "other");
    await farm.client.act(other.id, "pause");
    await page.keyboard.press("/");
    await searchAnew("new");
    await button("All 2").waitFor();
    expect(await button("Paused 1").count()).toBe(0);

    await page.getByRole("searchbox").clear();
    for (const { id } of (await farm.client.jobs()).jobs) await farm.client.remove(id);
    await shows("Nothing to render yet");
    await searchAnew("w");

    await page.goto(`${farm.url}/#/workers?search=nobody`);
    await shows("No workers match");
    await button("All 0").waitFor();
  });

  test("the focus stays near as cards are cancelled, retried and removed by keyboard", async () => {
    await heldJobs("a", "b", "c");
    const press = (job: string, name: string) =>
      page
        .locator(".card", { has: page.getByTitle(job, { exact: true }) })
        .getByRole("button", { name })
        .press("Enter");
    await press("b", "Cancel");
    await eventually(focused).toBe("c");
    await press("b", "Retry");
    await eventually(names).toEqual(["a", "b", "c"]);
    await eventually(focused).toMatch(/^[abc]$/);
    await press("c", "Cancel");
    await eventually(focused).toBe("b");
    await press("c", "Remove");
    await page.getByRole("dialog").getByRole("button", { name: "Remove" }).press("Enter");
    await eventually(names).toEqual(["a", "b"]);
    await eventually(focused).toBe("a");

    await page.keyboard.press("Enter");
    await page.getByRole("complementary").getByRole("button", { name: "Cancel" }).press("Enter");
    await eventually(focused).toBe("Retry");
  });

  test("a card sets its job's priority", async () => {
    await heldJobs("a", "b");
    await button("Priority 50").last().click();
    await page.getByRole("spinbutton").waitFor();
    await page.keyboard.type("75");
    await page.keyboard.press("Enter");
    await eventually(names).toEqual(["b", "a"]);
    await eventually(focused).toBe("Priority 75");
  });

  test("a card counts its job's warnings, and the job's page has their text", async () => {
    relay.uploadsAllowed = 0;
    await drop({ "bare.obj": `mtllib lost.mtl\nusemtl a\n${obj(torus(50))}` });
    await shows(/lost\.mtl/);
    await page.keyboard.press("q");
    await shows("1 warning");
  });
});
