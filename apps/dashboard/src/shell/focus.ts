const FOCUSABLE = ":is(a[href], button, input, select, summary, [tabindex]):not(:disabled, [hidden])";

/** An element's ancestors from the nearest up, each with the place of the child that leads to the element. */
type Trail = { parent: Element; index: number }[];

function trailOf(element: Element): Trail {
  const parent = element.parentElement;
  return parent ? [{ parent, index: [...parent.children].indexOf(element) }, ...trailOf(parent)] : [];
}

/** The first control of what now stands in that place, or else of what follows or precedes it. */
function nearest(trail: Trail): HTMLElement | undefined {
  for (const { parent, index } of trail.filter(({ parent }) => parent.isConnected)) {
    // A whole new view is read from its top.
    if (parent.localName === "main") return parent as HTMLElement;
    const children = [...parent.children];
    for (const child of [...children.slice(index), ...children.slice(0, index).reverse()]) {
      const control = child.matches(FOCUSABLE) ? child : child.querySelector(FOCUSABLE);
      if (control) return control as HTMLElement;
    }
  }
  return undefined;
}

/** When the control with the focus is removed, moved or disabled, a browser drops the focus. This keeps it near. */
export function keepFocusNear(): void {
  let last: { element: HTMLElement; trail: Trail } | undefined;
  addEventListener("focusin", ({ target }) => {
    // A dialog hands the focus back to the control that opened it.
    if (target instanceof HTMLElement && !target.closest("dialog")) last = { element: target, trail: trailOf(target) };
  });
  addEventListener("pointerdown", ({ target }) => {
    if (!(target as Element).closest(`${FOCUSABLE}, dialog`)) last = undefined;
  });
  new MutationObserver(() => {
    if (!last) return;
    const { element, trail } = last;
    const isUsable = element.isConnected && element.matches(FOCUSABLE);
    if (document.activeElement === document.body || (document.activeElement === element && !isUsable)) {
      (isUsable ? element : nearest(trail))?.focus({ preventScroll: true });
    } else if (isUsable) {
      last.trail = trailOf(element);
    }
  }).observe(document.body, { subtree: true, childList: true, attributeFilter: ["disabled"] });
}
