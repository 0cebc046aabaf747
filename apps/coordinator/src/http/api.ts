import { errorSchema } from "@rayfarm/protocol";
import type { FastifyInstance, RawServerDefault, FastifyBaseLogger } from "fastify";
import type { ZodTypeProvider } from "fastify-type-provider-zod";
import type { IncomingMessage, ServerResponse } from "node:http";
import * as z from "zod";

/** A Fastify instance whose routes take their types from their zod schemas. */
export type Api = FastifyInstance<
  RawServerDefault,
  IncomingMessage,
  ServerResponse,
  FastifyBaseLogger,
  ZodTypeProvider
>;

export const BINARY = "application/octet-stream";

/** The responses of a route that answers with this JSON. */
export function answers<Schema extends z.ZodType>(schema: Schema): { 200: Schema; default: typeof errorSchema } {
  return { 200: schema, default: errorSchema };
}

/** The responses of a route that answers with something other than JSON. */
export function answersWith(description: string, ...types: string[]): Record<string, unknown> {
  const content = Object.fromEntries(types.map((type) => [type, { schema: z.string().meta({ format: "binary" }) }]));
  return { 200: { description, content }, default: errorSchema };
}

export const NO_ANSWER = { 204: z.undefined(), default: errorSchema };

/** Fastify sends a `Buffer` as it is. */
export function bufferOf({ buffer, byteOffset, byteLength }: ArrayBufferView): Buffer {
  return Buffer.from(buffer, byteOffset, byteLength);
}
