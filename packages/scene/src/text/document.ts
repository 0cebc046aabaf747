export type Path = readonly PropertyKey[];

/** A parsed JSON or YAML file. */
export interface Document {
  value: unknown;
  /** `file:line` of the value at `path`, or of the nearest one around it. */
  place(path: Path): string;
}

export function formatPath(path: Path): string {
  const steps = path.map((key) => (typeof key === "number" ? `[${key}]` : `.${String(key).slice(0, 60)}`));
  return steps.join("").replace(/^\./, "");
}
