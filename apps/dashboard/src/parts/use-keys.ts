import { useLayoutEffect } from "preact/hooks";

/** Page-wide shortcuts, by `KeyboardEvent.key`. Fields, dialogs and the browser's own shortcuts keep their keys. */
export function useKeys(actions: Record<string, (() => void) | undefined>): void {
  useLayoutEffect(() => {
    const listen = (event: KeyboardEvent): void => {
      const action = actions[event.key];
      if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
      if ((event.target as Element).closest("input:not([type=range]), select, dialog")) return;
      event.preventDefault();
      action();
    };
    addEventListener("keydown", listen);
    return () => removeEventListener("keydown", listen);
  });
}
