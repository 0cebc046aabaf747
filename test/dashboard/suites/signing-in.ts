import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { describe, expect, test } from "vitest";
import { obj, torus } from "../../cli/models.js";
import { button, context, drop, eventually, farm, hasState, heldJob, names, page, shows } from "../fixture.js";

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

  test("a user sees whose each job is, steers only their own, and is signed out when removed", async () => {
    await heldJob(0, { name: "the operator's" });
    await page.goto(`${farm.url}/#token=${(await farm.client.addUser("ann")).token}`);
    await page.getByRole("banner").getByText("ann").waitFor();
    await drop({ "ring.obj": obj(torus(50)) });
    await button("Pause").click();
    await hasState("Paused");
    await page.keyboard.press("q");
    await eventually(names).toEqual(["the operator's", "ring.obj"]);
    expect(await page.locator(".card").first().getByRole("button").count()).toBe(0);
    await page.getByRole("searchbox").fill("Ann");
    await eventually(names).toEqual(["ring.obj"]);
    expect(await page.locator(".card p").last().textContent()).toMatch(/^ann/);
    await page.goto(`${farm.url}/#/workers`);
    await shows("easel");
    expect(await button("Drain easel").count()).toBe(0);
    await farm.client.removeUser("ann");
    await shows("Sign in to Rayfarm");
  });
});
