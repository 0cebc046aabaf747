import { posix } from "node:path";
import { SceneError } from "../error.js";
import type { Assets } from "../files/assets.js";
import { checkLimit, LIMITS } from "../limits.js";
import { isModel, MODEL_EXTENSIONS } from "../models/formats.js";
import type { Document } from "../text/document.js";
import { parseJson } from "../text/json.js";
import { decodeText } from "../text/text.js";
import { validate } from "../text/validate.js";
import { checkConsistency } from "./consistency.js";
import { sceneSchema, snapshotSchema, type Description, type Snapshot } from "./schema.js";

/** Reads a scene file. A bare model reads as a scene that holds only that model. */
export async function readDescription(
  entry: string,
  assets: Assets,
): Promise<{ description: Description; document: Document }> {
  const document = await parse(entry, assets);
  const description = validate(sceneSchema, document);
  checkConsistency(description, document);
  return { description, document };
}

/** Reads a file of `animation.snapshots`. */
export async function readSnapshot(name: string, scene: Description, assets: Assets): Promise<Snapshot> {
  const document = await parse(name, assets);
  const snapshot = validate(snapshotSchema, document);
  const materials = { ...scene.materials, ...snapshot.materials };
  checkConsistency({ ...scene, lights: [], ...snapshot, materials }, document);
  return snapshot;
}

async function parse(entry: string, assets: Assets): Promise<Document> {
  const label = assets.label(entry);
  if (isModel(entry)) {
    const objects = [{ type: "model", file: posix.basename(entry), up: "auto" }];
    return { value: { objects, output: { toneMap: "neutral" } }, place: () => label };
  }
  const bytes = await assets.read(entry);
  if (/\.jsonc?$/i.test(entry)) {
    checkLimit(label, bytes.length, "bytes of JSON", LIMITS.jsonBytes);
    return parseJson(decodeText(bytes, label), label);
  }
  if (/\.ya?ml$/i.test(entry)) {
    checkLimit(label, bytes.length, "bytes of YAML", LIMITS.yamlBytes);
    return (await import("../text/yaml.js")).parseYaml(decodeText(bytes, label), label);
  }
  throw new SceneError(`${label} is neither a scene file (.json, .yaml) nor a model (${MODEL_EXTENSIONS}).`);
}
