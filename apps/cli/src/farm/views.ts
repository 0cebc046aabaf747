// Jobs and workers as text.
import type { FarmStatus, FarmWorker, Job } from "@rayfarm/protocol";
import { bar, bytes, compact, count, duration, oneLine, percent, shorten, table } from "../terminal/format.js";

/** A narrow terminal gets shorter names and no bars. In a pipe, names are whole. */
const isNarrow = (): boolean => process.stdout.isTTY && process.stdout.columns < 110;
const fitName = (name: string): string => (process.stdout.isTTY ? shorten(name, isNarrow() ? 18 : 32) : name);

const STEP_NAMES = { open: "loading", meter: "metering", denoise: "denoising" };

/** None while it is traced, which goes without saying. */
export const stepName = ({ step }: Job): string | undefined =>
  step && step !== "trace" ? STEP_NAMES[step] : undefined;

export function farmSummary({ workers, threads, jobs, load, problems, disk }: FarmStatus): string[] {
  const present = Object.values(workers).reduce((sum, number) => sum + number) - workers.lost;
  const states = Object.entries(jobs).flatMap(([state, number]) => (number > 0 ? `${number} ${state}` : []));
  const power = `${count(present, "worker")}, ${count(threads, "thread")}, ${compact(load.samplesPerSecond)} samples/s`;
  return [
    `${power}. Jobs: ${states.join(", ") || "none"}. Disk: ${bytes(disk.usedBytes)} of frames, ${bytes(disk.freeBytes)} free.`,
    ...problems.map((text) => `problem: ${oneLine(text)}`),
  ];
}

export function jobTable(jobs: Job[]): string[] {
  const hasOwners = jobs.some(({ owner }) => owner !== null);
  const rowOf = (job: Job): string[] => [
    job.id,
    fitName(job.name),
    ...(hasOwners ? [fitName(job.owner ?? "")] : []),
    job.state,
    `${isNarrow() ? "" : `${bar(job.progress, 12)} `}${percent(job.progress).padStart(4)}`,
    `${job.framesDone}/${job.frameCount}`,
    String(job.priority),
    remarkOn(job),
  ];
  return table([
    ["JOB", "NAME", ...(hasOwners ? ["OWNER"] : []), "STATE", "DONE", "FRAMES", "PRI", ""],
    ...jobs.map(rowOf),
  ]);
}

function remarkOn(job: Job): string {
  const { error, waiting, secondsLeft, state, warnings, failedFrames } = job;
  const remarks = [
    stepName(job),
    state === "rendering" && secondsLeft !== null && `${duration(secondsLeft)} left`,
    failedFrames.length > 0 && `${count(failedFrames.length, "frame")} failed`,
    warnings.length > 0 && count(warnings.length, "warning"),
  ];
  return error ?? waiting ?? remarks.filter(Boolean).join(", ");
}

export function jobLine(job: Job): string {
  return oneLine(`${job.id} (${job.name}): ${job.state}, ${percent(job.progress)}, priority ${job.priority}`);
}

export function jobDetails(job: Job): string {
  const { settings, secondsLeft, startedAt, endedAt } = job;
  const rows = Object.entries({
    owner: job.owner,
    step: job.step && (stepName(job) ?? "tracing"),
    frames: `${job.framesDone} of ${job.frameCount} done`,
    picture: settings && `${settings.area.width}x${settings.area.height}, ${count(settings.render.samples, "sample")}`,
    speed: job.workers > 0 && `${compact(job.samplesPerSecond)} samples/s on ${count(job.workers, "worker")}`,
    left: job.state === "rendering" && secondsLeft !== null && duration(secondsLeft),
    took: startedAt !== null && endedAt !== null && duration((endedAt - startedAt) / 1000),
    failed: job.failedFrames.length > 0 && count(job.failedFrames.length, "frame"),
    disk: job.bytes > 0 && bytes(job.bytes),
    removal: job.removeAt !== null && `in ${duration(Math.max(0, job.removeAt - Date.now()) / 1000)}`,
    waiting: job.waiting,
    error: job.error,
  }).flatMap(([key, value]) => (value ? [[key, value]] : []));
  const warnings = job.warnings.map((warning) => ["warning", warning]);
  return [jobLine(job), ...table([...rows, ...warnings])].join("\n  ");
}

export function workerTable(workers: FarmWorker[]): string[] {
  const rowOf = (worker: FarmWorker): string[] => [
    fitName(worker.name),
    worker.id,
    worker.state,
    String(worker.threads),
    compact(worker.samplesPerSecond),
    activityOf(worker),
  ];
  return table([["WORKER", "ID", "STATE", "THREADS", "SAMPLES/S", ""], ...workers.map(rowOf)]);
}

function activityOf({ state, task, problem, lastSeenAt, restarts }: FarmWorker): string {
  if (state === "lost") return `last seen ${duration(Math.max(0, Date.now() - lastSeenAt) / 1000)} ago`;
  if (!task) return problem ?? "";
  const unsteady = restarts > 0 ? ` (${count(restarts, "restart")} in 10 minutes)` : "";
  return `${task.kind} ${fitName(task.jobName)}${task.frame === undefined ? "" : ` #${task.frame}`}${unsteady}`;
}
