import "./queue.css";
import { hasEnded, JOB_STATES, type Job, type JobPage, type JobQuery } from "@rayfarm/protocol/client";
import { ImagePlus } from "lucide-preact";
import type { JSX } from "preact";
import { useMemo, useRef } from "preact/hooks";
import { client } from "../farm/connection.js";
import { useLive } from "../farm/use-live.js";
import { percent } from "../format.js";
import { Empty } from "../parts/basics.js";
import { Filters, NoMatch, Pager, readListing } from "../parts/listing.js";
import { useTitle } from "../parts/use-title.js";
import { openSubmitDialog } from "../submit/submit-dialog.js";
import { JobCard } from "./job-card.js";

const PAGE_SIZE = 60;

interface LoadedPage extends JobPage {
  /** Of the query that it answers. The address may be a key press ahead. */
  isFiltered: boolean;
}

/** The coordinator sorts and pages, so the page holds only what it shows, however long the queue is. */
function useJobPage(query: JobQuery): LoadedPage | undefined {
  /** What decides each job's place, as last heard. Mere progress moves no job, and calls for no new page. */
  const places = useMemo(() => new Map<string, string>(), []);
  const hasMoved = ({ id, state, priority }: Job): boolean => {
    const before = places.get(id);
    if (hasEnded(state)) places.delete(id);
    else places.set(id, `${state} ${priority}`);
    return before === undefined || before !== places.get(id);
  };
  return useLive<LoadedPage>(JSON.stringify(query), {
    load: async () => ({ ...(await client.jobs(query)), isFiltered: Boolean(query.state ?? query.search) }),
    outdates: (_page, event) =>
      event.type === "jobs" && event.changed.filter(hasMoved).length + event.removed.length > 0,
    apply(page, event) {
      if (event.type !== "jobs") return page;
      const changed = new Map(event.changed.map((job) => [job.id, job]));
      const jobs = page.jobs.filter(({ id }) => !event.removed.includes(id)).map((job) => changed.get(job.id) ?? job);
      return { ...page, jobs };
    },
  }).value;
}

export function QueuePage(): JSX.Element | null {
  const listing = readListing(JOB_STATES, PAGE_SIZE);
  const page = useJobPage(listing);
  const first = page?.jobs.find(({ state }) => state === "rendering");
  useTitle(first ? `${percent(first.progress)} ${first.name}` : "Queue");
  // Once it has been used, the search field stays, even on an empty farm: someone may still be typing.
  const hasSearched = useRef(false);
  hasSearched.current ||= listing.search !== "";
  if (!page) return null;
  return (
    <div class="page">
      <h1 class="unseen">Queue</h1>
      {(page.total > 0 || page.isFiltered || hasSearched.current) && (
        <Filters things="jobs" counts={page.counts} listing={listing} />
      )}
      {page.total === 0 && (page.isFiltered ? <NoMatch things="jobs" /> : <Welcome />)}
      <Shelf title="In progress" jobs={page.jobs.filter(({ state }) => !hasEnded(state))} />
      <Shelf title="Ended" jobs={page.jobs.filter(({ state }) => hasEnded(state))} />
      <Pager listing={listing} total={page.total} />
    </div>
  );
}

function Shelf({ title, jobs }: { title: string; jobs: Job[] }): JSX.Element | null {
  if (jobs.length === 0) return null;
  return (
    <section>
      <h2 class="heading">{title}</h2>
      <ul class="cards">
        {jobs.map((job) => (
          <JobCard key={job.id} job={job} />
        ))}
      </ul>
    </section>
  );
}

function Welcome(): JSX.Element {
  return (
    <div class="welcome">
      <Empty icon={ImagePlus} title="Nothing to render yet">
        <p>
          Drop a model, its folder or a zip anywhere on this page, or run <code>rayfarm submit scene.glb</code>
        </p>
        <button type="button" class="button primary" onClick={openSubmitDialog}>
          Choose a model
        </button>
      </Empty>
    </div>
  );
}
