import { expect, onTestFinished, test, vi } from "vitest";
import { listViews, viewSources } from "@rayfarm/api/views";
import { Tracer } from "@rayfarm/render";
import { inspectScene, openScene, SharedLoad, storedFiles } from "@rayfarm/scene";
import { TreeBuilder } from "../../packages/core/dist/bvh/build.js";
import { glb, torus } from "./models.js";

test("a model's views read its file once and build its tree once, on a ground that differs for each", async () => {
  const bytes = await glb(torus(5000));
  const read = vi.fn(async () => bytes);
  const builds = vi.spyOn(TreeBuilder.prototype, "overTriangles");
  const tracer = new Tracer({ threads: 1 });
  onTestFinished(() => tracer.close());

  const shared = new SharedLoad();
  const sourceOf = viewSources(async (choice) => ({
    entry: "a.glb",
    files: storedFiles(["a.glb"], read),
    overrides: { ground: true, background: "#fff", ...choice },
  }));
  const lists = { views: ["front", "three-quarter", "back", "top"], variants: ["all"] };
  const choices = await listViews(lists, async (choice) => inspectScene(await sourceOf(choice), shared));
  for (const choice of choices) await tracer.load(await openScene(await sourceOf(choice), shared), 1);

  expect(choices).toHaveLength(4);
  expect(read).toHaveBeenCalledOnce();
  expect(builds.mock.calls.flatMap(([, , counts]) => counts).filter((count) => count >= 5000)).toHaveLength(1);
});
