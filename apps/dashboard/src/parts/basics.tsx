import type { JobState, WorkerState } from "@rayfarm/protocol/client";
import { SearchX, type LucideIcon } from "lucide-preact";
import type { ComponentChildren, JSX } from "preact";
import { label } from "../format.js";

interface ButtonProps {
  icon: LucideIcon;
  label: string;
  disabled?: boolean;
  onClick: () => void;
}

export function IconButton({ icon: Icon, label, ...rest }: ButtonProps): JSX.Element {
  return (
    <button type="button" class="button quiet icon" aria-label={label} title={label} {...rest}>
      <Icon />
    </button>
  );
}

export function Button({ icon: Icon, label, ...rest }: ButtonProps): JSX.Element {
  return (
    <button type="button" class="button" {...rest}>
      <Icon /> {label}
    </button>
  );
}

/** A message from the farm, with what it has in backticks set as code. */
export function Prose({ text }: { text: string }): JSX.Element {
  return <span class="prose">{text.split(/`([^`]+)`/).map((part, i) => (i % 2 ? <code>{part}</code> : part))}</span>;
}

const TONES: Partial<Record<JobState | WorkerState, string>> = {
  rendering: "active",
  busy: "active",
  done: "good",
  paused: "held",
  draining: "held",
  failed: "bad",
  lost: "bad",
  "set-aside": "bad",
};

export function StateBadge({ state }: { state: JobState | WorkerState }): JSX.Element {
  return (
    <span class="badge" data-tone={TONES[state]}>
      {label(state)}
    </span>
  );
}

export function ProgressBar({ share, state }: { share: number; state: JobState }): JSX.Element {
  const percent = Math.floor(share * 100);
  return (
    <div class="bar" data-tone={TONES[state]} role="progressbar" aria-label="Progress" aria-valuenow={percent}>
      <div style={{ width: `${share * 100}%` }} />
    </div>
  );
}

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  children?: ComponentChildren;
}

/** Stands where there is nothing to show, and says what to do about it. */
export function Empty({ icon: Icon, title, children }: EmptyProps): JSX.Element {
  return (
    <div class="empty">
      <Icon />
      <h2>{title}</h2>
      {children}
    </div>
  );
}

/** Stands where the address names something that does not exist. */
export function NotFound({ title, children }: Omit<EmptyProps, "icon">): JSX.Element {
  return (
    <Empty icon={SearchX} title={title}>
      {children}
      <a class="button" href="#/">
        Back to the queue
      </a>
    </Empty>
  );
}

interface ChoicesProps<T> {
  name: string;
  choices: { value: T; text: string; note?: string }[];
  chosen: T;
  onChoose: (value: T) => void;
}

/** A row of buttons, of which one is pressed. */
export function Choices<T>({ name, choices, chosen, onChoose }: ChoicesProps<T>): JSX.Element {
  return (
    <div class="choices" role="group" aria-label={name}>
      {choices.map(({ value, text, note }) => (
        <button key={text} type="button" aria-pressed={value === chosen} onClick={() => onChoose(value)}>
          {text} {note && <span>{note}</span>}
        </button>
      ))}
    </div>
  );
}

interface NumberFieldProps {
  /** Also its name in the form. */
  label: string;
  least: number;
  most: number;
  initial: number;
}

/** A whole number. What is typed replaces it. */
export function NumberField({ label, least, most, initial }: NumberFieldProps): JSX.Element {
  return (
    <label class="field">
      {label}
      <input
        type="number"
        name={label}
        min={least}
        max={most}
        defaultValue={initial}
        required
        onFocus={({ currentTarget }) => currentTarget.select()}
      />
    </label>
  );
}
