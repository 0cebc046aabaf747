import "./submit.css";
import { signal } from "@preact/signals";
import type { JobRequest } from "@rayfarm/protocol/client";
import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import { Dialog } from "../parts/dialog.js";
import { report } from "../parts/notices.js";
import { pickedFiles, type DroppedFile } from "./dropped-files.js";
import { submitDrop } from "./submit.js";

/** What each field offers. The first choice of each leaves it to the scene. */
const FIELDS: Record<string, Record<string, JobRequest["overrides"]>> = {
  Size: {
    Default: {},
    "640 × 360": { width: 640, height: 360 },
    "1280 × 720": { width: 1280, height: 720 },
    "1920 × 1080": { width: 1920, height: 1080 },
    "3840 × 2160": { width: 3840, height: 2160 },
    "1024 × 1024": { width: 1024, height: 1024 },
    "2048 × 2048": { width: 2048, height: 2048 },
  },
  Quality: {
    Default: {},
    "Draft: 16 samples, denoised": { samples: 16, denoise: true },
    "Good: 128 samples, denoised": { samples: 128, denoise: true },
    "Final: 1,024 samples": { samples: 1024 },
  },
  Background: { Default: {}, Transparent: { transparent: true } },
  Passes: { Default: {}, "Albedo, normal, depth and id": { passes: true } },
  Motion: { Still: {}, "Turntable: 24 frames": { turntable: 24 }, "Turntable: 120 frames": { turntable: 120 } },
};

const isOpen = signal(false);
const chosen = signal<Record<string, string>>({});

export function openSubmitDialog(): void {
  isOpen.value = true;
}

/** A drop on the open dialog has its settings; one on the page has the scene's own. */
export function renderFiles(files: Promise<DroppedFile[]>): void {
  const settings = isOpen.value ? Object.entries(chosen.value).map(([field, choice]) => FIELDS[field][choice]) : [];
  isOpen.value = false;
  report(submitDrop(files, Object.assign({}, ...settings) as JobRequest["overrides"]));
}

function Picker({ label, isForFolder = false }: { label: string; isForFolder?: boolean }): JSX.Element {
  const input = useRef<HTMLInputElement>(null);
  const open = (): void => {
    if (input.current) Object.assign(input.current, { webkitdirectory: isForFolder }).click();
  };
  return (
    <>
      <input
        ref={input}
        type="file"
        multiple
        hidden
        onChange={({ currentTarget }) => renderFiles(Promise.resolve(pickedFiles(currentTarget.files ?? [])))}
      />
      <button type="button" class={isForFolder ? "button" : "button primary"} onClick={open}>
        {label}
      </button>
    </>
  );
}

export function SubmitDialog(): JSX.Element | null {
  if (!isOpen.value) return null;
  return (
    <Dialog
      title="New render"
      actions={
        <>
          <Picker label="Choose a folder…" isForFolder />
          <Picker label="Choose files…" />
        </>
      }
      onClose={() => (isOpen.value = false)}
    >
      <p class="muted">
        Choose a model or a scene together with the files that it names, or its folder or zip. You can also drop them
        here.
      </p>
      <div class="fields">
        {Object.entries(FIELDS).map(([field, choices]) => (
          <label key={field} class="field">
            {field}
            <select
              value={chosen.value[field] ?? Object.keys(choices)[0]}
              onChange={({ currentTarget }) => (chosen.value = { ...chosen.value, [field]: currentTarget.value })}
            >
              {Object.keys(choices).map((choice) => (
                <option key={choice}>{choice}</option>
              ))}
            </select>
          </label>
        ))}
      </div>
    </Dialog>
  );
}
