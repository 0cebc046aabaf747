// Strikes a working farm with random faults, and compares every frame with a local render.
// Usage: npm run soak -- [--faults 200] [--seed 1]. The seed fixes the faults; the timing is the machine's.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { hasEnded, type SubmitOptions } from "@rayfarm/protocol/node";
import type { Overrides } from "@rayfarm/scene";
import fc from "fast-check";
import { Relay, Witness } from "../farm/relay.js";
import { writeScene } from "../farm/scenes.js";
import { until } from "../farm/service.js";
import { TestFarm } from "../farm/test-farm.js";
import { FAULTS } from "./faults.js";

const LEASE_MS = 750;
const WORKERS = ["a", "b", "c"];
const FRAMES = [1, 2, 3];

const JOBS: { flags: string[]; overrides: Overrides; options: SubmitOptions; isContinued?: true }[] = [
  { flags: ["--samples", "13"], overrides: { samples: 13 }, options: { bucket: 24 }, isContinued: true },
  { flags: ["--samples", "40", "--denoise"], overrides: { samples: 40, denoise: true }, options: { bucket: 16 } },
  { flags: [], overrides: {}, options: { bucket: 16 } },
  { flags: ["--samples", "48", "--guiding"], overrides: { samples: 48, guiding: true }, options: { bucket: 24 } },
  { flags: ["--denoise"], overrides: { denoise: true }, options: { bucket: 24 } },
  { flags: ["--samples", "128", "--exposure", "auto"], overrides: { samples: 128, exposure: "auto" }, options: {} },
  { flags: ["--passes", "--noise", "0.2"], overrides: { passes: true, noise: 0.2 }, options: { bucket: 32 } },
];

const { values } = parseArgs({
  options: { faults: { type: "string", default: "200" }, seed: { type: "string", default: "1" } },
});
const evenly = (most: number) => fc.noBias(fc.integer({ min: 0, max: most }));
const strikes = fc.sample(
  fc.record({
    fault: fc.noBias(fc.constantFrom(...FAULTS)),
    worker: fc.noBias(fc.constantFrom(...WORKERS)),
    ms: evenly(4 * LEASE_MS),
    chance: evenly(999).map((share) => share / 1000),
    delayMs: evenly(40),
    joinsNext: evenly(3).map((roll) => roll === 0),
  }),
  { seed: Number(values.seed), numRuns: Number(values.faults) },
);

const farm = await TestFarm.create([
  "--lease",
  String(LEASE_MS / 1000),
  "--bucket-time",
  "0.05",
  "--log-level",
  "debug",
]);
const scene = await writeScene(farm);
const witness = new Witness();
const relays = new Map<string, Relay>();
let jobCount = 0;
let job = "";

function allowUploads(count: number): void {
  for (const relay of relays.values()) relay.uploadsAllowed = count;
}

async function submitNext(): Promise<void> {
  const { overrides, options } = JOBS[jobCount % JOBS.length];
  job = (await farm.submit(scene, overrides, { ...options, frames: FRAMES })).id;
}

async function checkJob(): Promise<void> {
  for (const frame of FRAMES) {
    const local = await farm.read(`local-${jobCount % JOBS.length}-000${frame}.exr`);
    assert(
      (await farm.result(job, { frame })).equals(local),
      `Frame ${frame} of job ${job} differs from a local render.`,
    );
  }
  assert.deepEqual(witness.retraced, [], "An acknowledged bucket was started again.");
  // Its sums go with a job, so one that is continued stays until the next is done.
  if (!JOBS[jobCount % JOBS.length].isContinued)
    for (const { id } of (await farm.client.jobs()).jobs) await farm.client.remove(id);
  witness.acknowledged = [];
  jobCount++;
}

/** Lets the farm show that it works again, a few uploads at a time, so that the next fault finds a job in mid-course. */
async function awaitProgress(): Promise<void> {
  const before = witness.acknowledged.length;
  const { state } = await farm.jobWhen(job, ({ state }) => {
    const isMoving = witness.acknowledged.length > before;
    allowUploads(isMoving ? 0 : 1);
    return isMoving || hasEnded(state);
  });
  if (!hasEnded(state)) return;
  await checkJob();
  await submitNext();
  await awaitProgress();
}

try {
  for (const [index, { flags }] of JOBS.entries()) {
    await farm.run("render", scene, ...flags, "--frames", FRAMES.join(), "-o", `local-${index}-####.exr`);
  }
  await Promise.all([farm.startRedis(), farm.startCoordinator()]);
  for (const name of WORKERS) {
    relays.set(name, await Relay.start(farm.url, witness));
    await farm.startWorker({ name, url: relays.get(name)!.url });
  }
  await submitNext();

  for (let next = 0; next < strikes.length;) {
    const together = [strikes[next++]];
    const isFree = (target?: string) => target && together.every(({ fault }) => fault.target !== target);
    while (together.at(-1)!.joinsNext && isFree(strikes[next]?.fault.target)) together.push(strikes[next++]);

    await awaitProgress();
    const { progress } = await farm.client.job(job);
    const names = together.map(({ fault }) => fault.name).join(" + ");
    console.log(`${String(next).padStart(4)}  job ${jobCount + 1} at ${Math.floor(100 * progress)}%: ${names}`);
    allowUploads(2);
    await Promise.all(
      together.map(async ({ fault, delayMs, ...victims }) => {
        await sleep(delayMs);
        await fault.strike({ ...victims, farm, job, allowUploads, relay: relays.get(victims.worker)! });
      }),
    );
    assert((await farm.client.job(job)).progress >= progress, "Stored work was lost.");
    for (const name of WORKERS) await farm.joined(name);
    for (const service of [farm.coordinator, ...farm.workers.values()]) {
      assert(service.isRunning, `A service has ended by itself:\n${service.stderr.slice(-3000)}`);
    }
  }

  allowUploads(Infinity);
  await checkJob();
  await until("every worker to be back", async () => (await farm.client.status()).workers.idle === WORKERS.length);
  console.log(
    `${strikes.length} faults, ${jobCount} jobs, ${jobCount * FRAMES.length} frames: no pixel lost or changed.`,
  );
} finally {
  for (const relay of relays.values()) relay.close();
  await farm.stop();
}
