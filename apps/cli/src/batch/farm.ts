import { lackOfRoomWarnings, outsideFileWarnings } from "@rayfarm/api/farm/warnings";
import { checkedPatterns } from "@rayfarm/api/outputs/checks";
import { FarmError, submitScene, type FarmClient, type Job } from "@rayfarm/protocol/node";
import { inspectScene } from "@rayfarm/scene";
import { EXIT_STATUS, exitStatusOf } from "../errors.js";
import { collect, Order } from "../farm/collect.js";
import { connectToFarm } from "../farm/connection.js";
import type { SceneFlags } from "../program/flags.js";
import { bytes, oneLine, shorten } from "../terminal/format.js";
import { exitCleanlyOnSignals } from "../terminal/interruption.js";
import { say } from "../terminal/print.js";
import { ProgressDisplay } from "../terminal/progress.js";
import { announce, type Outcome } from "./outcomes.js";
import { isShot, planShots, type Shot } from "./shots.js";
import { surveyShot } from "./survey.js";

export interface FarmFlags extends SceneFlags {
  priority?: number;
  /** In seconds. */
  keep?: number;
  notify?: string;
}

interface Counter {
  client: FarmClient;
  flags: FarmFlags;
  display: ProgressDisplay;
}

/** Submits each input. If there are outputs, follows the jobs and downloads their frames. */
export async function renderOnFarm(inputs: string[], flags: FarmFlags): Promise<Outcome[]> {
  const patterns = await checkedPatterns(flags);
  const planned = await planShots(inputs, flags, patterns, inspectScene);
  const counter = { client: await connectToFarm(), flags, display: new ProgressDisplay() };

  const placed: (Order | Outcome)[] = [];
  const orders = (): Order[] => placed.filter((item) => item instanceof Order);
  exitCleanlyOnSignals(() =>
    orders().length > 0 ? "The farm goes on rendering. The same command picks up from here." : undefined,
  );
  for (const shot of planned) {
    const { input } = shot;
    try {
      if (!isShot(shot)) placed.push(shot);
      else if (patterns.length === 0)
        placed.push({ input, job: await submit(shot, shot.frames, counter), warnings: shot.warnings });
      else placed.push(await placeOrder(shot, counter));
    } catch (error) {
      if (exitStatusOf(error) === EXIT_STATUS.noFarm) throw error;
      placed.push({ input, error, warnings: isShot(shot) ? shot.warnings : undefined });
    }
  }

  await collect(counter.client, orders(), counter.display);
  const outcomes = [];
  for (const item of placed) outcomes.push(item instanceof Order ? await item.close(counter.display) : item);
  return outcomes.map((outcome, index) => ({ ...outcome, choice: planned[index].choice }));
}

async function placeOrder(shot: Shot, counter: Counter): Promise<Order | Outcome> {
  const { input, delivery } = shot;
  const assertUnchanged = await surveyShot(shot, counter.flags.region);
  // A farm that still has the earlier job carries on with it. Any other is asked only for what is missing here.
  const frames = (await farmHas(counter.client, delivery.earlierJob)) ? shot.frames : delivery.missingFrames;
  if (frames.length === 0) {
    const kept = { frames: shot.frames.length, all: delivery.isComplete };
    await delivery.encodeVideos((path) => say(`Encoding ${path}`));
    announce(shot, kept, 0);
    return { input, files: delivery.files, framesKept: kept.frames, warnings: shot.warnings };
  }
  const job = await submit(shot, frames, counter);
  assertUnchanged();
  if (job.state !== "done") say(oneLine(`Job ${job.id}: ${job.name}`));
  return new Order(shot, job);
}

async function submit(
  { name: shown, source, outline, warnings }: Shot,
  frames: number[],
  { client, flags, display }: Counter,
): Promise<Job> {
  warnings.add(await outsideFileWarnings(outline, source));
  const name = shorten(oneLine(shown), 120);
  const { region, bucket, priority, keep: keepSeconds, notify } = flags;
  const onUpload = (sent: number, total: number): void =>
    display.show({ label: name, share: sent / total, waiting: `uploading ${bytes(total)}` });
  const options = { name, frames, region, bucket, priority, keepSeconds, notify, onUpload };
  const job = await submitScene(client, source, outline.files, options);
  warnings.add(await lackOfRoomWarnings(client, job, outline.render, region));
  return job;
}

async function farmHas(client: FarmClient, job: string | undefined): Promise<boolean> {
  try {
    return job !== undefined && Boolean(await client.job(job));
  } catch (error) {
    if (error instanceof FarmError && error.kind === "rejected") return false;
    throw error;
  }
}
