// The part of the address after # says what the page shows, so that any view can be bookmarked.
import { signal } from "@preact/signals";

interface Route {
  /** Such as `["jobs", ID]`. */
  path: string[];
  query: URLSearchParams;
}

function read(): Route {
  const [path, query] = location.hash.replace(/^#\/?/, "").split("?");
  return { path: path.split("/"), query: new URLSearchParams(query) };
}

export const route = signal(read());

addEventListener("hashchange", () => {
  route.value = read();
  scrollTo(0, 0);
});

export const jobLink = (id: string): string => `#/jobs/${id}`;

/** Changes the view's parameters, and adds no step to the history. An empty value takes one away. */
export function setQuery(changes: Record<string, string | number | undefined>): void {
  const { path, query } = read();
  for (const [name, value] of Object.entries(changes)) {
    if (value === undefined || value === "") query.delete(name);
    else query.set(name, String(value));
  }
  history.replaceState(null, "", `#/${path.join("/")}${query.size > 0 ? `?${query}` : ""}`);
  route.value = read();
}

/** The parameter, if it is one of these. */
export function queryChoice<T extends string>(name: string, choices: readonly T[]): T | undefined {
  return choices.find((choice) => choice === route.value.query.get(name));
}

export function queryNumber(name: string): number | undefined {
  const text = route.value.query.get(name) ?? "";
  return /^\d{1,9}$/.test(text) ? Number(text) : undefined;
}
