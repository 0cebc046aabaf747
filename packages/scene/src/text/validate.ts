import * as z from "zod/mini";
import { SceneError } from "../error.js";
import { formatPath, type Document, type Path } from "./document.js";
import { quote, suggest } from "./text.js";

const MOST_PROBLEMS_SHOWN = 8;

const KINDS: Record<string, string> = {
  int: "a whole number",
  string: "text",
  boolean: "true or false",
  array: "a list",
  tuple: "a list",
  object: "a set of keys",
  record: "a set of keys",
};

/** The document's value as the schema gives it, or a `SceneError` with a line for each problem. */
export function validate<Schema extends z.ZodMiniType>(schema: Schema, document: Document): z.output<Schema> {
  const result = z.safeParse(schema, document.value, { error: advise });
  if (result.success) return result.data;
  // A misspelt key comes first, as it is often why another is missing.
  const issues = result.error.issues
    .flatMap((issue) => narrow(issue, []))
    .sort((a, b) => Number(b.code === "unrecognized_keys") - Number(a.code === "unrecognized_keys"));
  const lines = issues.slice(0, MOST_PROBLEMS_SHOWN).map((issue) => explain(issue, document));
  if (issues.length > lines.length) lines.push(`There are ${issues.length - lines.length} more problems.`);
  throw new SceneError(lines.join("\n"));
}

/** An error about the value at `path`, whose name starts the sentence that `problem` ends. */
export function problemAt(document: Document, path: Path, problem: string): SceneError {
  return new SceneError(`${document.place(path)}: ${formatPath(path)} ${problem}`);
}

/** What would work. A schema's own `error` takes the place of this. */
function advise(issue: z.core.$ZodRawIssue): string {
  switch (issue.code) {
    case "invalid_type":
      return `It should be ${KINDS[issue.expected] ?? `a ${issue.expected}`}.`;
    case "too_small":
      if (issue.origin === "array") return `It should have at least ${issue.minimum} items.`;
      if (issue.origin === "string") return "It should not be empty.";
      return `It should be ${issue.inclusive ? "at least" : "above"} ${issue.minimum}.`;
    case "too_big":
      if (issue.origin === "array") return `It should have at most ${issue.maximum} items.`;
      return `It should be ${issue.inclusive ? "at most" : "below"} ${issue.maximum}.`;
    case "invalid_value":
      return suggest(typeof issue.input === "string" ? issue.input : "", issue.values.map(String));
    case "unrecognized_keys":
      return suggest(issue.keys[0], Object.keys((issue.inst as z.ZodMiniObject).shape));
    case "invalid_union": {
      const types = (issue.inst as z.ZodMiniUnion)._zod.propValues?.type;
      const type = valueAt(issue.input, ["type"]);
      return types ? suggest(typeof type === "string" ? type : "", [...types].map(String)) : "That does not fit here.";
    }
    default:
      return "That does not fit here.";
  }
}

/** Where a value may take several forms, reports on the form that it was evidently meant to have. */
function narrow(issue: z.core.$ZodIssue, base: Path): z.core.$ZodIssue[] {
  const path = [...base, ...issue.path];
  const isOtherForm = (inner: z.core.$ZodIssue): boolean =>
    inner.path.length === 0 && ["invalid_type", "invalid_value", "invalid_union"].includes(inner.code);
  if (issue.code === "invalid_union") {
    const forms = issue.errors.map((issues) => issues.flatMap((inner) => narrow(inner, [])));
    const meant = forms.find((issues) => !issues.some(isOtherForm));
    if (meant) return meant.flatMap((inner) => narrow(inner, path));
  }
  return [{ ...issue, path }];
}

function explain(issue: z.core.$ZodIssue, document: Document): string {
  if (issue.code === "unrecognized_keys") {
    const path = [...issue.path, issue.keys[0]];
    const others = issue.keys.length > 1 ? ` Also unknown: ${issue.keys.slice(1, 8).map(quote).join(", ")}.` : "";
    return problemAt(document, path, `is not a known key. ${issue.message}${others}`).message;
  }
  const value = valueAt(document.value, issue.path);
  const found = value === null ? "empty" : quote(value);
  return `${document.place(issue.path)}: ${formatPath(issue.path) || "the file"} is ${found}. ${issue.message}`;
}

function valueAt(root: unknown, path: Path): unknown {
  return path.reduce((value, key) => (value as Record<PropertyKey, unknown> | null | undefined)?.[key], root);
}
