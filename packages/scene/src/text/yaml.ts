import { isMap, isNode, isScalar, isSeq, parseDocument } from "yaml";
import { asSceneError, SceneError } from "../error.js";
import { LIMITS } from "../limits.js";
import type { Document, Path } from "./document.js";
import { placeAt } from "./text.js";

export function parseYaml(text: string, label: string): Document {
  try {
    const document = parseDocument(text.replace(/\r(?!\n)/g, "\n"), {
      merge: true,
      prettyErrors: false,
      logLevel: "error",
    });
    const [error] = document.errors;
    if (error) {
      const problem = error.code === "MULTIPLE_DOCS" ? "a scene is one document; remove this ---" : error.message;
      throw new SceneError(`${placeAt(label, text, error.pos[0])}: this is not valid YAML: ${problem}.`);
    }
    return {
      value: document.toJS({ maxAliasCount: LIMITS.yamlAliases }),
      place: (path) => placeAt(label, text, offsetOf(document.contents, path)),
    };
  } catch (error) {
    throw asSceneError(`${label} has an undefined alias, or aliases past the limit of ${LIMITS.yamlAliases}`, error);
  }
}

function offsetOf(root: unknown, path: Path): number {
  let node = root;
  let offset = 0;
  for (const key of path) {
    const pair = isMap(node) ? node.items.find((item) => isScalar(item.key) && item.key.source === key) : undefined;
    const item = isSeq(node) && typeof key === "number" ? node.items[key] : undefined;
    const start = pair?.key ?? item;
    if (!isNode(start)) break;
    offset = start.range?.[0] ?? offset;
    node = pair?.value ?? item;
  }
  return offset;
}
