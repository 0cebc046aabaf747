import "./shell.css";
import { TriangleAlert, Unplug } from "lucide-preact";
import type { JSX } from "preact";
import { connection, status } from "../farm/connection.js";
import { JobPage } from "../job/job-page.js";
import { NotFound, Prose } from "../parts/basics.js";
import { OpenQuestion } from "../parts/dialog.js";
import { Notices } from "../parts/notices.js";
import { Transfers } from "../parts/transfers.js";
import { QueuePage } from "../queue/queue-page.js";
import { route } from "../route.js";
import { DropZone } from "../submit/drop-zone.js";
import { SubmitDialog } from "../submit/submit-dialog.js";
import { WorkersPage } from "../workers/workers-page.js";
import { Header } from "./header.js";
import { SignIn } from "./sign-in.js";

export function App(): JSX.Element | null {
  if (connection.value === "connecting") return null;
  if (connection.value === "signed-out") return <SignIn />;
  return (
    <div class="app" data-connection={connection.value}>
      <Header />
      <Problems />
      <main tabIndex={-1}>
        <Page />
      </main>
      <DropZone />
      <SubmitDialog />
      <OpenQuestion />
      <div class="notices">
        <Transfers />
        <Notices />
      </div>
    </div>
  );
}

function Page(): JSX.Element {
  const [view, id] = route.value.path;
  if (view === "workers") return <WorkersPage />;
  if (view === "jobs" && id) return <JobPage key={id} id={id} />;
  if (["", "jobs", "queue"].includes(view) || view.startsWith("token=")) return <QueuePage />;
  return <NotFound title="There is no such page" />;
}

function Problems(): JSX.Element {
  return (
    <div class="banners" role="status">
      {connection.value === "lost" ? (
        <p class="banner" data-tone="bad">
          <Unplug /> The coordinator does not answer. Its jobs are safe, and this page carries on when it is back.
        </p>
      ) : (
        status.value?.problems.map((problem) => (
          <p key={problem} class="banner" data-tone="bad">
            <TriangleAlert /> <Prose text={problem} />
          </p>
        ))
      )}
    </div>
  );
}
