import { parentPort, workerData } from "node:worker_threads";
import { type Job, JobRunner } from "./runtime/job.js";

const { memory, thread } = workerData as { memory: WebAssembly.Memory; thread: number };
const runner = new JobRunner(memory, thread);

parentPort?.on("message", (job: Job) => {
  const steps = runner.steps(job);
  while (steps.next().done !== true);
  parentPort?.postMessage(job.id);
});
