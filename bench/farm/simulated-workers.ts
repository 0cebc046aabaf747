import { fileURLToPath } from "node:url";
import { until, type Service } from "../../test/farm/service.js";
import type { TestFarm } from "../../test/farm/test-farm.js";

/**
 * Starts one process of workers that are real but for the tracer: each waits about `bucketMs` and sends noise.
 * It waits `loadMs` more when it comes to another frame.
 * They take any job at the size in its overrides (by default 1920x1080), without reading its scene.
 */
export async function startSimulatedWorkers(
  farm: TestFarm,
  count: number,
  bucketMs: number,
  loadMs = 0,
): Promise<Service> {
  const before = (await farm.client.status()).load.workers;
  const entry = fileURLToPath(new URL("simulation.ts", import.meta.url));
  // The load shares the farm's processors, so it is spared most garbage collection.
  const args = [
    "--max-semi-space-size=64",
    "--import",
    import.meta.resolve("tsx"),
    entry,
    String(count),
    String(bucketMs),
    String(loadMs),
  ];
  const simulation = farm.launch(process.execPath, args);
  await simulation.printed("Started");
  await until(`${count} workers`, async () => (await farm.client.status()).load.workers >= before + count, 120_000);
  return simulation;
}
