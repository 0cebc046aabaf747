// Jobs and workers as text.
import type { FarmStatus, FarmWorker, Job } from "@rayfarm/protocol";
import { bar, compact, count, duration, oneLine, percent, shorten, table } from "../terminal/format.js";

/** A narrow terminal gets shorter names and no bars. In a pipe, names are whole. */
const isNarrow = (): boolean => process.stdout.isTTY && process.stdout.columns < 110;
const fitName = (name: string): string => (process.stdout.isTTY ? shorten(name, isNarrow() ? 18 : 32) : name);

export function farmSummary({ workers, threads, jobs, load, problems }: FarmStatus): string[] {
  const present = Object.values(workers).reduce((sum, number) => sum + number) - workers.lost;
  const states = Object.entries(jobs).flatMap(([state, number]) => (number > 0 ? `${number} ${state}` : []));
  const power = `${count(present, "worker")}, ${count(threads, "thread")}, ${compact(load.samplesPerSecond)} samples/s`;
  return [`${power}. Jobs: ${states.join(", ") || "none"}.`, ...problems.map((text) => `problem: ${oneLine(text)}`)];
}

export function jobTable(jobs: Job[]): string[] {
  const rowOf = (job: Job): string[] => [
    job.id,
    fitName(job.name),
    job.state,
    `${isNarrow() ? "" : `${bar(job.progress, 12)} `}${percent(job.progress).padStart(4)}`,
    `${job.framesDone}/${job.frameCount}`,
    String(job.priority),
    remarkOn(job),
  ];
  return table([["JOB", "NAME", "STATE", "DONE", "FRAMES", "PRI", ""], ...jobs.map(rowOf)]);
}

function remarkOn({ error, waiting, secondsLeft, state }: Job): string {
  return error ?? waiting ?? (state === "rendering" && secondsLeft !== null ? `${duration(secondsLeft)} left` : "");
}

export function jobLine(job: Job): string {
  return oneLine(`${job.id} (${job.name}): ${job.state}, ${percent(job.progress)}, priority ${job.priority}`);
}

export function jobDetails(job: Job): string {
  const { settings, secondsLeft, startedAt, endedAt } = job;
  const rows = Object.entries({
    frames: `${job.framesDone} of ${job.frameCount} done`,
    picture: settings && `${settings.area.width}x${settings.area.height}, ${count(settings.render.samples, "sample")}`,
    speed: job.workers > 0 && `${compact(job.samplesPerSecond)} samples/s on ${count(job.workers, "worker")}`,
    left: job.state === "rendering" && secondsLeft !== null && duration(secondsLeft),
    took: startedAt !== null && endedAt !== null && duration((endedAt - startedAt) / 1000),
    waiting: job.waiting,
    error: job.error,
  }).flatMap(([key, value]) => (value ? [[key, value]] : []));
  const warnings = settings?.warnings.map((warning) => ["warning", warning]) ?? [];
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

function activityOf({ state, task, problem, lastSeenAt }: FarmWorker): string {
  if (state === "lost") return `last seen ${duration(Math.max(0, Date.now() - lastSeenAt) / 1000)} ago`;
  if (!task) return problem ?? "";
  return `${task.kind} ${fitName(task.jobName)}${task.frame === undefined ? "" : ` #${task.frame}`}`;
}
