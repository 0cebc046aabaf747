/** Two clicks this close are one gesture, whether or not the browser counts them so. */
const GESTURE_MS = 500;
const GESTURE_PIXELS = 12;

interface Press {
  event: MouseEvent;
  control: Element;
  label: string | null;
}

/**
 * The first click of two may put another control under the pointer: the next card's Cancel, Resume in place of Pause,
 * or whatever lay behind a dialog. The second click is then dropped. So is the repeat of a held Enter key.
 */
export function ignoreStrayRepeats(): void {
  let first: Press | undefined;
  const drop = (event: Event): void => {
    event.preventDefault();
    event.stopPropagation();
  };
  const onClick = (event: MouseEvent): void => {
    // Keys and scripts click with a count of 0.
    if (event.detail === 0) return;
    const control = (event.target as Element).closest("button, a");
    const label = control && (control.ariaLabel ?? control.textContent);
    if (first && isRepeat(first, event, control)) {
      if (control !== first.control || label !== first.label) drop(event);
    } else {
      first = control ? { event, control, label } : undefined;
    }
  };
  const onKey = (event: KeyboardEvent): void => {
    if (event.repeat && event.key === "Enter") drop(event);
  };
  addEventListener("click", onClick, { capture: true });
  addEventListener("keydown", onKey, { capture: true });
}

function isRepeat(first: Press, event: MouseEvent, control: Element | null): boolean {
  if (event.detail > 1) return true;
  const distance = Math.hypot(event.clientX - first.event.clientX, event.clientY - first.event.clientY);
  const isClose = event.timeStamp - first.event.timeStamp < GESTURE_MS && distance < GESTURE_PIXELS;
  // Phones may count each tap as a first one.
  return isClose && (control !== first.control || (event as PointerEvent).pointerType === "touch");
}
