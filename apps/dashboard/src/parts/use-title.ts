import { useLayoutEffect } from "preact/hooks";

/** Names the tab. A plain effect would wait for a frame, and a hidden tab draws none. */
export function useTitle(title: string): void {
  useLayoutEffect(() => {
    document.title = `${title} · Rayfarm`;
  }, [title]);
}
