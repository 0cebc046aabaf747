import "./job.css";
import { hasEnded, type FrameList, type Job } from "@rayfarm/protocol/client";
import { Hourglass, ImageOff, SearchX, TriangleAlert } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { client } from "../farm/connection.js";
import { useLive } from "../farm/use-live.js";
import { percent } from "../format.js";
import { Empty, Prose } from "../parts/basics.js";
import { useTitle } from "../parts/use-title.js";
import { queryNumber, setQuery } from "../route.js";
import { Viewer } from "../viewer/viewer.js";
import { FrameStrip } from "./frame-strip.js";
import { Inspector } from "./inspector.js";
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
    <Empty icon={SearchX} title="This job is not here">
      <p>{refusal} It may have been removed.</p>
      <a class="button" href="#/">
        Back to the queue
      </a>
    </Empty>
  );
}

function useFrames({ id, frameCount }: Job): FrameList {
  const feed = useLive<FrameList>(`${id} ${frameCount}`, {
    load: () => client.frames(id),
    outdates: ({ done }, event) =>
      event.type === "jobs" && event.changed.some((job) => job.id === id && job.framesDone !== done.length),
  });
  return feed.value ?? NO_FRAMES;
}

function JobView({ job }: { job: Job }): JSX.Element {
  const frames = useFrames(job);
  const asked = queryNumber("frame");
  const pinned = asked !== undefined && frames.all.includes(asked) ? asked : undefined;
  const [isPlaying, setPlaying] = useState(false);
  const playing = usePlayback(job, frames.done, isPlaying, pinned);
  const frame = playing?.frame ?? pinned ?? job.coverFrame;
  const choose = (frame?: number): void => {
    setPlaying(false);
    setQuery({ frame });
  };
  return (
    <div class="job">
      <div class="picture">
        {job.settings && frame !== null ? (
          <Viewer job={job} settings={job.settings} frame={frame} done={frames.done} still={playing?.image} />
        ) : (
          <NoPicture job={job} />
        )}
        {frames.all.length > 1 && frame !== null && (
          <FrameStrip
            job={job}
            frames={frames}
            frame={frame}
            isPlaying={isPlaying}
            isFollowing={pinned === undefined && !isPlaying}
            onPlay={() => setPlaying(true)}
            onChoose={choose}
          />
        )}
      </div>
      <Inspector job={job} frame={frame !== null && frames.done.includes(frame) ? frame : undefined} />
    </div>
  );
}

function NoPicture({ job: { state, error, waiting } }: { job: Job }): JSX.Element {
  if (error !== null) {
    return (
      <Empty icon={TriangleAlert} title="This scene cannot be rendered">
        <p class="callout" data-tone="bad">
          <Prose text={error} />
        </p>
      </Empty>
    );
  }
  if (hasEnded(state)) return <Empty icon={ImageOff} title="Cancelled before it began" />;
  return (
    <Empty icon={Hourglass} title={waiting ? "Waiting" : "Opening the scene"}>
      <p>
        <Prose text={waiting ?? "The picture appears here as it is rendered."} />
      </p>
    </Empty>
  );
}
