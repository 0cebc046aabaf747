/** Which passes a scene gets, and the names that they go by. */
import { createHash } from "node:crypto";
import { posix } from "node:path";
import type { ObjectEntry } from "../description/schema.js";
import type { RenderSettings } from "../frame.js";
import { checkLimit, LIMITS } from "../limits.js";
import { DEFAULT_GROUP, PASS_NAMES, wantsLightGroups } from "../passes.js";
import type { ResolvedScene } from "./resolve.js";

/** What is not used is left out, and lists are in one order, so that equal requests are equal settings. */
export function passSettingsOf(
  resolved: ResolvedScene,
): Pick<RenderSettings, "pass" | "lightGroups" | "blenderPasses"> {
  const { overrides, description, assets, entry } = resolved;
  const { render = {}, environment, lights, objects } = description;
  const pass = PASS_NAMES.filter((name) => (overrides.pass ?? render.pass)?.includes(name));
  const written = overrides.blenderPasses ?? render.blenderPasses;
  // Depth costs next to nothing, and with it the same samples serve an EXR that is asked for later.
  const isWanted = written?.names.length && !(overrides.pictureOnly && written.names.some((name) => name !== "Depth"));
  const settings = { ...(pass.length > 0 && { pass }), ...(isWanted && { blenderPasses: written }) };
  if (!wantsLightGroups(settings)) return settings;

  const named = [environment, ...lights, ...objects].flatMap((item) => item?.group ?? []);
  const groups = new Set(overrides.lightGroups ?? render.lightGroups ?? named.sort());
  if (!settings.blenderPasses || pass.includes("light-groups")) groups.delete(DEFAULT_GROUP);
  checkLimit(assets.label(entry), groups.size, "light groups", LIMITS.lightGroups);
  if (groups.size > 0) return { ...settings, lightGroups: [...groups] };
  assets.warn(`${assets.label(entry)}: no light has a group, so all the light is in the layer light_${DEFAULT_GROUP}.`);
  return settings;
}

/** For what a scene file leaves unnamed. It does not depend on the other entries, or on their order. */
const nameByContent = (entry: { type: string }): string =>
  `${entry.type}_${createHash("sha256").update(JSON.stringify(entry)).digest("hex").slice(0, 6)}`;

/** `inner` is the name of a model's node. */
export function objectNameOf(entry: ObjectEntry, inner?: string): string {
  if (inner !== undefined) return entry.name ? `${entry.name}/${inner}` : inner;
  return (
    entry.name || (entry.type === "model" ? posix.parse(entry.file.replaceAll("\\", "/")).name : nameByContent(entry))
  );
}

export const materialNameOf = ({ material }: ObjectEntry): string | undefined =>
  typeof material === "string" ? material || undefined : material && nameByContent(material);
