// The process behind `startSimulatedWorkers`.
import { setTimeout as sleep } from "node:timers/promises";
import { areaOf, rectOf } from "@rayfarm/image";
import { createLog } from "@rayfarm/protocol/log";
import { sha256, WorkerClient } from "@rayfarm/protocol/worker";
import { prove, Tracer } from "@rayfarm/render";
import type { Executor } from "../../apps/worker/src/executor.js";
import { WorkerSession } from "../../apps/worker/src/worker-session.js";

const RENDER = { samples: 64, maxBounces: 4, seed: 0, transparent: false, passes: false, denoise: false } as const;
const OUTPUT = { toneMap: "clamp", exposure: 0, transfer: "srgb" } as const;

/** A real worker fetches its next task while it traces its last cells. */
const PREFETCH_SHARE = 0.03;

const [count, bucketMs, frameLoadMs] = process.argv.slice(2).map(Number);
const noise = Float32Array.from({ length: 1024 * 1024 * 4 }, (_, index) => (index % 4 === 3 ? 1 : Math.random()));
const tracer = new Tracer({ threads: 1 });
const proof = await prove(tracer).finally(() => tracer.close());

function pretend(client: WorkerClient): Executor {
  let loaded: string | undefined;
  let busyUntil = 0;
  return {
    loaded: [],
    prove: async () => proof,
    unload: () => {},
    close: () => {},
    async run(task, { signal, onNearlyDone }) {
      if ("rect" in task) {
        const ms = bucketMs * (0.75 + Math.random() / 2);
        const frame = `${task.job} ${task.frame}`;
        const loadMs = loaded === frame ? 0 : frameLoadMs;
        if (loaded !== frame)
          await client.identify(task.job, { frame: task.frame, key: sha256(frame) }, signal).catch(() => {});
        loaded = frame;
        const endsAt = (busyUntil = Math.max(busyUntil, performance.now()) + loadMs + ms);
        signal.addEventListener("abort", () => (busyUntil = 0));
        await sleep(Math.max(0, endsAt - performance.now() - PREFETCH_SHARE * ms), undefined, { signal });
        onNearlyDone();
        await sleep(Math.max(0, endsAt - performance.now()), undefined, { signal });
        return {
          pixels: noise.subarray(0, areaOf(task.rect) * 4),
          ms,
          loadMs,
          samples: areaOf(task.rect) * RENDER.samples,
        };
      }
      if (task.kind !== "open") {
        return { kind: "preview", width: 1, height: 1, pixels: Buffer.from(noise.buffer, 0, 16).toString("base64") };
      }
      const { overrides: { width = 1920, height = 1080 } = {}, frames = [1] } = await client.spec(task.job, signal);
      const render = { ...RENDER, filter: "box" as const, width, height };
      return {
        kind: "open",
        frames,
        settings: { render, output: OUTPUT, fps: 24, area: rectOf(render), warnings: [] },
      };
    },
  };
}

const log = createLog({ name: "simulation" }, "warn");
for (let index = 0; index < count; index++) {
  const name = `sim-${process.pid}-${index}`;
  const client = new WorkerClient(process.env.RAYFARM_URL ?? "", process.env.RAYFARM_WORKER_TOKEN ?? "", name);
  void new WorkerSession({ name, threads: 1, memoryBytes: 2 ** 30 }, client, pretend(client), log).stopped;
  await sleep(2);
}
console.log("Started");
