import { signal } from "@preact/signals";
import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

interface Question {
  title: string;
  detail: ComponentChildren;
  /** Their values are the answer. */
  fields?: JSX.Element;
  /** The button that goes ahead. Without one, the dialog only informs. */
  action?: { verb: string; isDestructive?: boolean; run: (answer: FormData) => void };
}

const question = signal<Question>();

export function ask(asked: Question): void {
  question.value = asked;
}

interface DialogProps {
  title: string;
  /** The label of the button that closes it with no answer, as Escape does. */
  dismissal?: string;
  /** Stands beside that button. Submitting the form closes the dialog with an answer. */
  actions?: ComponentChildren;
  onClose: (answer?: FormData) => void;
  children: ComponentChildren;
}

/** Open for as long as it is rendered. */
export function Dialog({ title, dismissal = "Close", actions, onClose, children }: DialogProps): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  const answer = useRef<FormData>(undefined);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} aria-label={title} onClose={() => onClose(answer.current)}>
      <form method="dialog" onSubmit={({ currentTarget }) => (answer.current = new FormData(currentTarget))}>
        <h2>{title}</h2>
        {children}
        <footer>
          <button type="button" class="button" onClick={() => dialog.current?.close()}>
            {dismissal}
          </button>
          {actions}
        </footer>
      </form>
    </dialog>
  );
}

export function OpenQuestion(): JSX.Element | null {
  if (!question.value) return null;
  const { title, detail, fields, action } = question.value;
  const close = (answer?: FormData): void => {
    question.value = undefined;
    if (answer) action?.run(answer);
  };
  return (
    <Dialog
      key={question.value}
      title={title}
      dismissal={action?.isDestructive ? "Keep it" : undefined}
      actions={action && <button class={`button ${action.isDestructive ? "danger" : "primary"}`}>{action.verb}</button>}
      onClose={close}
    >
      <p class="muted">{detail}</p>
      {fields}
    </Dialog>
  );
}
