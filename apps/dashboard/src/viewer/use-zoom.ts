import type { RefObject } from "preact";
import { useEffect, useState } from "preact/hooks";
import { useSize, type Size } from "../parts/use-size.js";

const MOST_SCALE = 32;
const MARGIN = 24;
const NARROW_WIDTH = 700;
const WHEEL_PIXELS_PER_E = 400;

/** `scale` is CSS pixels per pixel of the picture; `x` and `y` move its centre from the viewport's. */
interface View {
  scale: number;
  x: number;
  y: number;
}

export interface Zoom extends View {
  isFitted: boolean;
  /** Zooms about the viewport's centre. */
  by: (factor: number) => void;
  pan: (x: number, y: number) => void;
  fit: () => void;
  /** Shows one pixel of the picture on one of the screen. */
  actualSize: () => void;
}

const limit = (value: number, least: number, most: number): number => Math.min(most, Math.max(least, value));

/** Zooms and pans a picture in a viewport by wheel, drag, pinch and double click. Its scale is 0 until layout. */
export function useZoom(viewport: RefObject<HTMLElement | null>, picture: Size): Zoom {
  const { width, height } = useSize(viewport);
  const margin = width > NARROW_WIDTH ? 2 * MARGIN : 0;
  const fitted = limit(Math.min((width - margin) / picture.width, (height - margin) / picture.height), 0, MOST_SCALE);
  const actual = 1 / devicePixelRatio;
  const [chosen, setChosen] = useState<View>();

  /** Scales about a point, measured from the viewport's centre, and then shifts. */
  const move = (factor: number, aboutX: number, aboutY: number, shiftX = 0, shiftY = 0): void =>
    setChosen((old = { scale: fitted, x: 0, y: 0 }) => {
      const scale = limit(old.scale * factor, Math.min(fitted, actual), MOST_SCALE);
      const slackX = Math.max(0, (picture.width * scale - width + margin) / 2);
      const slackY = Math.max(0, (picture.height * scale - height + margin) / 2);
      const x = limit(aboutX + ((old.x - aboutX) * scale) / old.scale + shiftX, -slackX, slackX);
      const y = limit(aboutY + ((old.y - aboutY) * scale) / old.scale + shiftY, -slackY, slackY);
      return scale === fitted ? undefined : { scale, x, y };
    });

  useEffect(() => {
    const listening = new AbortController();
    if (viewport.current) listenForGestures(viewport.current, move, listening.signal);
    return () => listening.abort();
  }, [width, height, fitted]);

  return {
    ...(chosen ?? { scale: fitted, x: 0, y: 0 }),
    isFitted: chosen === undefined,
    by: (factor) => move(factor, 0, 0),
    pan: (x, y) => move(1, 0, 0, x, y),
    fit: () => setChosen(undefined),
    actualSize: () => setChosen({ scale: actual, x: 0, y: 0 }),
  };
}

type Move = (factor: number, aboutX: number, aboutY: number, shiftX?: number, shiftY?: number) => void;

function listenForGestures(element: HTMLElement, move: Move, signal: AbortSignal): void {
  const pointers = new Map<number, [number, number]>();
  const on = <Type extends keyof HTMLElementEventMap>(
    type: Type,
    act: (event: HTMLElementEventMap[Type]) => void,
  ): void => element.addEventListener(type, act, { signal, passive: false });
  const placeOf = ({ clientX, clientY }: MouseEvent): [number, number] => {
    const { left, top, width, height } = element.getBoundingClientRect();
    return [clientX - left - width / 2, clientY - top - height / 2];
  };
  /** The middle of the first two fingers, and the distance between them. One finger counts as two in one place. */
  const grip = (): { x: number; y: number; span: number } => {
    const [a, b = a] = [...pointers.values()];
    return { x: (a[0] + b[0]) / 2, y: (a[1] + b[1]) / 2, span: Math.hypot(a[0] - b[0], a[1] - b[1]) || 1 };
  };

  on("wheel", (event) => {
    event.preventDefault();
    // A pinch on a touchpad comes as a wheel with Ctrl, in much smaller steps.
    move(Math.exp((-event.deltaY * (event.ctrlKey ? 4 : 1)) / WHEEL_PIXELS_PER_E), ...placeOf(event));
  });
  on("dblclick", (event) => move(2, ...placeOf(event)));
  on("pointerdown", (event) => {
    if (event.button > 1) return;
    element.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, placeOf(event));
  });
  on("pointermove", (event) => {
    if (!pointers.has(event.pointerId)) return;
    const before = grip();
    pointers.set(event.pointerId, placeOf(event));
    const after = grip();
    move(after.span / before.span, before.x, before.y, after.x - before.x, after.y - before.y);
  });
  for (const type of ["pointerup", "pointercancel"] as const) on(type, ({ pointerId }) => pointers.delete(pointerId));
}
