import { signal } from "@preact/signals";
import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

interface Question {
  title: string;
  detail: string;
  /** The label of the button that goes ahead. */
  verb: string;
  onConfirm: () => void;
}

const question = signal<Question>();

/** Asks before something that cannot be undone. */
export function confirmFirst(asked: Question): void {
  question.value = asked;
}

interface DialogProps {
  title: string;
  onClose: (answer: string) => void;
  children: ComponentChildren;
}

/** Open for as long as it is rendered. Escape closes it, and so does any plain button, whose value is the answer. */
export function Dialog({ title, onClose, children }: DialogProps): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} aria-label={title} onClose={({ currentTarget }) => onClose(currentTarget.returnValue)}>
      <form method="dialog">
        <h2>{title}</h2>
        {children}
      </form>
    </dialog>
  );
}

export function Confirmation(): JSX.Element | null {
  const asked = question.value;
  if (!asked) return null;
  const close = (answer: string): void => {
    question.value = undefined;
    if (answer === "yes") asked.onConfirm();
  };
  return (
    <Dialog title={asked.title} onClose={close}>
      <p class="muted">{asked.detail}</p>
      <footer>
        <button class="button">Keep it</button>
        <button class="button danger" value="yes">
          {asked.verb}
        </button>
      </footer>
    </Dialog>
  );
}
