import * as z from "zod/mini";
import { sceneSchema } from "./schema.js";

/** The scene format as JSON Schema, for editors. */
export function sceneJsonSchema(): Record<string, unknown> {
  return { title: "Rayfarm scene", ...z.toJSONSchema(sceneSchema, { io: "input", target: "draft-7", reused: "ref" }) };
}
