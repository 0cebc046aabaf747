import { signal } from "@preact/signals";
import { LogOut, Monitor, Moon, Plus, Sun } from "lucide-preact";
import type { JSX } from "preact";
import { status } from "../farm/connection.js";
import { signOut, user } from "../farm/session.js";
import { compact, count } from "../format.js";
import { IconButton } from "../parts/basics.js";
import { ask } from "../parts/dialog.js";
import { report } from "../parts/notices.js";
import { transfers } from "../parts/transfers.js";
import { useKeys } from "../parts/use-keys.js";
import { route } from "../route.js";
import { openSubmitDialog } from "../submit/submit-dialog.js";

const THEMES = [
  { name: "system", icon: Monitor },
  { name: "dark", icon: Moon },
  { name: "light", icon: Sun },
];

const theme = signal(THEMES.find(({ name }) => name === localStorage.getItem("theme")) ?? THEMES[0]);
theme.subscribe(({ name }) => {
  document.documentElement.dataset.theme = name;
  localStorage.setItem("theme", name);
});

function leave(): void {
  const run = (): void => {
    for (const transfer of transfers.value) transfer.cancel();
    report(signOut());
  };
  if (transfers.value.length === 0) return run();
  const detail = "That stops the uploads and downloads in progress.";
  ask({ title: "Sign out?", detail, action: { verb: "Sign out", isDestructive: true, run } });
}

export function Header(): JSX.Element {
  const onWorkers = route.value.path[0] === "workers";
  const nextTheme = THEMES[(THEMES.indexOf(theme.value) + 1) % THEMES.length];
  useKeys({ q: () => location.assign("#/"), w: () => location.assign("#/workers"), n: openSubmitDialog });
  return (
    <header class="masthead">
      <a class="brand" href="#/" aria-label="Rayfarm">
        <img src="/icon.svg" alt="" /> <span>Rayfarm</span>
      </a>
      <nav aria-label="Views">
        <a href="#/" aria-current={!onWorkers && "page"}>
          Queue
        </a>
        <a href="#/workers" aria-current={onWorkers && "page"}>
          Workers
        </a>
      </nav>
      <Pulse />
      <button type="button" class="button primary" aria-label="New render" onClick={openSubmitDialog}>
        <Plus /> <span>New render</span>
      </button>
      <IconButton
        icon={theme.value.icon}
        label={`Theme: ${theme.value.name}. Change to ${nextTheme.name}`}
        onClick={() => (theme.value = nextTheme)}
      />
      {user.value && (
        <span class="user clipped muted" title="Signed in as">
          {user.value}
        </span>
      )}
      <IconButton icon={LogOut} label="Sign out" onClick={leave} />
    </header>
  );
}

/** The farm in one line. */
function Pulse(): JSX.Element {
  if (!status.value) return <p class="pulse" />;
  const { load, workers } = status.value;
  const troubled = workers.lost + workers["set-aside"];
  const work = load.running > 0 ? `${compact(load.samplesPerSecond)} samples/s` : "idle";
  return (
    <p class="pulse">
      <span>{load.workers > 0 ? `${count(load.workers, "worker")} · ${work}` : "No workers"}</span>
      {troubled > 0 && (
        <a class="badge" data-tone="bad" href="#/workers">
          {troubled} in trouble
        </a>
      )}
    </p>
  );
}
