import { download } from "@rayfarm/api/farm/download";
import { whyIncomplete } from "@rayfarm/api/farm/incomplete";
import { newWarnings } from "@rayfarm/api/farm/warnings";
import type { Delivery } from "@rayfarm/api/outputs/delivery";
import { FarmError, hasEnded, type FarmClient, type Job } from "@rayfarm/protocol/node";
import { announce, type Outcome } from "../batch/outcomes.js";
import type { Shot } from "../batch/shots.js";
import { exitStatusOf, EXIT_STATUS } from "../errors.js";
import { ProgressDisplay, type ProgressReport } from "../terminal/progress.js";
import { stepName } from "./views.js";

/** `outline` is absent for a job that was submitted earlier. */
type Wanted = Pick<Shot, "input" | "delivery" | "warnings"> & Partial<Pick<Shot, "outline">>;

/** A job whose frames are wanted on this machine. */
export class Order {
  job: Job;
  readonly #wanted: Wanted;
  readonly #delivery: Delivery;
  readonly #kept: { frames: number; all: boolean };
  readonly #samplesBefore: number;
  #error?: unknown;

  /** The delivery has been surveyed. */
  constructor(wanted: Wanted, job: Job) {
    const { delivery } = wanted;
    this.job = job;
    this.#samplesBefore = job.samplesTraced;
    this.#wanted = wanted;
    this.#delivery = delivery;
    this.#kept = { frames: delivery.frameCount - delivery.missingFrames.length, all: delivery.isComplete };
  }

  /** Whether more frames may yet come. */
  get isOpen(): boolean {
    return this.#error === undefined && !hasEnded(this.job.state) && !this.#delivery.isComplete;
  }

  fail(error: unknown): void {
    this.#error ??= error;
  }

  /** Downloads what is finished and missing. */
  async fetch(client: FarmClient): Promise<void> {
    const { id } = this.job;
    if (this.#error !== undefined) return;
    try {
      const { done } = await client.frames(id);
      if (done.length > 0) this.#noteWarnings(this.job.settings ? this.job : await client.job(id));
      for (const frame of done) {
        if (this.#delivery.missingStills(frame).length === 0) continue;
        const { blankness } = await client.blankness(id, frame);
        if (blankness) this.#delivery.blanks.set(frame, blankness);
        for (const still of this.#delivery.missingStills(frame)) {
          await this.#delivery.save(still, (partial) => download(client, id, frame, still.format, partial), id);
        }
      }
    } catch (error) {
      this.fail(error);
    }
  }

  #noteWarnings(job: Job): void {
    const found = newWarnings(job, this.#wanted.outline);
    for (const warning of found) this.#delivery.sceneWarnings.add(warning);
    this.#wanted.warnings.add(found);
  }

  /** Call it after the last `fetch`. */
  async close(display: ProgressDisplay): Promise<Outcome> {
    const { job } = this;
    const { input, warnings } = this.#wanted;
    const samplesTraced = job.samplesTraced - this.#samplesBefore;
    this.#noteWarnings(job);
    try {
      if (this.#error !== undefined) throw this.#error;
      if (this.#delivery.missingFrames.length > 0) throw new Error(whyIncomplete(job));
      const onStart = (path: string): void => display.show({ label: job.name, share: 1, waiting: `encoding ${path}` });
      await this.#delivery.encodeVideos(onStart, job.id);
      announce(this.#wanted, this.#kept, 0);
      return { input, job, warnings, samplesTraced, files: this.#delivery.files, framesKept: this.#kept.frames };
    } catch (error) {
      if (exitStatusOf(error) === EXIT_STATUS.noFarm) throw error;
      return { input, job, warnings, samplesTraced, error };
    }
  }
}

/** Follows the orders' jobs to their end, downloading frames as they finish. */
export async function collect(client: FarmClient, orders: Order[], display: ProgressDisplay): Promise<void> {
  // Downloads take turns beside the event stream, which must not be left unread.
  let downloads = Promise.resolve();
  const awaitingTurn = new Set<Order>();
  function queueFetch(order: Order): void {
    if (awaitingTurn.has(order)) return;
    awaitingTurn.add(order);
    downloads = downloads.then(() => {
      awaitingTurn.delete(order);
      return order.fetch(client);
    });
  }
  function update(job: Job): void {
    for (const order of orders.filter((candidate) => candidate.job.id === job.id)) {
      if (job.framesDone !== order.job.framesDone || hasEnded(job.state)) queueFetch(order);
      order.job = job;
    }
  }

  for (const order of orders) if (order.job.framesDone > 0) queueFetch(order);
  const isWaiting = (): boolean => orders.some(({ isOpen }) => isOpen);
  for await (const event of isWaiting() ? client.events(orders.length === 1 ? { job: orders[0].job.id } : {}) : []) {
    if (event.type === "hello") {
      for (const order of orders.filter(({ isOpen }) => isOpen)) {
        await client.job(order.job.id).then(update, (error: unknown) => order.fail(error));
      }
    } else if (event.type === "jobs") {
      event.changed.forEach(update);
      for (const order of orders.filter(({ job }) => event.removed.includes(job.id))) {
        order.fail(new FarmError("broken", `Job ${order.job.id} was removed from the farm.`));
      }
    }
    if (!isWaiting()) break;
    display.show(progressOf(orders.map(({ job }) => job)));
  }
  await downloads;
}

function progressOf(jobs: Job[]): ProgressReport {
  const sum = (value: (job: Job) => number): number => jobs.reduce((total, job) => total + value(job), 0);
  const live = jobs.filter(({ state }) => !hasEnded(state));
  const weight = (job: Job): number => Math.max(1, job.frameCount);
  const times = live.flatMap(({ secondsLeft }) => secondsLeft ?? []);
  const [{ name, framesDone, frameCount }] = jobs;
  const alone = frameCount > 1 ? `${framesDone}/${frameCount} ${name}` : name;
  return {
    label: jobs.length > 1 ? `${jobs.length - live.length}/${jobs.length} jobs` : alone,
    share: sum((job) => weight(job) * (hasEnded(job.state) ? 1 : job.progress)) / sum(weight),
    step: live.length > 0 && live.every(({ step }) => step === live[0].step) ? stepName(live[0]) : undefined,
    rate: { perSecond: sum((job) => job.samplesPerSecond), unit: "samples" },
    secondsLeft: times.length > 0 ? Math.max(...times) : null,
    waiting: live.every(({ waiting }) => waiting !== null) ? live[0]?.waiting : null,
  };
}
