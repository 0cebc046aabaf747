import "./submit.css";
import { signal } from "@preact/signals";
import type { JobRequest } from "@rayfarm/protocol/client";
import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import { Dialog } from "../parts/dialog.js";
import { SCENE_TYPES, submitFiles } from "./submit.js";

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
  Motion: { Still: {}, "Turntable: 24 frames": { turntable: 24 }, "Turntable: 120 frames": { turntable: 120 } },
};

const isOpen = signal(false);
const chosen = signal<Record<string, string>>({});

export function openSubmitDialog(): void {
  isOpen.value = true;
}

/** A drop on the open dialog has its settings; one on the page has the scene's own. */
export function renderFiles(files: File[]): void {
  const settings = isOpen.value ? Object.entries(chosen.value).map(([field, choice]) => FIELDS[field][choice]) : [];
  isOpen.value = false;
  submitFiles(files, Object.assign({}, ...settings) as JobRequest["overrides"]);
}

export function SubmitDialog(): JSX.Element | null {
  const picker = useRef<HTMLInputElement>(null);
  if (!isOpen.value) return null;
  return (
    <Dialog title="New render" onClose={() => (isOpen.value = false)}>
      <p class="muted">
        Choose a GLB, or drop one here. For a scene of several files, use <code>rayfarm submit</code>.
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
      <input
        ref={picker}
        type="file"
        accept={SCENE_TYPES.join()}
        multiple
        hidden
        onChange={({ currentTarget }) => renderFiles([...(currentTarget.files ?? [])])}
      />
      <footer>
        <button class="button">Close</button>
        <button type="button" class="button primary" onClick={() => picker.current?.click()}>
          Choose a file…
        </button>
      </footer>
    </Dialog>
  );
}
