import "./job.css";
import { hasEnded, type FrameList, type Job } from "@rayfarm/protocol/client";
import { Hourglass, ImageOff, SearchX, TriangleAlert } from "lucide-preact";
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { client } from "../farm/connection.js";
import { useLive } from "../farm/use-live.js";
import { count, percent } from "../format.js";
import { Empty, NotFound, Prose } from "../parts/basics.js";
import { useTitle } from "../parts/use-title.js";
import { queryChoice, queryNumber, route, setQuery } from "../route.js";
import { Viewer } from "../viewer/viewer.js";
import { troubleOf } from "./describe.js";
import { FrameStrip } from "./frame-strip.js";
import { Inspector } from "./inspector.js";
import type { ShownFrame } from "./still.js";
import { useFollowedFrame } from "./use-followed-frame.js";
import { usePlayback } from "./use-playback.js";

const NO_FRAMES: FrameList = { all: [], started: [], done: [] };

export function JobPage({ id }: { id: string }): JSX.Element | null {
  const { value: job, refusal } = useLive<Job>(id, {
    load: () => client.job(id),
    apply: (job, event) => (event.type === "jobs" && event.changed.find(({ id }) => id === job.id)) || job,
    outdates: (job, event) => event.type === "jobs" && event.removed.includes(job.id),
  });
  useTitle(job ? `${job.state === "rendering" ? percent(job.progress) : `(${job.state})`} ${job.name}` : "Job");
  if (refusal === undefined) return job ? <JobView job={job} /> : null;
  return (
    <NotFound title="This job is not here">
      <p>{refusal} It may have been removed.</p>
    </NotFound>
  );
}

function useFrames({ id, frameCount }: Job): FrameList {
  const isBehind = ({ started, done }: FrameList, { framesDone, coverFrame, workers }: Job): boolean =>
    framesDone !== done.length || (workers > 0 && coverFrame !== null && !started.includes(coverFrame));
  const feed = useLive<FrameList>(`${id} ${frameCount}`, {
    load: () => client.frames(id),
    outdates: (frames, event) =>
      event.type === "jobs" && event.changed.some((job) => job.id === id && isBehind(frames, job)),
  });
  return feed.value ?? NO_FRAMES;
}

function JobView({ job }: { job: Job }): JSX.Element {
  const frames = useFrames(job);
  const isPinned = route.value.query.has("frame");
  const pinned = frames.all.find((frame) => frame === queryNumber("frame"));
  const pass = queryChoice("pass", job.passes);
  // Stills are of the picture alone, so picking a pass stops playback.
  const [isPlaying, setPlaying] = useState(false);
  useEffect(() => setPlaying((old) => old && pass === undefined), [pass]);
  const playing = usePlayback(job, frames.done, isPlaying, pinned);
  const followed = useFollowedFrame(job, frames, !isPinned && !isPlaying);
  const { frame, image }: Partial<ShownFrame> = playing ?? (isPinned ? { frame: pinned } : followed) ?? {};
  const choose = (frame?: number): void => {
    setPlaying(false);
    setQuery({ frame });
  };
  const play = (): void => {
    setQuery({ pass: undefined });
    setPlaying(true);
  };
  return (
    <div class="job">
      <div class="picture">
        {!job.settings ? (
          <NoPicture job={job} />
        ) : frame === undefined ? (
          frames.all.length > 0 && <NoSuchFrame frames={frames.all} />
        ) : (
          <Viewer job={job} settings={job.settings} frame={frame} pass={pass} still={pass ? undefined : image} />
        )}
        {frames.all.length > 1 && frame !== undefined && (
          <FrameStrip
            job={job}
            frames={frames}
            frame={frame}
            isPlaying={isPlaying}
            isFollowing={!isPinned && !isPlaying}
            onPlay={play}
            onChoose={choose}
          />
        )}
      </div>
      <Inspector job={job} frame={frames.done.find((number) => number === frame)} />
    </div>
  );
}

function NoSuchFrame({ frames }: { frames: number[] }): JSX.Element {
  const [first, last] = [frames[0], frames[frames.length - 1]];
  return (
    <Empty icon={SearchX} title={`This job has no frame ${route.value.query.get("frame")?.slice(0, 20)}`}>
      <p>
        {first === last
          ? `Its only frame is ${first}.`
          : `It has ${count(frames.length, "frame")}, from ${first} to ${last}.`}
      </p>
      <button type="button" class="button" onClick={() => setQuery({ frame: undefined })}>
        Show the job
      </button>
    </Empty>
  );
}

function NoPicture({ job }: { job: Job }): JSX.Element {
  const { state, error, canRetry } = job;
  if (error !== null) {
    return (
      <Empty icon={TriangleAlert} title="This scene cannot be rendered">
        <p class="callout" data-tone="bad">
          <Prose text={error} />
        </p>
        {!canRetry && <p>Once that is put right, drop it here again, together with the files that it names.</p>}
      </Empty>
    );
  }
  if (hasEnded(state)) return <Empty icon={ImageOff} title="Cancelled before it began" />;
  const waiting = troubleOf(job);
  return (
    <Empty icon={Hourglass} title={waiting || state === "paused" ? "Waiting" : "Opening the scene"}>
      <p>
        <Prose text={waiting ?? "The picture appears here as it is rendered."} />
      </p>
    </Empty>
  );
}
