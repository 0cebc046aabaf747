import "./shell.css";
import { TriangleAlert, Unplug } from "lucide-preact";
import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { connection, status } from "../farm/connection.js";
import { JobPage } from "../job/job-page.js";
import { Prose } from "../parts/basics.js";
import { Confirmation } from "../parts/dialog.js";
import { Notices } from "../parts/notices.js";
import { QueuePage } from "../queue/queue-page.js";
import { route } from "../route.js";
import { DropZone, Uploads } from "../submit/drop-zone.js";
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
      <Page />
      <DropZone />
      <SubmitDialog />
      <Confirmation />
      <div class="notices">
        <Uploads />
        <Notices />
      </div>
    </div>
  );
}

function Page(): JSX.Element {
  const [view, id] = route.value.path;
  const main = useRef<HTMLElement>(null);
  // The link that was followed has gone, and the keyboard's place with it.
  useEffect(() => {
    if (document.activeElement === document.body) main.current?.focus({ preventScroll: true });
  }, [view, id]);
  return (
    <main ref={main} tabIndex={-1}>
      {view === "workers" ? <WorkersPage /> : view === "jobs" && id ? <JobPage key={id} id={id} /> : <QueuePage />}
    </main>
  );
}

function Problems(): JSX.Element {
  return (
    <div role="status">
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
