import { createHash } from "node:crypto";
import type { Body } from "./body.js";
import type { Module } from "./module.js";
import { op, ValueType } from "./opcodes.js";
import { Float, Value } from "./values.js";

/** Parts a tree into its staged values and all else. */
function collect(tree: unknown, values: Value[], form: unknown[]): void {
  if (tree instanceof Value) form.push(values.push(tree));
  else if (typeof tree === "function") throw new TypeError("A function has no fingerprint.");
  else if (typeof tree !== "object" || tree === null) form.push(tree);
  else {
    for (const [key, branch] of Object.entries(tree)) {
      form.push(key);
      collect(branch, values, form);
    }
  }
}

/**
 * A hash of the instructions that `stage` emits and of what it returns, which may be records and lists of staged values.
 * Equal hashes from one `module` mean equal code. `unknown` makes a value of which nothing is known.
 */
export function fingerprint(module: Module, stage: (unknown: () => Float) => unknown): string {
  const [body, form]: [Body, unknown[]] = [module.newBody([]), []];
  body.record(() => {
    const values: Value[] = [];
    const unknown = (): Float => new Float(body.readLocal(body.newLocal(ValueType.v128)));
    collect(stage(unknown), values, form);
    body.effect(op.end, ...values.map(({ node }) => node));
  });
  return createHash("sha256").update(body.serialize()).update(JSON.stringify(form)).digest("base64");
}
