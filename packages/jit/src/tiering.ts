import { setFlagsFromString } from "node:v8";

/** In bytes of bytecode that a function runs between V8's looks at whether to optimise it: its own, and ours. */
const INTERRUPT_BUDGET = { usual: 66 * 1024, patient: 1000 * 1024 };

/** Later versions count calls instead, and waste much less. */
const HAS_BUDGET = Number.parseInt(process.versions.v8) === 11;

let callers = 0;

/**
 * Has V8 optimise only the JavaScript that runs for long, during `work`. Staging is over in milliseconds, but looks
 * hot to Node 20, which then spends more on optimising it than on running it. It sets V8's flags, as `compile` does.
 */
export function withLateOptimisation<T>(work: () => T): T {
  if (!HAS_BUDGET) return work();
  if (callers++ === 0) setFlagsFromString(`--interrupt-budget=${INTERRUPT_BUDGET.patient}`);
  try {
    return work();
  } finally {
    if (--callers === 0) setFlagsFromString(`--interrupt-budget=${INTERRUPT_BUDGET.usual}`);
  }
}
