// Structured cloning keeps only the built-in error classes, and none of an error's own fields.
import { FarmError } from "@rayfarm/protocol/client";
import { SceneError } from "@rayfarm/scene/error";
import { UsageError } from "../errors.js";

export interface PackedError {
  name: string;
  message: string;
  stack?: string;
  /** Such as `kind`, `status`, `code` and `errno`. */
  fields: Record<string, unknown>;
  cause?: PackedError;
}

const CLASSES = [SceneError, UsageError, RangeError, TypeError, SyntaxError];

export function packError(thrown: unknown): PackedError {
  const error = thrown instanceof Error ? thrown : new Error(String(thrown));
  const plain = Object.entries(error).filter(([, value]) => ["string", "number"].includes(typeof value));
  const { name, message, stack, cause } = error;
  return { name, message, stack, fields: Object.fromEntries(plain), cause: cause ? packError(cause) : undefined };
}

export function unpackError({ name, message, stack, fields, cause }: PackedError): Error {
  const options = cause && { cause: unpackError(cause) };
  const error =
    name === "FarmError"
      ? new FarmError(fields.kind as FarmError["kind"], message, options)
      : (CLASSES.map((Class) => new Class(message, options)).find((made) => made.name === name) ??
        new Error(message, options));
  return Object.assign(error, fields, { stack });
}
